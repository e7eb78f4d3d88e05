// Objects as a script's method sees them.
//
// A `Class *` there is a reference whose offset is a whole address. So a field needs nothing but
// the reference, and following a null one faults.
#pragma once

#include "user/method_arguments.h"
#include "user/prelude.h"

SBL_HOT_CODE char *sbl_field_of(const void *object, u32 start, u32 stride) {
  sbl_ref ref = (sbl_ref)object;
  return (char *)(sbl_ref_offset(ref) + start + sbl_ref_slot(ref) * stride);
}

// NULL when the heap is full, and the method then returns.
SBL_HOT_CODE void *sbl_make_object(sbl_heap_user *user, const sbl_method_args *args,
                                   unsigned class_id) {
  sbl_ref ref = sbl_pass_is_over(&args->pass) ? 0 : sbl_heap_new(user, class_id);
  if (ref) return (void *)sbl_whole_ref(&args->pass.heap, ref);
  sbl_pass_run_out(&args->pass);
  return NULL;
}

SBL_HOT_CODE void sbl_destroy_object(sbl_heap_user *user, const sbl_method_args *args,
                                     const void *object) {
  if (object) sbl_heap_delete(user, (sbl_ref)object - sbl_whole_ref(&args->pass.heap, 0));
}

#define destroy(object) sbl_destroy_object(sbl_user, sbl_args, object)

#ifdef SBL_DEVICE_CODE
#define SBL_NEXT_RUN(class_id, run) \
  sbl_next_run(&sbl_args->pass.heap, class_id, &sbl_args->lists[class_id], run)
#else
#define SBL_NEXT_RUN(class_id, run) sbl_next_found_run(&sbl_args->lists[class_id], run)

static inline int sbl_next_found_run(const sbl_class_list *list, sbl_run_cursor *run) {
  const sbl_object_run *found = &list->runs[run->entry++];
  run->first = found->first;
  run->count = found->count;
  return found->count != 0;
}
#endif

// It opens a block. A `break` leaves the run unfinished, which ends the outer loop too.
#define SBL_FOR_ALL(Class, class_id, name)                                                 \
  sbl_run_cursor sbl_run_##name = {0, 0, 0, 0};                                            \
  const u64 sbl_stride_##name = sbl_args->pass.heap.classes[class_id].stride;              \
  for (u64 sbl_nth_##name = 0;                                                             \
       sbl_nth_##name == sbl_run_##name.count && SBL_NEXT_RUN(class_id, &sbl_run_##name);) \
    for (sbl_nth_##name = 0; sbl_nth_##name < sbl_run_##name.count; sbl_nth_##name++) {    \
      Class *const name = (Class *)(sbl_run_##name.first + sbl_nth_##name);
