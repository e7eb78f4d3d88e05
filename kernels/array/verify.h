// Holding a kernel's sums against the reference's.
#pragma once

#include "array/array.h"

// Checks one row of `out`, on the host, whose elements each took `roundings` operations.
// `magnitudes` are the sums of their terms' absolute values. It raises `worst` to the largest error
// as a share of those.
sbl_status sbl_verify_row(const char *kernel, const sbl_storage *out, uint64_t row,
                          const double *sums, const double *magnitudes, uint64_t roundings,
                          double *worst);
