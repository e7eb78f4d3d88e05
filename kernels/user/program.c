#include "user/program.h"

#include "core/cancel.h"
#include "core/clock.h"
#include "core/integers.h"
#include "core/library.h"
#include "core/threads.h"
#include "cuda/launch.h"
#include "measure/stopwatch.h"

#include <fenv.h>
#include <omp.h>
#include <string.h>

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

static sbl_argument identity_of(sbl_user_reduction reduction) {
  if (reduction.join == SBL_ADD) return (sbl_argument){0};
  if (reduction.is_integer)
    return (sbl_argument){.integer = reduction.join == SBL_MINIMUM ? INT64_MAX : INT64_MIN};
  return (sbl_argument){reduction.join == SBL_MINIMUM ? INFINITY : -INFINITY};
}

sbl_status sbl_begin_reductions(sbl_pool *pool, sbl_device device, uint64_t rows,
                                sbl_user_call *call) {
  sbl_argument *first = NULL;
  if (!call->sum_count) return SBL_OK;
  SBL_TRY(sbl_allocate_unwritten(pool, SBL_CPU, rows, call->sum_count * sizeof *first, &first));
  for (int k = 0; k < call->sum_count; k++) {
    call->sums[k] = identity_of(call->reductions[k]);
    for (uint64_t row = 0; row < rows; row++)
      first[row * call->sum_count + k] = call->sums[k];
  }
  call->args.sums = call->host_sums = first;
  return device == SBL_CPU ? SBL_OK
                           : sbl_clone(pool, device, first, SBL_CPU,
                                       rows * call->sum_count * sizeof *first, &call->args.sums);
}

sbl_status sbl_end_reductions(sbl_device device, uint64_t rows, sbl_user_call *call) {
  sbl_argument *parts = call->host_sums;
  if (device != SBL_CPU)
    SBL_TRY(
        sbl_copy(parts, SBL_CPU, call->args.sums, device, rows * call->sum_count * sizeof *parts));
  for (int k = 0; k < call->sum_count; k++) {
    const sbl_user_reduction how = call->reductions[k];
    sbl_argument total = call->sums[k];
    for (uint64_t row = 0; row < rows; row++) {
      sbl_argument part = parts[row * call->sum_count + k];
      if (!how.is_integer)
        total.real = sbl_operate(how.join, total.real, part.real, 0);
      else if (how.join == SBL_ADD)
        total.integer = (int64_t)((uint64_t)total.integer + (uint64_t)part.integer);
      else if ((part.integer < total.integer) == (how.join == SBL_MINIMUM))
        total = part;
    }
    call->sums[k] = total;
  }
  return sbl_cancel_status();
}

typedef void cpu_entry(const sbl_user_args *args, int64_t chunk, int64_t first, int64_t end);

typedef struct {
  _Alignas(64) _Atomic uint64_t taken;
} share_progress;

typedef struct {
  cpu_entry *entry;
  const sbl_user_args *args;
  uint64_t chunk, chunks;
  uint64_t done; // the chunks that the calling thread has taken alone
  bool starts_alone;
  double work_seconds; // of the thread that had the most
  share_progress *shares;
} cpu_launch;

static sbl_status run_whole(void *context) {
  const cpu_launch *launch = context;
  launch->entry(launch->args, 0, 0, 1);
  return SBL_OK;
}

static void run_chunk(const cpu_launch *launch, uint64_t number) {
  launch->entry(launch->args, (int64_t)number, (int64_t)(number * launch->chunk),
                (int64_t)sbl_min((uint64_t)launch->args->over, (number + 1) * launch->chunk));
}

