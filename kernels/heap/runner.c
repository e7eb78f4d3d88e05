#include "heap/runner.h"

#include "core/cancel.h"
#include "core/integers.h"
#include "core/size.h"
#include "core/threads.h"
#include "cuda/launch.h"
#include "parallel/scan.h"

#include <omp.h>

SBL_UPKEEP_PASSES

enum { UPKEEP_CHUNK = 32, DELETE_CHUNK = 16, COLUMN_CHUNK = 256 };

static void run_on_cpu(const sbl_pass_code *code, const sbl_pass *pass, uint64_t chunk) {
  sbl_heap_team team = {0};
  uint64_t count = pass->is_do_all ? *pass->heap.listed_words : pass->count;
  _Atomic uint64_t next = 0; // an OpenMP loop could not be left early, and a count may be huge
#pragma omp parallel
  {
    unsigned thread = (unsigned)omp_get_thread_num();
    sbl_heap_user user = {
        .heap = &pass->heap, .team = &team, .asker = {sbl_mix(thread + 1), thread}};
    for (uint64_t first; (first = (next += chunk) - chunk) < count;) {
      if (user.is_holder && sbl_load(&team.is_scarce)) sbl_heap_hand_back(&user);
      if (sbl_pass_is_over(pass) || (!pass->is_clean_up && sbl_cancelled())) break;
      code->run_chunk(&user, pass, first, sbl_min(first + chunk, count));
    }
    sbl_heap_hand_back(&user);
  }
}

static sbl_status plan_launch(const sbl_pass_code *code, const sbl_pass *pass, CUfunction *kernel,
                              uint32_t *grid) {
  bool is_system = pass->heap.allocator == SBL_SYSTEM;
  *kernel = code->kernel;
  if (!*kernel)
    SBL_TRY(sbl_cuda_find(is_system ? "heap_system" : "heap_own", code->name,
                          is_system ? "system" : "own", kernel));
  SBL_TRY(sbl_cuda_resident_blocks(*kernel, SBL_PASS_BLOCK, grid));
  uint64_t most_items = pass->is_do_all ? pass->heap.words * 64 : pass->count;
  // A warp that makes two rounds of a script's objects fills its block of 64.
  if (code->kernel && !pass->is_do_all) most_items = sbl_divide_up(most_items, 2);
  *grid = (uint32_t)sbl_min(
      *grid, sbl_divide_up(most_items * (1 + code->helpers_an_item), SBL_PASS_BLOCK));
  return SBL_OK;
}

// Finding a kernel may load its code, so that comes before the first lap.
static sbl_status run_pass(sbl_heap_runner *run, const sbl_pass_code *code, sbl_pass *pass,
                           uint64_t chunk, double *account) {
  CUfunction kernel = NULL;
  uint32_t grid = 0;
  pass->heap = run->view;
  pass->is_clean_up = run->is_clean_up;
  if (run->device == SBL_CUDA) SBL_TRY(plan_launch(code, pass, &kernel, &grid));
  if (account) SBL_TRY(sbl_stopwatch_lap(&run->watch, NULL));
  if (run->device == SBL_CUDA)
    SBL_TRY(sbl_cuda_launch(kernel, grid, SBL_PASS_BLOCK, pass));
  else
    run_on_cpu(code, pass, chunk);
  if (account) SBL_TRY(sbl_stopwatch_lap(&run->watch, account));
  return run->is_clean_up ? SBL_OK : sbl_cancel_status();
}

sbl_status sbl_for_each(sbl_heap_runner *run, const sbl_pass_code *code, sbl_pass *pass,
                        uint64_t count, uint64_t chunk) {
  *pass = (sbl_pass){.count = count};
  return run_pass(run, code, pass, chunk, run->account);
}

sbl_status sbl_do_listed(sbl_heap_runner *run, const sbl_pass_code *code, sbl_pass *pass,
                         unsigned class_id, uint64_t chunk) {
  *pass = (sbl_pass){.class_id = class_id, .is_do_all = true};
  return run_pass(run, code, pass, chunk, run->account);
}

static sbl_upkeep_args over_words(const sbl_heap_runner *run, unsigned class_id,
                                  sbl_census *census) {
  return (sbl_upkeep_args){
      {.count = sbl_divide_up(run->view.words, SBL_UPKEEP_WORDS), .class_id = class_id}, census};
}

sbl_status sbl_list_class(sbl_heap_runner *run, unsigned class_id) {
  sbl_upkeep_args args = over_words(run, class_id, NULL);
  SBL_TRY(sbl_zero(run->view.listed_words, run->device, sizeof(sbl_u64)));
  return run_pass(run, &heap_list_pass, &args.pass, UPKEEP_CHUNK,
                  run->account ? &run->enumerate_seconds : NULL);
}

sbl_status sbl_count_class(sbl_heap_runner *run, unsigned class_id, sbl_census *census) {
  sbl_upkeep_args args = over_words(run, class_id, census);
  return run_pass(run, &heap_count_pass, &args.pass, UPKEEP_CHUNK, NULL);
}

