// The factors stay on the device, and only matrices of rank by rank go to the host and back. The
// tensor counts as divided by its norm, which keeps every square in range.
#include "tensor/cpd.h"

#include "array/dense.h"
#include "array/fold.h"
#include "core/cancel.h"
#include "core/clock.h"
#include "core/integers.h"
#include "cuda/stopwatch.h"
#include "tensor/cpd_steps.h"
#include "tensor/symmetric_inverse.h"

#include <float.h>

typedef struct {
  sbl_tensor *tensor;
  sbl_cpd_result *result;
  size_t rank;
  double norm;
  sbl_mttkrp_job jobs[SBL_MAX_ORDER];
  void *product;             // room for the longest mode's MTTKRP
  sbl_storage small, staged; // rank by rank, on the device and on the host
  double *grams[SBL_MAX_ORDER], *weights, *matrices[3];
} solver;

// Sets `out`, on the host, to a' * b.
static sbl_status inner_products(const solver *run, sbl_storage a, sbl_storage b, double *out) {
  SBL_TRY(sbl_dense_multiply(a, true, b, run->small));
  SBL_TRY(sbl_copy(run->staged.values, SBL_CPU, run->small.values, a.device,
                   sbl_values_bytes(&run->small)));
  for (size_t i = 0; i < run->small.entries; i++)
    out[i] = sbl_element_real(run->staged.values, a.dtype, i);
  return SBL_OK;
}

// Puts `count` numbers, times `scale`, in `small`.
static sbl_status send_small(const solver *run, const double *numbers, size_t count, double scale) {
  for (size_t i = 0; i < count; i++)
    sbl_set_real(run->staged.values, run->staged.dtype, i, scale * numbers[i]);
  return sbl_copy(run->small.values, run->small.device, run->staged.values, SBL_CPU,
                  count * sbl_dtype_bytes(run->small.dtype));
}

// Moves the columns' norms into the weights, and sets the factor's Gram matrix.
static sbl_status normalize(const solver *run, int mode) {
  sbl_storage factor = run->result->factors[mode];
  size_t rank = run->rank;
  double *gram = run->grams[mode];
  double *scales = run->matrices[0];
  SBL_TRY(inner_products(run, factor, factor, gram));
  for (size_t r = 0; r < rank; r++) {
    run->weights[r] = sqrt(gram[r * rank + r]);
    scales[r] = run->weights[r] > 0 ? 1 / run->weights[r] : 0;
    if (!isfinite(run->weights[r]))
      return sbl_fail(SBL_ARGUMENT, "factor %d is not finite, or too large for %s", mode + 1,
                      sbl_dtype_names[factor.dtype]);
  }
  for (size_t i = 0; i < rank * rank; i++)
    gram[i] = gram[i] * scales[i / rank] * scales[i % rank];
  SBL_TRY(send_small(run, scales, rank, 1));
  return cpd_scale_columns(factor.device,
                           (sbl_scaling_args){sbl_each(factor.device, factor.entries), factor.dtype,
                                              rank, factor.values, run->small.values});
}

// The element-wise product of the Gram matrices, but for that of `except`.
static double gram_product(const solver *run, int except, size_t i) {
  double product = 1;
  for (int m = 0; m < run->tensor->blco.order; m++)
    if (m != except) product *= run->grams[m][i];
  return product;
}

static sbl_storage product_of(const solver *run, int mode) {
  sbl_storage product = run->result->factors[mode];
  product.values = run->product;
  return product;
}

static sbl_status update_factor(const solver *run, int mode) {
  size_t count = run->rank * run->rank;
  for (size_t i = 0; i < count; i++)
    run->matrices[0][i] = gram_product(run, mode, i);
  sbl_symmetric_inverse(run->rank, run->tensor->dtype == SBL_F32 ? FLT_EPSILON : DBL_EPSILON,
                        run->matrices[0], run->matrices[1], run->matrices[2]);
  SBL_TRY(sbl_cancel_status());
  SBL_TRY(send_small(run, run->matrices[2], count, 1 / run->norm));
  SBL_TRY(sbl_dense_multiply(product_of(run, mode), false, run->small, run->result->factors[mode]));
  return normalize(run, mode);
}

// |X - model|^2 = |X|^2 - 2 <X, model> + |model|^2, and the last MTTKRP gives the middle term.
static sbl_status find_fit(const solver *run, double *fit) {
  int last = run->tensor->blco.order - 1;
  size_t rank = run->rank;
  double *products = run->matrices[0];
  SBL_TRY(inner_products(run, product_of(run, last), run->result->factors[last], products));
  double residual = 1;
  for (size_t r = 0; r < rank; r++)
    residual -= 2 * run->weights[r] * (products[r * rank + r] / run->norm);
  for (size_t i = 0; i < rank * rank; i++)
    residual += run->weights[i / rank] * run->weights[i % rank] * gram_product(run, -1, i);
  *fit = 1 - sqrt(fmax(residual, 0));
  return SBL_OK;
}

