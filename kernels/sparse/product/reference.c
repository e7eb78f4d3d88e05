// The oracle: each row's sums, written out serially in f64.
#include "array/verify.h"
#include "core/cancel.h"
#include "core/integers.h"
#include "sparse/product/plan.h"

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

sbl_status sbl_product_prepare_reference(void *context) {
  sbl_product_job *job = context;
  sbl_pool *scratch = job->base.scratch;
  sbl_storage out = job->on.out;
  job->on_host = job->on;
  SBL_TRY(bring_to_host(scratch, &job->on_host));
  SBL_TRY(sbl_dense_new(scratch, sbl_shape_of(&out), out.dtype, SBL_CPU, &job->on_host.out));
  return SBL_NEW(scratch, job->row_sums, out.columns);
}

sbl_status sbl_product_reference(void *context) {
  const sbl_product_job *job = context;
  sbl_storage out = job->on_host.out;
  for (uint64_t row = 0; row < out.rows && !sbl_cancelled(); row++) {
    sum_row(&job->on_host, row, job->row_sums, NULL);
    for (uint64_t j = 0; j < out.columns; j++)
      sbl_set_real(out.values, out.dtype, row * out.columns + j, job->row_sums[j]);
  }
  return sbl_cancel_status();
}

sbl_status sbl_product_send_reference(void *context) {
  const sbl_product_job *job = context;
  const sbl_storage *out = &job->on.out;
  return sbl_copy(out->values, out->device, job->on_host.out.values, SBL_CPU,
                  sbl_values_bytes(out));
}

sbl_status sbl_product_verify(void *context) {
  sbl_product_job *job = context;
  sbl_pool *pool = job->base.scratch;
  sbl_product_operands operands = job->on;
  sbl_storage out;
  double *sums = NULL;
  SBL_TRY(bring_to_host(pool, &operands));
  SBL_TRY(sbl_storage_on(pool, operands.out, SBL_CPU, &out));
  SBL_TRY(SBL_NEW(pool, sums, 2 * out.columns));
  double *magnitudes = sums + out.columns;
  for (uint64_t row = 0; row < out.rows && !sbl_cancelled(); row++) {
    sum_row(&operands, row, sums, magnitudes);
    uint64_t terms = sbl_offset(&operands.a, row + 1) - sbl_offset(&operands.a, row);
    SBL_TRY(sbl_verify_row(job->base.kernel_used, &out, row, sums, magnitudes, terms + 2,
                           &job->base.error));
  }
  return sbl_cancel_status();
}
