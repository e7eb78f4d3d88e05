// The oracle: each row's sums, written out serially in f64.
#include "core/cancel.h"
#include "core/clock.h"
#include "core/integers.h"
#include "sparse/product_plan.h"

#include <float.h>
#include <string.h>

static sbl_status bring_to_host(sbl_pool *pool, sbl_product_operands *on) {
  SBL_TRY(sbl_storage_on(pool, on->a, SBL_CPU, &on->a));
  return sbl_storage_on(pool, on->b, SBL_CPU, &on->b);
}

// `magnitudes`, which may be NULL, gets the sums of the terms' absolute values.
static void sum_row(const sbl_product_operands *on, uint64_t row, double *sums,
                    double *magnitudes) {
  uint64_t width = on->b.columns;
  memset(sums, 0, width * sizeof *sums);
  if (magnitudes) memset(magnitudes, 0, width * sizeof *magnitudes);
  for (uint64_t e = sbl_offset(&on->a, row), end = sbl_offset(&on->a, row + 1); e < end; e++)
    for (uint64_t j = 0; j < width; j++) {
      double term = sbl_element_real(on->a.values, on->a.dtype, e) *
                    sbl_element_real(on->b.values, on->b.dtype, on->a.indices[e] * width + j);
      sums[j] += term;
      if (magnitudes) magnitudes[j] += fabs(term);
    }
}

sbl_status sbl_product_reference(sbl_pool *pool, sbl_product_operands operands, double *seconds) {
  sbl_storage out = operands.out;
  double *sums = NULL;
  SBL_TRY(bring_to_host(pool, &operands));
  SBL_TRY(sbl_dense_new(pool, sbl_shape_of(&out), out.dtype, SBL_CPU, &operands.out));
  SBL_TRY(SBL_NEW(pool, sums, out.columns));
  double start = sbl_now();
  for (uint64_t row = 0; row < out.rows && !sbl_cancelled(); row++) {
    sum_row(&operands, row, sums, NULL);
    for (uint64_t j = 0; j < out.columns; j++)
      sbl_set_real(operands.out.values, out.dtype, row * out.columns + j, sums[j]);
  }
  *seconds = sbl_now() - start;
  SBL_TRY(sbl_cancel_status());
  return sbl_copy(out.values, out.device, operands.out.values, SBL_CPU, sbl_values_bytes(&out));
}

// Whatever the order of n additions, rounding moves their sum by less than n epsilons of the terms'
// magnitudes. No kernel should come near that in a long row, so in f32 it is held to 0.1%.
sbl_status sbl_product_verify(sbl_pool *pool, sbl_product_operands operands,
                              sbl_product_result *result) {
  sbl_storage out;
  double *sums = NULL;
  SBL_TRY(bring_to_host(pool, &operands));
  SBL_TRY(sbl_storage_on(pool, operands.out, SBL_CPU, &out));
  SBL_TRY(SBL_NEW(pool, sums, 2 * out.columns));
  double *magnitudes = sums + out.columns;
  double epsilon = out.dtype == SBL_F32 ? FLT_EPSILON : DBL_EPSILON;
  double underflow = out.dtype == SBL_F32 ? FLT_MIN : DBL_MIN;
  for (uint64_t row = 0; row < out.rows && !sbl_cancelled(); row++) {
    sum_row(&operands, row, sums, magnitudes);
    uint64_t terms = sbl_offset(&operands.a, row + 1) - sbl_offset(&operands.a, row);
    double allowed = fmin((double)(terms + 2) * epsilon, 1e-3);
    for (uint64_t j = 0; j < out.columns; j++) {
      double found = sbl_element_real(out.values, out.dtype, row * out.columns + j);
      if (found == sums[j] || (isnan(found) && isnan(sums[j]))) continue;
      double error = fabs(found - sums[j]) / (magnitudes[j] + underflow);
      if (!(error <= allowed))
        return sbl_fail(SBL_VERIFY,
                        "kernel %s gives %.17g in row %lu, column %lu, but the reference %.17g",
                        result->kernel_used, found, row + 1, j + 1, sums[j]);
      result->error = fmax(result->error, error);
    }
  }
  return sbl_cancel_status();
}
