// The most that the memory gives to plain streams. Each kind is tried in two ways, and the better
// counts. Bytes are counted as STREAM counts them: each array once.
#include "array/fold.h"
#include "core/cancel.h"
#include "core/integers.h"
#include "core/threads.h"
#include "cuda/launch.h"
#include "measure/stopwatch.h"
#include "spatter/spatter.h"
#include "spatter/spatter_loops.h"

enum { GRAIN = 32, GPU_WAVES = 8 };

typedef struct {
  const sbl_ceiling_args *args;
  bool other_way;
} attempt;

// The other way to copy is the driver's, and otherwise it is a larger grid.
static sbl_status queue_on_gpu(void *context) {
  const sbl_ceiling_args *args = ((const attempt *)context)->args;
  bool other_way = ((const attempt *)context)->other_way;
  size_t bytes = 8 * args->length;
  if (args->kind == SBL_UPLOAD)
    return SBL_DRIVER(cuMemcpyHtoDAsync, (uintptr_t)args->a, args->b, bytes, NULL);
  if (args->kind == SBL_COPY && other_way)
    return sbl_copy(args->a, SBL_CUDA, args->b, SBL_CUDA, bytes);
  CUfunction kernel = NULL;
  uint32_t grid = 0;
  SBL_TRY(sbl_cuda_find("spatter", "spatter_ceiling", NULL, &kernel));
  SBL_TRY(sbl_cuda_resident_blocks(kernel, SBL_CEILING_BLOCK, &grid));
  grid = (uint32_t)sbl_min(grid * (other_way ? GPU_WAVES : 1),
                           sbl_divide_up(args->length, 8 * (uint64_t)SBL_CEILING_BLOCK));
  return sbl_cuda_launch(kernel, grid, SBL_CEILING_BLOCK, args);
}

static sbl_status run_on_cpu(void *context) {
  const attempt *run = context;
  uint64_t grains = run->args->length / GRAIN;
  int threads = sbl_threads();
  double sum = 0;
#pragma omp parallel for schedule(static) reduction(+ : sum)
  for (int share = 0; share < threads; share++)
    sum += sbl_spatter_loops_here()->ceiling(run->args, run->other_way,
                                             GRAIN * sbl_share_start(grains, share, threads),
                                             GRAIN * sbl_share_start(grains, share + 1, threads));
  *run->args->sum = sum;
  return SBL_OK;
}

static sbl_status time_run(sbl_device device, const sbl_ceiling_args *args, bool other_way,
                           double *seconds) {
  SBL_TRY(sbl_zero(args->sum, device, sizeof *args->sum));
  SBL_TRY(sbl_time(device, device == SBL_CPU ? run_on_cpu : queue_on_gpu,
                   &(attempt){args, other_way}, seconds, NULL));
  return sbl_cancel_status();
}

static sbl_status fill(sbl_device device, double *array, uint64_t length, double value) {
  return spatter_ramp(device, (sbl_ramp_args){sbl_each(device, length), array, value, 0, length});
}

// The arrays start as a = 1, b = 2 and c = 1.
static sbl_status time_and_check(sbl_device device, const sbl_ceiling_args *args, bool other_way,
                                 uint64_t runs, double *best) {
  static const double expected[] = {
      [SBL_READ] = 1, [SBL_WRITE] = 3, [SBL_COPY] = 2, [SBL_TRIAD] = 5, [SBL_UPLOAD] = 2};
  SBL_TRY(fill(device, args->a, args->length, 1));
  for (uint64_t run = 0; run <= runs; run++) {
    double seconds = 0;
    SBL_TRY(time_run(device, args, other_way, &seconds));
    if (run > 0) *best = fmin(*best, seconds);
  }
  bool reads = args->kind == SBL_READ;
  sbl_storage made = sbl_dense_view(sbl_vector_shape(reads ? 1 : args->length), SBL_F64, device,
                                    reads ? args->sum : args->a);
  sbl_scalar sum = {0};
  SBL_TRY(sbl_array_fold(&made, SBL_FOLD_SUM, &sum));
  if (sum.real == expected[args->kind] * (double)args->length) return SBL_OK;
  return sbl_fail(SBL_VERIFY, "the ceiling's kernel missed some of its %lu elements", args->length);
}

sbl_status sbl_measure_ceiling(sbl_pool *pool, sbl_device device, sbl_ceiling_kind kind,
                               size_t bytes, uint64_t runs, double *seconds, size_t *moved) {
  bool uploads = kind == SBL_UPLOAD;
  if (uploads && device == SBL_CPU) return sbl_fail(SBL_UNSUPPORTED, "upload is the link to a GPU");
  sbl_ceiling_args args = {.kind = kind, .length = sbl_max(bytes / 8 / GRAIN, 1) * GRAIN};
  int arrays = kind == SBL_TRIAD ? 3 : kind == SBL_COPY ? 2 : 1;
  double **pointers[] = {&args.a, &args.b, &args.c};
  for (int i = 0; i < arrays + uploads; i++) {
    sbl_device home = uploads && i == 1 ? SBL_CPU : device;
    SBL_TRY(SBL_NEW_ON(pool, home, *pointers[i], args.length));
    SBL_TRY(fill(home, *pointers[i], args.length, i == 1 ? 2 : 1));
  }
  SBL_TRY(SBL_NEW_ON(pool, device, args.sum, 1));
  *moved = 8 * args.length * arrays;
  *seconds = INFINITY;
  if (uploads) SBL_TRY(SBL_DRIVER(cuMemHostRegister, args.b, 8 * args.length, 0));
  sbl_status status = time_and_check(device, &args, false, runs, seconds);
  if (uploads) sbl_driver.cuMemHostUnregister(args.b);
  return status == SBL_OK && !uploads ? time_and_check(device, &args, true, runs, seconds) : status;
}
