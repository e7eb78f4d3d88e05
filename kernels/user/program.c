#include "user/program.h"

#include "core/cancel.h"
#include "core/integers.h"
#include "core/library.h"
#include "core/threads.h"
#include "cuda/launch.h"
#include "measure/stopwatch.h"

#include <fenv.h>
#include <omp.h>

enum { DEFAULT_BLOCK = 256, WANTED_CHUNKS = 256, LONGEST_CHUNK = 1 << 16, PLAIN_SHARED = 48 << 10 };

// A library built with -ffast-math changes the floating-point mode as it loads.
sbl_status sbl_program_open_library(const char *path, sbl_program *program) {
  *program = (sbl_program){.device = SBL_CPU};
  fenv_t mode;
  fegetenv(&mode);
  sbl_status status = sbl_library_open(path, &(sbl_symbol){"sbl_entry", &program->entry, false}, 1);
  fesetenv(&mode);
  return status == SBL_OK ? SBL_OK
                          : sbl_fail(SBL_COMPILE, "the kernel cannot be loaded: %s", sbl_message());
}

sbl_status sbl_program_load_image(const void *image, sbl_program *program) {
  CUmodule module = NULL;
  CUfunction entry = NULL;
  SBL_TRY(SBL_DRIVER(cuModuleLoadData, &module, image));
  SBL_TRY(SBL_DRIVER(cuModuleGetFunction, &entry, module, "sbl_entry"));
  *program = (sbl_program){SBL_CUDA, entry};
  SBL_TRY(SBL_DRIVER(cuFuncGetAttribute, &program->registers, CU_FUNC_ATTRIBUTE_NUM_REGS, entry));
  SBL_TRY(SBL_DRIVER(cuFuncGetAttribute, &program->local_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
                     entry));
  SBL_TRY(SBL_DRIVER(cuFuncGetAttribute, &program->static_shared_bytes,
                     CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, entry));
  return SBL_DRIVER(cuFuncGetAttribute, &program->most_threads,
                    CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, entry);
}

typedef void cpu_entry(const sbl_user_args *args, int64_t chunk, int64_t first, int64_t end);

typedef struct {
  _Alignas(64) _Atomic uint64_t taken;
} share_progress;

typedef struct {
  cpu_entry *entry;
  const sbl_user_args *args;
  uint64_t chunk;
  share_progress *shares;
} cpu_launch;

static sbl_status run_whole(void *context) {
  const cpu_launch *launch = context;
  launch->entry(launch->args, 0, 0, 1);
  return SBL_OK;
}

// A thread begins with the stretch whose memory it touched first, and then helps the others.
static sbl_status run_chunks(void *context) {
  const cpu_launch *launch = context;
  const sbl_user_args *args = launch->args;
  uint64_t chunk = launch->chunk;
  share_progress *shares = launch->shares;
  uint64_t over = (uint64_t)args->over;
  uint64_t chunks = sbl_divide_up(over, chunk);
  uint64_t threads = (uint64_t)args->threads;
#pragma omp parallel
  for (uint64_t turn = 0; turn < threads; turn++) {
    uint64_t share = (omp_get_thread_num() + turn) % threads;
    uint64_t first = sbl_share_start(chunks, share, threads);
    uint64_t count = sbl_share_start(chunks, share + 1, threads) - first;
    while (shares[share].taken < count && !sbl_cancelled()) {
      uint64_t number = first + shares[share].taken++;
      if (number < first + count)
        launch->entry(args, (int64_t)number, (int64_t)(number * chunk),
                      (int64_t)sbl_min(over, (number + 1) * chunk));
    }
  }
  return SBL_OK;
}

// The default chunks do not depend on the threads, and so neither do the sums.
static sbl_status run_on_cpu(sbl_pool *pool, cpu_entry *entry, sbl_user_launch launch,
                             sbl_user_call *call, uint64_t *rows) {
  sbl_user_args *args = &call->args;
  uint64_t chunk = launch.chunk ? launch.chunk
                                : sbl_clamp((uint64_t)args->over / WANTED_CHUNKS, 1, LONGEST_CHUNK);
  share_progress *shares = NULL;
  args->threads = sbl_threads();
  *rows = sbl_divide_up((uint64_t)args->over, chunk);
  SBL_TRY(sbl_allocate(pool, SBL_CPU, *rows, call->sum_count * sizeof *args->sums, &args->sums));
  SBL_TRY(SBL_NEW(pool, shares, (size_t)args->threads));
  if (!launch.is_each) entry(args, 0, 0, 0);
  return sbl_time(SBL_CPU, launch.is_each ? run_chunks : run_whole,
                  &(cpu_launch){entry, args, chunk, shares}, &call->seconds, &call->counts);
}

