// The vendor's baseline. Each of its algorithms is tried on a random operand, and the fastest that
// agrees with sbl's own kernel is kept. Some releases have one that fails, or that gives zeros.
#include "array/fold.h"
#include "core/cancel.h"
#include "measure/stopwatch.h"
#include "sparse/convert_steps.h"
#include "sparse/product/plan.h"

enum { TRIAL_PRODUCTS = 3 };

typedef struct {
  sbl_cusparse_matrix matrix;
  sbl_storage b, out, expected;
  double largest; // in `expected`
  sbl_cusparse_product rival;
} trial;

static sbl_status repeat_product(void *context) {
  const trial *run = context;
  for (int i = 0; i < TRIAL_PRODUCTS; i++)
    SBL_TRY(sbl_cusparse_multiply(&run->rival, run->b.values, run->out.values));
  return SBL_OK;
}

static sbl_status try_algorithm(trial *run, int algorithm, sbl_pool *pool, double *seconds) {
  SBL_TRY(sbl_cusparse_product_prepare(&run->rival, algorithm, &run->matrix, run->b.columns,
                                       run->b.values, run->out.values, pool));
  SBL_TRY(sbl_zero(run->out.values, SBL_CUDA, sbl_values_bytes(&run->out)));
  SBL_TRY(
      sbl_cusparse_multiply(&run->rival, run->b.values, run->out.values)); // it loads its kernels
  bool agrees = true;
  if (isfinite(run->largest))
    SBL_TRY(sbl_values_allclose(&run->out, &run->expected, 1e-2, 1e-4 * run->largest, &agrees));
  if (!agrees)
    return sbl_fail(SBL_VERIFY, "cuSPARSE's algorithm %d gives a wrong product", algorithm);
  return sbl_time(SBL_CUDA, repeat_product, run, seconds, NULL);
}

static sbl_status keep_the_best(trial *run, sbl_pool *pool, sbl_cusparse_product *product) {
  sbl_status failure = SBL_OK;
  double best = INFINITY;
  for (const int *algorithm = sbl_cusparse_algorithms(run->b.columns); *algorithm; algorithm++) {
    double seconds = INFINITY;
    sbl_status status = try_algorithm(run, *algorithm, pool, &seconds);
    bool wins = status == SBL_OK && seconds < best;
    sbl_cusparse_product loser = wins ? *product : run->rival;
    if (wins) *product = run->rival;
    if (wins) best = seconds;
    if (status != SBL_OK) failure = status;
    run->rival = (sbl_cusparse_product){0};
    sbl_release(pool, loser.buffer);
    sbl_cusparse_product_free(&loser);
    SBL_TRY(sbl_cuda_usable());
    SBL_TRY(sbl_cancel_status());
  }
  return product->matrix ? SBL_OK : failure;
}

// It wants the offsets and the indices of one width.
sbl_status sbl_cusparse_view(sbl_pool *pool, sbl_storage a, sbl_cusparse_matrix *matrix) {
  *matrix = (sbl_cusparse_matrix){a.rows,    a.columns, a.entries, a.offsets,
                                  a.indices, a.values,  a.wide,    a.dtype == SBL_F64};
  if (!a.wide) return SBL_OK;
  sbl_indices_args widening = {.work = sbl_each(SBL_CUDA, a.entries), .from = a.indices};
  SBL_TRY(SBL_NEW_ON(pool, SBL_CUDA, widening.wide, a.entries));
  matrix->indices = widening.wide;
  return sparse_copy_indices(SBL_CUDA, widening);
}

sbl_status sbl_plan_cusparse(sbl_pool *pool, sbl_pool *scratch, sbl_storage a, sbl_storage out,
                             sbl_cusparse_product *product) {
  if (a.entries == 0) return SBL_OK;
  SBL_TRY(sbl_defer(pool, sbl_cusparse_product_free, product));
  trial run = {.out = out};
  SBL_TRY(sbl_cusparse_view(pool, a, &run.matrix));
  SBL_TRY(sbl_dense_random(scratch, (sbl_shape){2, a.columns, out.columns}, a.dtype, SBL_CUDA, 1, 0,
                           &run.b));
  SBL_TRY(sbl_dense_new(scratch, sbl_shape_of(&out), a.dtype, SBL_CUDA, &run.expected));
  SBL_TRY(sbl_multiply(a, run.b, run.expected));
  SBL_TRY(sbl_array_norm(&run.expected, INFINITY, &run.largest));
  return keep_the_best(&run, pool, product);
}

sbl_status sbl_product_build_cusparse(sbl_product_plan *plan, sbl_product_operands operands,
                                      sbl_pool *scratch) {
  return sbl_plan_cusparse(&plan->form.pool, scratch, operands.a, operands.out, &plan->cusparse);
}

sbl_status sbl_product_cusparse(void *job) {
  const sbl_product_plan *plan = sbl_plan_of(job);
  const sbl_product_args *args = &plan->args;
  if (args->a.entries == 0)
    return sbl_zero(args->out, SBL_CUDA,
                    args->a.rows * args->width * sbl_dtype_bytes(args->a.dtype));
  return sbl_cusparse_multiply(&plan->cusparse, (void *)args->b, args->out);
}
