// A script's method, as a pass over a heap.
#include "core/clock.h"
#include "core/threads.h"
#include "heap/runner.h"
#include "user/method_arguments.h"
#include "user/program.h"

enum { NEW_CHUNK = 256, LIGHT_WORDS = 16 };

// The heap has room for one list, which the do-all itself needs.
static sbl_status list_aside(sbl_heap_runner *run, unsigned class_id, sbl_class_list *list) {
  sbl_heap_view *view = &run->view;
  SBL_TRY(sbl_allocate_zeroed(&run->pool, run->device, 1, sizeof *view->flags, &view->flags));
  SBL_TRY(SBL_NEW_ON(&run->pool, run->device, view->listed, view->words));
  SBL_TRY(SBL_NEW_ON(&run->pool, run->device, view->listed_masks, view->words));
  SBL_TRY(sbl_list_class(run, class_id));
  *list = (sbl_class_list){view->flags, view->listed, view->listed_masks};
  *view = run->heap->view;
  return SBL_OK;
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
  const unsigned class_count = view->class_count;
  SBL_TRY(sbl_zero(&view->flags->ran_out, run->device, sizeof view->flags->ran_out));
  sbl_wake_threads();
  run->account = &call->seconds;
  for (unsigned c = 0; c < class_count; c++)
    if (launch.is_do_all && c == launch.class_id)
      args.lists[c] = (sbl_class_list){view->flags, view->listed, view->listed_masks};
    else if (launch.looped_classes >> c & 1)
      SBL_TRY(list_aside(run, c, &args.lists[c]));
  if (launch.is_do_all) SBL_TRY(sbl_list_class(run, launch.class_id));
  for (unsigned c = 0; run->device == SBL_CPU && c < class_count; c++)
    if (launch.looped_classes >> c & 1) SBL_TRY(find_runs(run, c, &args.lists[c]));
  SBL_TRY(launch.is_do_all
              ? sbl_do_listed(run, code, &args.pass, launch.class_id,
                              launch.looped_classes ? 1 : LIGHT_WORDS)
              : sbl_for_each(run, code, &args.pass, (uint64_t)call->args.over, NEW_CHUNK));
  SBL_TRY(sbl_runner_wait(run));
  call->counts = run->watch.counts;
  call->enumerate_seconds = run->enumerate_seconds;
  call->seconds += run->enumerate_seconds;
  return sbl_end_reductions(&run->pool, run->device, 1, call);
}

sbl_status sbl_method_run(sbl_heap *heap, const sbl_program *program, sbl_method_launch launch,
                          sbl_user_call *call) {
  sbl_pass_code code = {"method", (__typeof__(code.run_chunk))program->entry, program->entry};
  sbl_heap_runner run = sbl_runner_on(heap);
  sbl_status status = run_method(&run, &code, launch, call);
  sbl_pool_free(&run.pool);
  return status;
}
