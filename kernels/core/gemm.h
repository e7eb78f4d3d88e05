// A dense product, as a BLAS library is asked for it.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { SBL_F32_TERMS = 1 << 13 }; // added one by one in f32, these keep four digits

// Row-major, with no gaps between the rows of `b` and `out`. No extent is 0.
typedef struct {
  bool is_f64, transpose_a;
  int rows, columns, inner; // out is rows by columns, and b is inner by columns
  int a_stride;
  const void *a, *b;
  void *out;
} sbl_gemm;

// The product of the terms `first` up to `end` alone.
static inline sbl_gemm sbl_gemm_terms(sbl_gemm product, size_t first, size_t end) {
  size_t bytes = product.is_f64 ? 8 : 4;
  product.inner = (int)(end - first);
  product.a =
      (const char *)product.a + first * (product.transpose_a ? product.a_stride : 1) * bytes;
  product.b = (const char *)product.b + first * product.columns * bytes;
  return product;
}
