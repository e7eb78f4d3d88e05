// Dense products, by the libraries.
#include "array/blas.h"
#include "array/dense.h"
#include "array/multiply_steps.h"
#include "core/integers.h"
#include "cuda/cublas.h"

static sbl_status call_library(sbl_device device, sbl_gemm product) {
  return device == SBL_CPU ? sbl_blas_multiply(product) : sbl_cublas_multiply(product);
}

// A library sums in f32, where a long sum loses its later terms. So it is given a block of the
// terms at a time, and the blocks are added in f64.
static sbl_status multiply_in_blocks(sbl_pool *pool, sbl_device device, sbl_gemm product,
                                     uint64_t terms) {
  uint64_t count = (uint64_t)product.rows * product.columns;
  sbl_accumulate_args sums = {sbl_each(device, count), product.out};
  SBL_TRY(sbl_allocate_zeroed(pool, device, count, sizeof *sums.totals, &sums.totals));
  for (uint64_t first = 0; first < (uint64_t)product.inner; first += terms) {
    SBL_TRY(call_library(device,
                         sbl_gemm_terms(product, first, sbl_min(first + terms, product.inner))));
    SBL_TRY(dense_accumulate(device, sums));
  }
  return SBL_OK;
}

// Only a product with a vector, on the CPU, adds its terms one by one. Elsewhere the library's own
// blocks or threads cut a sum a hundred times or more.
static uint64_t most_f32_terms(sbl_device device, sbl_gemm product) {
  if (device == SBL_CPU && sbl_blas_shares_terms(product)) return INT32_MAX;
  return device == SBL_CPU && product.columns == 1 ? SBL_F32_TERMS : 8 * SBL_F32_TERMS;
}

sbl_status sbl_dense_multiply(sbl_storage a, bool transpose_a, sbl_storage b, sbl_storage out) {
  if (out.entries == 0 || b.rows == 0)
    return sbl_zero(out.values, out.device, sbl_values_bytes(&out));
  if (sbl_max(out.rows, sbl_max(b.rows, b.columns)) > INT32_MAX)
    return sbl_fail(SBL_ARGUMENT, "a dense product is limited to 2^31 - 1 rows and columns");
  sbl_gemm product = {.is_f64 = a.dtype == SBL_F64,
                      .transpose_a = transpose_a && out.rows > 1, // one column is also one row
                      .rows = (int)out.rows,
                      .columns = (int)b.columns,
                      .inner = (int)b.rows,
                      .a = a.values,
                      .b = b.values,
                      .out = out.values};
  product.a_stride = product.transpose_a ? product.rows : product.inner;
  uint64_t terms = most_f32_terms(a.device, product);
  if (product.is_f64 || b.rows <= terms) return call_library(a.device, product);
  sbl_pool pool = {0};
  sbl_status status = multiply_in_blocks(&pool, a.device, product, terms);
  sbl_pool_free(&pool);
  return status;
}