sbl_status sbl_runner_wait(sbl_heap_runner *run) {
  sbl_heap_flags flags;
  SBL_TRY(sbl_stopwatch_settle(&run->watch));
  SBL_TRY(sbl_copy(&flags, SBL_CPU, run->view.flags, run->device, sizeof flags));
  static const char *const faults[] = {
      [SBL_NULL_FOLLOWED] = "followed a null reference to class",
      [SBL_DEAD_FOLLOWED] = "followed a dangling reference to a destroyed",
      [SBL_DESTROYED_TWICE] = "destroyed, for the second time, an object of class",
      [SBL_WRONG_CLASS] = "took an object of another class for one of class"};
  if (flags.fault)
    return sbl_fail(SBL_VERIFY, "a method %s %s", faults[flags.fault / SBL_MAX_CLASSES],
                    run->heap->classes[flags.fault % SBL_MAX_CLASSES].name);
  if (!flags.ran_out) return sbl_cancel_status();
  return sbl_fail(SBL_OOM, "out of memory: the workload does not fit in this %s heap of %s",
                  sbl_allocator_names[run->view.allocator], sbl_size_text(run->view.bytes).text);
}

static sbl_heap_runner runner_for(sbl_heap *heap, sbl_device device) {
  return (sbl_heap_runner){.heap = heap, .device = device, .watch = {.device = device}};
}

sbl_heap_runner sbl_runner_on(sbl_heap *heap) {
  sbl_heap_runner run = runner_for(heap, heap->device);
  run.view = heap->view;
  return run;
}

sbl_status sbl_runner_start(sbl_heap_runner *run, sbl_heap *heap, const sbl_class_type *classes,
                            unsigned count) {
  *run = runner_for(heap, heap->device);
  SBL_TRY(sbl_heap_format(heap, classes, count));
  run->view = heap->view;
  sbl_wake_threads();
  return SBL_OK;
}

sbl_status sbl_runner_start_without_heap(sbl_heap_runner *run, sbl_device device) {
  *run = runner_for(NULL, device);
  sbl_wake_threads();
  return sbl_allocate_zeroed(&run->pool, device, 1, sizeof *run->view.flags, &run->view.flags);
}

static sbl_status delete_listed(sbl_heap_runner *run) {
  sbl_upkeep_args args = {0};
  run->account = NULL;
  run->is_clean_up = true;
  for (unsigned class_id = 0; class_id < run->view.class_count; class_id++) {
    if (!run->view.classes[class_id].is_listed) continue;
    SBL_TRY(sbl_list_class(run, class_id));
    SBL_TRY(sbl_do_listed(run, &heap_delete_pass, &args.pass, class_id, DELETE_CHUNK));
  }
  return sbl_synchronize();
}

sbl_status sbl_runner_finish(sbl_heap_runner *run, sbl_status status) {
  if (run->heap) run->heap->counts = run->watch.counts;
  sbl_status cleaned = delete_listed(run);
  sbl_pool_free(&run->pool);
  return cleaned == SBL_OK ? status : cleaned;
}

static sbl_status take_census(sbl_heap_runner *run, sbl_census *by_class) {
  sbl_census *counted = NULL;
  unsigned classes = run->view.class_count;
  SBL_TRY(sbl_allocate_zeroed(&run->pool, run->device, classes, sizeof *counted, &counted));
  for (unsigned class_id = 0; class_id < classes; class_id++)
    SBL_TRY(sbl_count_class(run, class_id, counted + class_id));
  return sbl_copy(by_class, SBL_CPU, counted, run->device, classes * sizeof *counted);
}

sbl_status sbl_heap_census(sbl_heap *heap, sbl_census *by_class) {
  sbl_heap_runner run = sbl_runner_on(heap);
  run.is_clean_up = true;
  sbl_status status = take_census(&run, by_class);
  sbl_pool_free(&run.pool);
  return status;
}

static sbl_status place_objects(sbl_heap_runner *run, sbl_column_args *args, uint64_t *objects) {
  size_t words = run->view.words;
  uint64_t *starts = NULL;
  SBL_TRY(sbl_allocate_zeroed(&run->pool, run->device, words + 1, 8, &args->starts));
  SBL_TRY(run_pass(run, &heap_column_pass, &args->pass, COLUMN_CHUNK, NULL));
  SBL_TRY(sbl_clone(&run->pool, SBL_CPU, args->starts, run->device, 8 * (words + 1), &starts));
  sbl_prefix_sum(starts, words + 1);
  *objects = starts[words];
  return sbl_copy(args->starts, run->device, starts, SBL_CPU, 8 * words);
}

sbl_status sbl_heap_column(sbl_pool *pool, sbl_heap *heap, unsigned class_id, int field,
                           uint32_t row_bytes, void **values, uint64_t *objects) {
  sbl_heap_runner run = sbl_runner_on(heap);
  run.is_clean_up = true;
  uint32_t bytes = field < 0 ? sizeof(sbl_ref) : heap->classes[class_id].fields[field].bytes;
  sbl_column_args args = {
      {.count = run.view.words, .class_id = class_id}, field, bytes, row_bytes > bytes};
  sbl_status status = place_objects(&run, &args, objects);
  if (status == SBL_OK) status = sbl_allocate(pool, run.device, *objects, row_bytes, &args.values);
  if (status == SBL_OK && *objects)
    status = run_pass(&run, &heap_column_pass, &args.pass, COLUMN_CHUNK, NULL);
  if (status == SBL_OK) status = sbl_synchronize();
  *values = args.values;
  sbl_pool_free(&run.pool);
  return status;
}