static sbl_status start_factor(solver *run, sbl_pool *pool, const sbl_cpd_options *options,
                               int mode) {
  const sbl_tensor *tensor = run->tensor;
  sbl_storage *factor = &run->result->factors[mode];
  if (options->init)
    *factor = options->init[mode];
  else
    SBL_TRY(sbl_dense_random(pool, (sbl_shape){2, tensor->dims[mode], run->rank}, tensor->dtype,
                             (options->seed * SBL_MAX_ORDER + mode) & INT64_MAX, 0, factor));
  if (options->init || tensor->device != SBL_CPU) {
    const void *given = factor->values;
    SBL_TRY(sbl_clone(pool, tensor->device, given, factor->device, sbl_values_bytes(factor),
                      &factor->values));
    sbl_release(pool, given);
    factor->device = tensor->device;
  }
  SBL_TRY(SBL_NEW(pool, run->grams[mode], run->rank * run->rank));
  return normalize(run, mode);
}

static sbl_status prepare(solver *run, sbl_pool *pool, const sbl_cpd_options *options) {
  sbl_tensor *tensor = run->tensor;
  sbl_storage values = sbl_tensor_values(tensor);
  SBL_TRY(sbl_array_norm(&values, 2, &run->norm));
  if (run->norm == 0) return sbl_fail(SBL_INPUT, "the tensor is all zero, so it has no fit");
  if (!isfinite(run->norm)) return sbl_fail(SBL_INPUT, "the tensor has a value that is not finite");

  sbl_shape square = {2, run->rank, run->rank};
  uint64_t longest = 0;
  SBL_TRY(sbl_dense_new(pool, square, tensor->dtype, tensor->device, &run->small));
  SBL_TRY(sbl_dense_new(pool, square, tensor->dtype, SBL_CPU, &run->staged));
  SBL_TRY(sbl_dense_new(pool, sbl_vector_shape(run->rank), tensor->dtype, tensor->device,
                        &run->result->weights));
  SBL_TRY(SBL_NEW(pool, run->weights, run->rank));
  for (size_t i = 0; i < SBL_COUNT(run->matrices); i++)
    SBL_TRY(SBL_NEW(pool, run->matrices[i], run->small.entries));
  for (int mode = 0; mode < tensor->blco.order; mode++) {
    SBL_TRY(start_factor(run, pool, options, mode));
    longest = sbl_max(longest, sbl_values_bytes(&run->result->factors[mode]));
  }
  SBL_TRY(sbl_allocate(pool, tensor->device, longest, 1, &run->product));
  for (int mode = 0; mode < tensor->blco.order; mode++) {
    sbl_mttkrp_job *job = &run->jobs[mode];
    *job = (sbl_mttkrp_job){tensor,    options->mttkrp,     mode,
                            run->rank, .out = run->product, .pool = pool};
    for (int m = 0; m < tensor->blco.order; m++)
      job->factors[m] = run->result->factors[m].values;
    SBL_TRY(sbl_mttkrp_prepare(job));
    run->result->kernels_used[mode] = job->kernel_used;
  }
  return sbl_synchronize();
}

static sbl_status iterate(solver *run, bool verify, double *fit) {
  sbl_cpd_result *result = run->result;
  sbl_stopwatch watch = {.device = run->tensor->device};
  double others = 0;
  double products = 0;
  SBL_TRY(sbl_stopwatch_lap(&watch, NULL));
  for (int mode = 0; mode < run->tensor->blco.order; mode++) {
    SBL_TRY(sbl_mttkrp_run(&run->jobs[mode]));
    SBL_TRY(sbl_stopwatch_lap(&watch, &products));
    result->bytes_streamed += run->jobs[mode].bytes_streamed;
    if (verify) {
      double error = 0;
      SBL_TRY(sbl_mttkrp_verify(&run->jobs[mode], &error));
      SBL_TRY(sbl_stopwatch_lap(&watch, NULL));
      result->error = fmax(result->error, error);
    }
    SBL_TRY(update_factor(run, mode));
    if (mode + 1 == run->tensor->blco.order) SBL_TRY(find_fit(run, fit));
    SBL_TRY(sbl_stopwatch_lap(&watch, &others));
  }
  SBL_TRY(sbl_stopwatch_settle(&watch));
  result->mttkrp_seconds += products;
  result->seconds += products + others;
  return SBL_OK;
}

sbl_status sbl_cpd(sbl_pool *pool, sbl_tensor *tensor, const sbl_cpd_options *options,
                   sbl_cpd_result *result) {
  *result = (sbl_cpd_result){0};
  solver run = {.tensor = tensor, .result = result, .rank = options->rank};
  double start = sbl_now();
  SBL_TRY(prepare(&run, pool, options));
  result->setup_seconds = sbl_now() - start;

  while (result->iterations < options->max_iterations && !result->converged) {
    double fit = 0;
    SBL_TRY(iterate(&run, options->verify && result->iterations == 0, &fit));
    result->converged = result->iterations++ > 0 && fabs(fit - result->fit) < options->tolerance;
    result->fit = fit;
    SBL_TRY(options->observe(options->context, result->iterations, fit, result->seconds));
  }
  SBL_TRY(send_small(&run, run.weights, run.rank, run.norm));
  return sbl_copy(result->weights.values, tensor->device, run.small.values, tensor->device,
                  sbl_values_bytes(&result->weights));
}
