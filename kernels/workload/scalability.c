#include "core/integers.h"
#include "workload/scalability_steps.h"
#include "workload/workload.h"

SBL_SCALABILITY_PASSES

enum { OBJECTS_PER_CHUNK = 1 << 14 };

const sbl_class_type sbl_scalability_class = {"Object", false,
                                              .fields = {{"mark", 8}, {"payload", 56}}};

static sbl_status run_passes(sbl_heap_runner *run, const sbl_scalability_options *options,
                             double *alloc_seconds, double *free_seconds) {
  uint64_t threads = options->threads;
  uint64_t per_thread = options->per_thread;
  // A warp's references lie side by side, and so do a CPU thread's.
  bool on_gpu = run->device == SBL_CUDA;
  sbl_scalability_args args = {.per_thread = per_thread,
                               .thread_stride = on_gpu ? 1 : per_thread,
                               .object_stride = on_gpu ? threads : 1};
  SBL_TRY(sbl_allocate_zeroed(&run->pool, run->device, threads * per_thread + SBL_LOOK_AHEAD,
                              sizeof(sbl_ref), &args.objects));
  SBL_TRY(sbl_allocate_zeroed(&run->pool, run->device, 1, sizeof(sbl_u64), &args.spoilt));
  uint64_t chunk = sbl_clamp(OBJECTS_PER_CHUNK / per_thread, 1, sbl_divide_up(threads, 256));

  run->account = alloc_seconds;
  sbl_status allocated = sbl_for_each(run, &scalability_allocate_pass, &args.pass, threads, chunk);
  run->account = NULL;
  for (; options->verify && allocated == SBL_OK && args.is_checking < 2; args.is_checking++)
    allocated = sbl_for_each(run, &scalability_payload_pass, &args.pass, threads, chunk);
  run->account = free_seconds;
  run->is_clean_up = true;
  SBL_TRY(sbl_for_each(run, &scalability_free_pass, &args.pass, threads, chunk));
  SBL_TRY(allocated);
  SBL_TRY(sbl_runner_wait(run));

  sbl_u64 spoilt = 0;
  SBL_TRY(sbl_copy(&spoilt, SBL_CPU, args.spoilt, run->device, sizeof spoilt));
  return spoilt ? sbl_fail(SBL_VERIFY, "the allocator gave the same bytes to two objects") : SBL_OK;
}

sbl_status sbl_scalability(sbl_heap *heap, const sbl_scalability_options *options,
                           double *alloc_seconds, double *free_seconds) {
  sbl_heap_runner run;
  sbl_status status = sbl_runner_start(&run, heap, &sbl_scalability_class, 1);
  if (status == SBL_OK) status = run_passes(&run, options, alloc_seconds, free_seconds);
  return sbl_runner_finish(&run, status);
}
