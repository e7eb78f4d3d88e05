// A dense product, as a BLAS library is asked for it.
#pragma once

#include <stdbool.h>

// Row-major, with no gaps between the rows of `b` and `out`. No extent is 0.
typedef struct {
  bool is_f64, transpose_a;
  int rows, columns, inner; // out is rows by columns, and b is inner by columns
  int a_stride;
  const void *a, *b;
  void *out;
} sbl_gemm;