// A shape that this kernel cannot have on this card is a finding of a sweep, and no mistake.
static sbl_status settle_shape(const sbl_program *program, uint64_t over, sbl_user_launch *launch) {
  const sbl_gpu *gpu = sbl_cuda_gpu();
  if (!launch->block[0]) launch->block[0] = (uint32_t)sbl_min(DEFAULT_BLOCK, program->most_threads);
  uint64_t threads = (uint64_t)launch->block[0] * launch->block[1] * launch->block[2];
  uint64_t shared = (uint64_t)launch->shared_bytes + program->static_shared_bytes;
  if (threads > (uint64_t)program->most_threads)
    return sbl_fail(
        SBL_UNSUPPORTED,
        "a block of this kernel, with its %d registers, has at most %d threads, not %lu",
        program->registers, program->most_threads, threads);
  if (shared > (uint64_t)gpu->most_shared_bytes)
    return sbl_fail(SBL_UNSUPPORTED,
                    "a block on the %s has at most %d bytes of shared memory, not %lu", gpu->name,
                    gpu->most_shared_bytes, shared);
  if (shared > PLAIN_SHARED)
    SBL_TRY(SBL_DRIVER(cuFuncSetAttribute, program->entry,
                       CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)launch->shared_bytes));
  if (launch->grid[0]) return SBL_OK;
  uint64_t blocks = sbl_divide_up(over, threads);
  uint32_t most = SBL_MAX_GRID;
  if (launch->is_each) SBL_TRY(sbl_cuda_resident_blocks(program->entry, (uint32_t)threads, &most));
  if (!launch->is_each && blocks > most)
    return sbl_fail(SBL_UNSUPPORTED, "%lu threads need more than 2^31 - 1 blocks of %lu", over,
                    threads);
  launch->grid[0] = (uint32_t)sbl_min(blocks, most);
  return SBL_OK;
}

typedef struct {
  CUfunction kernel;
  const sbl_user_launch *shape;
  sbl_user_args *args;
} gpu_launch;

static sbl_status queue_launch(void *context) {
  const gpu_launch *launch = context;
  const uint32_t *grid = launch->shape->grid;
  const uint32_t *block = launch->shape->block;
  if (!grid[0]) return SBL_OK;
  return SBL_DRIVER(cuLaunchKernel, launch->kernel, grid[0], grid[1], grid[2], block[0], block[1],
                    block[2], launch->shape->shared_bytes, NULL, (void *[]){launch->args}, NULL);
}

static sbl_status run_on_gpu(sbl_pool *pool, const sbl_program *program, sbl_user_launch launch,
                             sbl_user_call *call, uint64_t *rows) {
  sbl_user_args *args = &call->args;
  SBL_TRY(settle_shape(program, (uint64_t)args->over, &launch));
  *rows = launch.grid[0];
  if (call->sum_count)
    SBL_TRY(sbl_allocate_zeroed(pool, SBL_CUDA, *rows * call->sum_count, sizeof *args->sums,
                                &args->sums));
  gpu_launch queued = {program->entry, &launch, args};
  SBL_TRY(launch.is_queued
              ? queue_launch(&queued)
              : sbl_time(SBL_CUDA, queue_launch, &queued, &call->seconds, &call->counts));
  return sbl_clone(pool, SBL_CPU, args->sums, SBL_CUDA,
                   *rows * call->sum_count * sizeof *args->sums, &args->sums);
}

sbl_status sbl_program_run(sbl_pool *pool, const sbl_program *program, sbl_user_launch launch,
                           sbl_user_call *call) {
  uint64_t rows = 0;
  SBL_TRY(program->device == SBL_CPU
              ? run_on_cpu(pool, (cpu_entry *)program->entry, launch, call, &rows)
              : run_on_gpu(pool, program, launch, call, &rows));
  for (int k = 0; k < call->sum_count; k++)
    for (uint64_t row = 0; row < rows; row++) {
      sbl_argument part = call->args.sums[row * call->sum_count + k];
      if (call->is_integer[k])
        call->sums[k].integer = (int64_t)((uint64_t)call->sums[k].integer + (uint64_t)part.integer);
      else
        call->sums[k].real += part.real;
    }
  return sbl_cancel_status();
}
