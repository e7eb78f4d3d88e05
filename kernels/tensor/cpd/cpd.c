// The factors stay on the device, and only matrices of rank by rank go to the host and back. The
// tensor counts as divided by its norm, which keeps every square in range.
#include "tensor/cpd/cpd.h"

#include "array/dense.h"
#include "array/fold.h"
#include "core/cancel.h"
#include "core/clock.h"
#include "core/integers.h"
#include "measure/stopwatch.h"
#include "tensor/cpd/steps.h"
#include "tensor/cpd/symmetric_inverse.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  sbl_tensor *tensor;
  sbl_cpd_job *job;
  size_t rank;
  double norm;
  sbl_mttkrp_job products[SBL_MAX_ORDER];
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
  sbl_storage factor = run->job->factors[mode];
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
  sbl_storage product = run->job->factors[mode];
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
  SBL_TRY(sbl_dense_multiply(product_of(run, mode), false, run->small, run->job->factors[mode]));
  return normalize(run, mode);
}

// |X - model|^2 = |X|^2 - 2 <X, model> + |model|^2, and the last MTTKRP gives the middle term.
static sbl_status find_fit(const solver *run, double *fit) {
  int last = run->tensor->blco.order - 1;
  size_t rank = run->rank;
  double *products = run->matrices[0];
  SBL_TRY(inner_products(run, product_of(run, last), run->job->factors[last], products));
  double residual = 1;
  for (size_t r = 0; r < rank; r++)
    residual -= 2 * run->weights[r] * (products[r * rank + r] / run->norm);
  for (size_t i = 0; i < rank * rank; i++)
    residual += run->weights[i / rank] * run->weights[i % rank] * gram_product(run, -1, i);
  *fit = 1 - sqrt(fmax(residual, 0));
  return SBL_OK;
}

static sbl_status start_factor(solver *run, sbl_pool *pool, int mode) {
  const sbl_cpd_job *job = run->job;
  const sbl_tensor *tensor = run->tensor;
  sbl_storage *factor = &run->job->factors[mode];
  if (job->init) {
    *factor = job->init[mode];
    SBL_TRY(sbl_clone(pool, tensor->device, factor->values, tensor->device,
                      sbl_values_bytes(factor), &factor->values));
  } else {
    SBL_TRY(sbl_dense_random(pool, (sbl_shape){2, tensor->dims[mode], run->rank}, tensor->dtype,
                             tensor->device, (job->seed * SBL_MAX_ORDER + mode) & INT64_MAX, 0,
                             factor));
  }
  SBL_TRY(SBL_NEW(pool, run->grams[mode], run->rank * run->rank));
  return normalize(run, mode);
}

// One name if every mode has the same kernel, and otherwise each mode's.
static void name_kernels(const solver *run) {
  char *names = run->job->kernels_used;
  int modes = 1;
  for (int mode = 1; mode < run->tensor->blco.order; mode++)
    if (run->products[mode].base.kernel != run->products[0].base.kernel)
      modes = run->tensor->blco.order;
  for (int mode = 0; mode < modes; mode++)
    snprintf(names + strlen(names), sizeof run->job->kernels_used - strlen(names), "%s%s",
             mode ? "," : "", run->products[mode].base.kernel_used);
  run->job->base.kernel_used = names;
}

static sbl_status prepare(solver *run, sbl_pool *pool) {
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
                        &run->job->weights));
  SBL_TRY(SBL_NEW(pool, run->weights, run->rank));
  for (size_t i = 0; i < SBL_COUNT(run->matrices); i++)
    SBL_TRY(SBL_NEW(pool, run->matrices[i], run->small.entries));
  for (int mode = 0; mode < tensor->blco.order; mode++) {
    SBL_TRY(start_factor(run, pool, mode));
    longest = sbl_max(longest, sbl_values_bytes(&run->job->factors[mode]));
  }
  SBL_TRY(sbl_allocate(pool, tensor->device, longest, 1, &run->product));
  for (int mode = 0; mode < tensor->blco.order; mode++) {
    sbl_mttkrp_job *product = &run->products[mode];
    *product = (sbl_mttkrp_job){run->job->base, tensor,    run->job->mttkrp,
                                mode,           run->rank, .out = product_of(run, mode)};
    product->base.operation = &sbl_mttkrp;
    for (int m = 0; m < tensor->blco.order; m++)
      product->factors[m] = run->job->factors[m].values;
    SBL_TRY(sbl_prepare_job(&product->base));
  }
  name_kernels(run);
  return sbl_synchronize();
}

