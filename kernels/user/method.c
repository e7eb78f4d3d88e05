// A script's method, as a pass over a heap.
#include "core/clock.h"
#include "core/threads.h"
#include "heap/runner.h"
#include "user/method_arguments.h"
#include "user/program.h"

enum { NEW_CHUNK = 256, LIGHT_WORDS = 16 };

static void use_list(sbl_heap_runner *run, const sbl_class_list *list) {
  run->view.listed_words = list->count;
  run->view.listed = list->words;
  run->view.listed_masks = list->masks;
}

// The heap has room for the first list, and the others lie outside it.
static sbl_status list_class(sbl_heap_runner *run, unsigned class_id, bool is_first,
                             sbl_class_list *list) {
  const sbl_heap_view *view = &run->heap->view;
  *list = (sbl_class_list){view->listed_words, view->listed, view->listed_masks};
  if (!is_first) {
    SBL_TRY(sbl_allocate_unwritten(&run->pool, run->device, 2 * view->words + 1, 8, &list->count));
    list->masks = list->count + 1;
    list->words = (sbl_u32 *)(list->masks + view->words);
  }
  use_list(run, list);
  return sbl_list_class(run, class_id);
}

static sbl_status find_runs(sbl_heap_runner *run, unsigned class_id, sbl_class_list *list) {
  double start = sbl_now();
  uint64_t count = 0;
  for (sbl_run_cursor cursor = {0}; sbl_next_run(&run->view, class_id, list, &cursor);)
    count++;
  SBL_TRY(SBL_NEW(&run->pool, list->runs, count + 1));
  sbl_object_run *found = list->runs;
  for (sbl_run_cursor cursor = {0}; sbl_next_run(&run->view, class_id, list, &cursor);)
    *found++ = (sbl_object_run){cursor.first, cursor.count};
  run->enumerate_seconds += sbl_now() - start;
  return SBL_OK;
}

static sbl_status run_method(sbl_heap_runner *run, const sbl_pass_code *code,
                             sbl_method_launch launch, sbl_user_call *call) {
  const sbl_heap_view *view = &run->view;
  SBL_TRY(sbl_begin_reductions(&run->pool, run->device, 1, call));
  sbl_method_args args = {.user = call->args};
  SBL_TRY(sbl_zero(&view->flags->ran_out, run->device, 2 * sizeof(sbl_u64))); // and `fault`
  sbl_wake_threads();
  run->account = &call->seconds;
  // All are listed first, so that a do-all over a base class meets no newborn of a later subclass.
  unsigned visited = launch.is_do_all ? launch.visited_classes : 0;
  unsigned listed = visited | launch.looped_classes;
  for (unsigned c = 0; c < view->class_count; c++) {
    if (!(listed >> c & 1)) continue;
    SBL_TRY(list_class(run, c, c == sbl_lowest_bit(listed), &args.lists[c]));
    if (run->device == SBL_CPU && launch.looped_classes >> c & 1)
      SBL_TRY(find_runs(run, c, &args.lists[c]));
  }
  for (unsigned c = 0; c < view->class_count; c++) {
    if (!(visited >> c & 1)) continue;
    use_list(run, &args.lists[c]);
    SBL_TRY(sbl_do_listed(run, code, &args.pass, c, launch.looped_classes ? 1 : LIGHT_WORDS));
  }
  if (!launch.is_do_all)
    SBL_TRY(sbl_for_each(run, code, &args.pass, (uint64_t)call->args.over, NEW_CHUNK));
  SBL_TRY(sbl_runner_wait(run));
  call->counts = run->watch.counts;
  call->enumerate_seconds = run->enumerate_seconds;
  call->seconds += run->enumerate_seconds;
  return sbl_end_reductions(run->device, 1, call);
}

sbl_status sbl_method_run(sbl_heap *heap, const sbl_program *program, sbl_method_launch launch,
                          sbl_user_call *call) {
  sbl_pass_code code = {"method", (__typeof__(code.run_chunk))program->entry, program->entry};
  sbl_heap_runner run = sbl_runner_on(heap);
  sbl_status status = run_method(&run, &code, launch, call);
  sbl_pool_free(&run.pool);
  return status;
}
