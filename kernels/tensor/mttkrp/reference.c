// The oracle: the definition, written out serially in f64.
#include "array/verify.h"
#include "core/cancel.h"
#include "tensor/mttkrp/layout.h"

typedef struct {
  double *sums, *magnitudes; // the second are of the terms, and NULL unless they are wanted
  uint64_t *terms;           // of each row, with the magnitudes
} answer;

static sbl_storage matrix_of(const sbl_mttkrp_job *job, int mode, const void *values) {
  const sbl_tensor *tensor = job->tensor;
  return sbl_dense_view((sbl_shape){2, tensor->dims[mode], job->rank}, tensor->dtype,
                        tensor->device, (void *)values);
}

static sbl_status add_terms(const sbl_mttkrp_job *job, sbl_pool *pool, answer found) {
  const sbl_blco *x = &job->tensor->blco;
  sbl_dtype dtype = job->tensor->dtype;
  sbl_storage factors[SBL_MAX_ORDER];
  for (int m = 0; m < x->order; m++)
    if (m != job->mode)
      SBL_TRY(sbl_storage_on(pool, matrix_of(job, m, job->factors[m]), SBL_CPU, &factors[m]));
  for (uint64_t e = 0; e < x->count && !sbl_cancelled(); e++) {
    const sbl_blco_block *block = sbl_blco_block_of(x, e);
    uint64_t row = sbl_blco_index(x, block, x->keys[e], job->mode);
    for (uint64_t r = 0; r < job->rank; r++) {
      double term = sbl_element_real(x->values, dtype, e);
      for (int m = 0; m < x->order; m++)
        if (m != job->mode)
          term *= sbl_element_real(factors[m].values, dtype,
                                   sbl_blco_index(x, block, x->keys[e], m) * job->rank + r);
      found.sums[row * job->rank + r] += term;
      if (found.magnitudes) found.magnitudes[row * job->rank + r] += fabs(term);
    }
    if (found.terms) found.terms[row]++;
  }
  return sbl_cancel_status();
}

static sbl_status compute(const sbl_mttkrp_job *job, sbl_pool *pool) {
  sbl_storage out = job->out;
  sbl_storage sums;
  SBL_TRY(sbl_dense_zeros(pool, sbl_shape_of(&out), SBL_F64, SBL_CPU, &sums));
  SBL_TRY(add_terms(job, pool, (answer){sums.values}));
  SBL_TRY(sbl_storage_astype(pool, sums, out.dtype, &sums));
  return sbl_copy(out.values, out.device, sums.values, SBL_CPU, sbl_values_bytes(&out));
}

sbl_status sbl_mttkrp_reference(void *job) {
  sbl_pool pool = {0};
  sbl_status status = compute(job, &pool);
  sbl_pool_free(&pool);
  return status;
}

static sbl_status compare(const sbl_mttkrp_job *job, sbl_pool *pool, double *worst) {
  sbl_storage out;
  answer exact;
  SBL_TRY(sbl_storage_on(pool, job->out, SBL_CPU, &out));
  SBL_TRY(SBL_NEW(pool, exact.sums, out.entries));
  SBL_TRY(SBL_NEW(pool, exact.magnitudes, out.entries));
  SBL_TRY(SBL_NEW(pool, exact.terms, out.rows));
  SBL_TRY(add_terms(job, pool, exact));
  for (uint64_t row = 0; row < out.rows; row++)
    SBL_TRY(sbl_verify_row(job->base.kernel_used, &out, row, exact.sums + row * job->rank,
                           exact.magnitudes + row * job->rank,
                           exact.terms[row] + job->tensor->blco.order, worst));
  return SBL_OK;
}

sbl_status sbl_mttkrp_verify(void *context) {
  sbl_mttkrp_job *job = context;
  sbl_pool pool = {0};
  sbl_status status = compare(job, &pool, &job->base.error);
  sbl_pool_free(&pool);
  return status;
}