static sbl_status iterate(solver *run, bool verify, double *fit) {
  sbl_cpd_job *job = run->job;
  sbl_stopwatch watch = {.device = run->tensor->device};
  double others = 0;
  double products = 0;
  SBL_TRY(sbl_stopwatch_lap(&watch, NULL));
  for (int mode = 0; mode < run->tensor->blco.order; mode++) {
    sbl_mttkrp_job *product = &run->products[mode];
    SBL_TRY(product->base.kernel->run(product));
    SBL_TRY(sbl_stopwatch_lap(&watch, &products));
    job->bytes_streamed += product->bytes_streamed;
    if (verify) {
      SBL_TRY(sbl_mttkrp.verify(product));
      SBL_TRY(sbl_stopwatch_lap(&watch, NULL));
      job->base.error = fmax(job->base.error, product->base.error);
    }
    SBL_TRY(update_factor(run, mode));
    if (mode + 1 == run->tensor->blco.order) SBL_TRY(find_fit(run, fit));
    SBL_TRY(sbl_stopwatch_lap(&watch, &others));
  }
  SBL_TRY(sbl_stopwatch_settle(&watch));
  sbl_add_counts(&job->base.counts, &(sbl_counts){0}, &watch.counts);
  job->mttkrp_seconds += products;
  job->base.seconds += products + others;
  return SBL_OK;
}

static sbl_status decompose(void *context) {
  sbl_cpd_job *job = context;
  sbl_tensor *tensor = job->tensor;
  solver run = {.tensor = tensor, .job = job, .rank = job->rank};
  double start = sbl_now();
  SBL_TRY(prepare(&run, job->base.pool));
  job->base.setup_seconds = sbl_now() - start;

  while (job->iterations < job->max_iterations && !job->converged) {
    double fit = 0;
    SBL_TRY(iterate(&run, job->base.verify && job->iterations == 0, &fit));
    job->converged = job->iterations++ > 0 && fabs(fit - job->fit) < job->tolerance;
    job->fit = fit;
    SBL_TRY(job->observe(job->context, job->iterations, fit, job->base.seconds));
  }
  SBL_TRY(send_small(&run, run.weights, run.rank, run.norm));
  return sbl_copy(job->weights.values, tensor->device, run.small.values, tensor->device,
                  sbl_values_bytes(&job->weights));
}

static sbl_cost cost(const void *context) {
  const sbl_cpd_job *job = context;
  const sbl_blco *x = &job->tensor->blco;
  uint64_t terms = x->count * x->order * job->rank;
  for (int mode = 0; mode < x->order; mode++)
    terms += job->tensor->dims[mode] * job->rank * job->rank;
  return (sbl_cost){terms};
}

#define FIELD(name) SBL_FIELD_OF(sbl_cpd_job, name)

static const sbl_named_field option_table[] = {
    {FIELD(mttkrp), SBL_INCLUDED, .fields = sbl_mttkrp_option_table},
    {FIELD(rank), SBL_AN_INTEGER(16, 1, SBL_MAX_RANK)},
    {FIELD(max_iterations), SBL_AN_INTEGER(50, 1, INT32_MAX)},
    {FIELD(tolerance), SBL_A_NUMBER(1e-5, 0, INFINITY)},
    {FIELD(seed), SBL_SEED},
    {"init"},
    {FIELD(progress), SBL_A_BOOLEAN(true)},
    {0}};

static const sbl_named_field result_table[] = {{FIELD(fit), SBL_NUMBER},
                                               {FIELD(iterations), SBL_INTEGER},
                                               {FIELD(converged), SBL_BOOLEAN},
                                               {FIELD(mttkrp_seconds), SBL_NUMBER},
                                               {FIELD(bytes_streamed), SBL_INTEGER},
                                               {FIELD(weights), SBL_ARRAY},
                                               {0}};

const sbl_operation sbl_cpd = {.name = "cpd",
                               .options = option_table,
                               .results = result_table,
                               .kernels = sbl_mttkrp_kernels,
                               .cost = cost,
                               .compose = decompose};