// A thread begins with the stretch whose memory it touched first, and then helps the others.
static void run_on_team(cpu_launch *launch) {
  share_progress *shares = launch->shares;
  const uint64_t chunks = launch->chunks - launch->done;
  const uint64_t threads = (uint64_t)launch->args->threads;
  double most = 0;
#pragma omp parallel reduction(max : most)
  {
    double start = sbl_now();
    for (uint64_t turn = 0; turn < threads; turn++) {
      uint64_t share = (omp_get_thread_num() + turn) % threads;
      uint64_t first = launch->done + sbl_share_start(chunks, share, threads);
      uint64_t count = launch->done + sbl_share_start(chunks, share + 1, threads) - first;
      while (shares[share].taken < count && !sbl_cancelled()) {
        uint64_t number = first + shares[share].taken++;
        if (number < first + count) run_chunk(launch, number);
      }
    }
    most = sbl_now() - start;
  }
  launch->work_seconds += most;
}

static const double LONGEST_ALONE = 1e-5; // seconds, which is a few times what calling a team takes

// A call that is expected to be short starts on one thread, and gets the team if it proves long.
static sbl_status run_chunks(void *context) {
  cpu_launch *launch = context;
  double start = launch->starts_alone ? sbl_now() : 0;
  while (launch->starts_alone && launch->done < launch->chunks &&
         launch->work_seconds < 2 * LONGEST_ALONE) {
    for (uint64_t end = sbl_min(8 * launch->done + 8, launch->chunks);
         launch->done < end && !sbl_cancelled();)
      run_chunk(launch, launch->done++);
    SBL_TRY(sbl_cancel_status());
    launch->work_seconds = sbl_now() - start;
  }
  if (launch->done < launch->chunks) run_on_team(launch);
  return SBL_OK;
}

// The default chunks do not depend on the threads, and so neither do the sums.
static sbl_status run_on_cpu(sbl_pool *pool, sbl_program *program, sbl_user_launch launch,
                             sbl_user_call *call) {
  sbl_user_args *args = &call->args;
  const uint64_t over = (uint64_t)args->over;
  cpu_launch run = {(cpu_entry *)program->entry, args,
                    launch.chunk ? launch.chunk
                                 : sbl_clamp(over / WANTED_CHUNKS, 1, LONGEST_CHUNK)};
  args->threads = sbl_threads();
  if (!launch.is_each) {
    run.entry(args, 0, 0, 0);
    return sbl_time(SBL_CPU, run_whole, &run, &call->seconds, &call->counts);
  }
  share_progress shares[args->threads];
  memset(shares, 0, sizeof shares);
  run.shares = shares;
  run.starts_alone =
      program->item_seconds > 0 && program->item_seconds * (double)over < LONGEST_ALONE;
  if (run.starts_alone && !call->sum_count && !launch.chunk)
    run.chunk = sbl_max(run.chunk, sbl_min(over / 64, 256));
  run.chunks = sbl_divide_up(over, run.chunk);
  SBL_TRY(sbl_begin_reductions(pool, SBL_CPU, run.chunks, call));
  SBL_TRY(run.starts_alone ? sbl_time_as_it_is(SBL_CPU, run_chunks, &run, &call->seconds, NULL)
                           : sbl_time(SBL_CPU, run_chunks, &run, &call->seconds, NULL));
  if (over) program->item_seconds = run.work_seconds / (double)over;
  return sbl_end_reductions(SBL_CPU, run.chunks, call);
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
                             sbl_user_call *call) {
  sbl_user_args *args = &call->args;
  SBL_TRY(settle_shape(program, (uint64_t)args->over, &launch));
  SBL_TRY(sbl_begin_reductions(pool, SBL_CUDA, launch.grid[0], call));
  gpu_launch queued = {program->entry, &launch, args};
  SBL_TRY(launch.is_queued
              ? queue_launch(&queued)
              : sbl_time(SBL_CUDA, queue_launch, &queued, &call->seconds, &call->counts));
  return sbl_end_reductions(SBL_CUDA, launch.grid[0], call);
}

sbl_status sbl_program_run(sbl_pool *pool, sbl_program *program, sbl_user_launch launch,
                           sbl_user_call *call) {
  SBL_TRY(program->device == SBL_CPU ? run_on_cpu(pool, program, launch, call)
                                     : run_on_gpu(pool, program, launch, call));
  return sbl_cancel_status();
}
