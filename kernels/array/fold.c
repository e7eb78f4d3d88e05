#include "array/fold.h"

static sbl_status run_fold(const sbl_storage *a, sbl_fold_args args, sbl_scalar *result) {
  args.input = (sbl_operand){a->values, a->dtype};
  args.count = a->entries;
  *result = (sbl_scalar){0};
  if (args.count == 0) return SBL_OK;
  sbl_pool scratch = {0};
  sbl_status status = sbl_reduce(args, a->device, &scratch, result);
  sbl_pool_free(&scratch);
  return status;
}

sbl_status sbl_array_fold(const sbl_storage *a, sbl_fold fold, sbl_scalar *result) {
  if ((fold == SBL_FOLD_MIN || fold == SBL_FOLD_MAX) && a->rows * a->columns == 0)
    return sbl_fail(SBL_ARGUMENT, "an empty array has no least or greatest element");
  sbl_fold_args args = {.fold = fold};
  SBL_TRY(run_fold(a, args, result));
  if (a->entries < a->rows * a->columns) *result = sbl_fold_join(&args, *result, (sbl_scalar){0});
  return SBL_OK;
}

sbl_status sbl_array_norm(const sbl_storage *a, double p, double *norm) {
  sbl_scalar largest;
  SBL_TRY(run_fold(a, (sbl_fold_args){.fold = SBL_FOLD_MAX_MAGNITUDE}, &largest));
  *norm = largest.real;
  if (isinf(p) || !isnormal(largest.real)) return SBL_OK;

  // Scaling keeps the powers in range. For the usual norms it is by a power of two, which is exact.
  double scale = p <= 2 ? ldexp(1, -ilogb(largest.real)) : 1 / largest.real;
  sbl_scalar sum;
  SBL_TRY(
      run_fold(a, (sbl_fold_args){.fold = SBL_FOLD_POWER_SUM, .scale = scale, .power = p}, &sum));
  *norm = (p == 2 ? sqrt(sum.real) : pow(sum.real, 1 / p)) / scale;
  return SBL_OK;
}

sbl_status sbl_values_allclose(const sbl_storage *a, const sbl_storage *b, double relative,
                               double absolute, bool *close) {
  sbl_fold_args args = {.fold = SBL_FOLD_MISMATCHES,
                        .other = {b->values, b->dtype},
                        .relative_tolerance = relative,
                        .absolute_tolerance = absolute};
  sbl_scalar mismatches;
  SBL_TRY(run_fold(a, args, &mismatches));
  *close = mismatches.real == 0;
  return SBL_OK;
}
