// Holding a kernel's sums against the reference's.
#pragma once

#include "array/array.h"

typedef struct {
  double sum, magnitude; // of the terms, and of their absolute values
  uint64_t roundings;    // the operations that a kernel takes for it
} sbl_exact_sum;

// Checks one entry of `out`, on the host. It raises `worst` to the error as a share of the
// magnitude.
sbl_status sbl_verify_element(const char *kernel, const sbl_storage *out, uint64_t entry,
                              uint64_t row, uint64_t column, sbl_exact_sum exact, double *worst);

// The same for one row of a dense array.
sbl_status sbl_verify_row(const char *kernel, const sbl_storage *out, uint64_t row,
                          const double *sums, const double *magnitudes, uint64_t roundings,
                          double *worst);
