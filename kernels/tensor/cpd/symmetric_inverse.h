// The inverse of a small symmetric matrix with no negative eigenvalue, or its pseudo-inverse if it
// is singular to within `epsilon`.
#pragma once

#include <stddef.h>

// All are n by n. `matrix` and `spare` are overwritten. It stops early once sbl_cancelled() holds.
void sbl_symmetric_inverse(size_t n, double epsilon, double *matrix, double *spare,
                           double *inverse);
