#include "array/arithmetic.h"

#include "core/cancel.h"
#include "core/integers.h"
#include "cuda/launch.h"

#include <stdio.h>

enum { CPU_CHUNK = 1 << 14, GPU_BLOCK = 256, GPU_THREADS = 1 << 16 };

static sbl_operand operand_of(const sbl_array *array) {
  return (sbl_operand){.data = array->data, .dtype = array->dtype};
}

static void describe(const sbl_array *array, char *text, size_t capacity) {
  char columns[32] = "";
  if (array->shape.dimensions == 2) snprintf(columns, sizeof columns, "x%lu", array->shape.columns);
  snprintf(text, capacity, "%lu%s %s on %s", array->shape.rows, columns,
           sbl_dtype_names[array->dtype], sbl_device_names[array->device]);
}

static sbl_status check_alike(const sbl_array *a, const sbl_array *b, bool types_too) {
  const char *difference = NULL;
  if (types_too && a->dtype != b->dtype) difference = "types (astype converts)";
  if (a->device != b->device) difference = "devices (to copies)";
  if (a->shape.dimensions != b->shape.dimensions || a->shape.rows != b->shape.rows ||
      a->shape.columns != b->shape.columns)
    difference = "shapes";
  if (!difference) return SBL_OK;
  char left[96];
  char right[96];
  describe(a, left, sizeof left);
  describe(b, right, sizeof right);
  return sbl_fail(SBL_ARGUMENT, "the arrays have different %s: %s and %s", difference, left, right);
}

static sbl_status launch(const char *name, uint64_t threads, const void *arguments) {
  CUfunction kernel = NULL;
  SBL_TRY(sbl_cuda_find("arithmetic", name, NULL, &kernel));
  return sbl_cuda_launch(kernel, (uint32_t)sbl_divide_up(threads, GPU_BLOCK), GPU_BLOCK, arguments);
}

sbl_status sbl_array_combine(sbl_array *result, sbl_operator operation, const sbl_array *left,
                             const sbl_array *right, sbl_scalar constant) {
  const sbl_array *model = left ? left : right;
  if (left && right) SBL_TRY(check_alike(left, right, true));
  if (operation == SBL_DIVIDE && sbl_is_integer(model->dtype))
    return sbl_fail(SBL_ARGUMENT, "an %s array cannot be divided: convert it with astype(\"f64\")",
                    sbl_dtype_names[model->dtype]);
  SBL_TRY(sbl_array_zeros(result, model->shape, model->dtype, model->device));

  sbl_operand number = {.dtype = model->dtype, .constant = constant};
  sbl_combine_args args = {operation, left ? operand_of(left) : number,
                           right ? operand_of(right) : number, result->data,
                           sbl_array_count(model)};
  if (model->device == SBL_CUDA)
    return launch("array_combine", sbl_min(args.count, 16 * (uint64_t)GPU_THREADS), &args);

#pragma omp parallel for schedule(static) firstprivate(args) if (args.count > CPU_CHUNK)
  for (uint64_t first = 0; first < args.count; first += CPU_CHUNK) {
    uint64_t end = sbl_cancelled() ? first : sbl_min(first + CPU_CHUNK, args.count);
    for (uint64_t i = first; i < end; i++)
      sbl_combine_at(&args, i);
  }
  return sbl_cancel_status();
}

// The parts depend on the length alone, so a sum has the same bits for any number of threads.
static sbl_status fold_parts(sbl_fold_args args, sbl_device device, sbl_pool *scratch,
                             sbl_scalar *result) {
  args.parts =
      device == SBL_CUDA ? sbl_min(args.count, GPU_THREADS) : sbl_divide_up(args.count, CPU_CHUNK);
  SBL_TRY(SBL_NEW_ON(scratch, device, args.partials, args.parts));
  sbl_scalar *partials = args.partials;
  if (device == SBL_CUDA) {
    SBL_TRY(launch("array_fold", args.parts, &args));
    SBL_TRY(sbl_clone(scratch, SBL_CPU, args.partials, device, args.parts * sizeof *partials,
                      &partials));
  } else {
#pragma omp parallel for schedule(static) firstprivate(args) if (args.parts > 1)
    for (uint64_t part = 0; part < args.parts; part++)
      if (!sbl_cancelled())
        partials[part] =
            sbl_fold_range(&args, part * CPU_CHUNK, sbl_min((part + 1) * CPU_CHUNK, args.count), 1);
  }
  *result = partials[0];
  for (uint64_t part = 1; part < args.parts; part++)
    *result = sbl_fold_join(&args, *result, partials[part]);
  return sbl_cancel_status();
}

static sbl_status run_fold(const sbl_array *array, sbl_fold_args args, sbl_scalar *result) {
  args.input = operand_of(array);
  args.count = sbl_array_count(array);
  *result = (sbl_scalar){0};
  if (args.count == 0) return SBL_OK;
  sbl_pool scratch = {0};
  sbl_status status = fold_parts(args, array->device, &scratch, result);
  sbl_pool_free(&scratch);
  return status;
}

sbl_status sbl_array_fold(const sbl_array *array, sbl_fold fold, sbl_scalar *result) {
  if (fold != SBL_FOLD_SUM && sbl_array_count(array) == 0)
    return sbl_fail(SBL_ARGUMENT, "an empty array has no least or greatest element");
  return run_fold(array, (sbl_fold_args){.fold = fold}, result);
}

sbl_status sbl_array_norm(const sbl_array *array, double p, double *norm) {
  sbl_scalar largest;
  SBL_TRY(run_fold(array, (sbl_fold_args){.fold = SBL_FOLD_MAX_MAGNITUDE}, &largest));
  *norm = largest.real;
  if (isinf(p) || !isnormal(largest.real)) return SBL_OK;

  // Scaling keeps the powers in range. For the usual norms it is by a power of two, which is exact.
  double scale = p <= 2 ? ldexp(1, -ilogb(largest.real)) : 1 / largest.real;
  sbl_scalar sum;
  SBL_TRY(run_fold(array, (sbl_fold_args){.fold = SBL_FOLD_POWER_SUM, .scale = scale, .power = p},
                   &sum));
  *norm = (p == 2 ? sqrt(sum.real) : pow(sum.real, 1 / p)) / scale;
  return SBL_OK;
}

sbl_status sbl_array_allclose(const sbl_array *a, const sbl_array *b, double relative,
                              double absolute, bool *close) {
  SBL_TRY(check_alike(a, b, false));
  sbl_fold_args args = {.fold = SBL_FOLD_MISMATCHES,
                        .other = operand_of(b),
                        .relative_tolerance = relative,
                        .absolute_tolerance = absolute};
  sbl_scalar mismatches;
  SBL_TRY(run_fold(a, args, &mismatches));
  *close = mismatches.real == 0;
  return SBL_OK;
}
