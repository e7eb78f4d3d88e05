// Rewriting the whole references that a script keeps, when objects move or die.
#pragma once

#include "heap/defragment_steps.h"

// What a reference to a destroyed object becomes on a debug heap: its class, with no address.
SBL_HOT_CODE sbl_ref sbl_dangling(sbl_ref ref) {
  return sbl_make_ref(0, sbl_ref_class(ref));
}

typedef struct {
  sbl_pass pass;
  int moving;                     // the class whose objects move, or -1 to look for the dead
  sbl_u32 marks[SBL_MAX_CLASSES]; // for the dead: the field that tells, by class
  sbl_ref *array;                 // where the references are, or else:
  sbl_u32 class_id, field, length;
} sbl_rewrite_args;

SBL_HOT_CODE int sbl_is_dead(const sbl_heap_view *heap, const sbl_rewrite_args *args, sbl_ref ref) {
  unsigned class_id = sbl_ref_class(ref);
  return class_id < heap->class_count &&
         SBL_FIELD(sbl_u32, heap, ref, class_id, args->marks[class_id]);
}

SBL_HOT_CODE void sbl_rewrite(const sbl_heap_view *heap, const sbl_rewrite_args *args,
                              sbl_ref *place) {
  if (!sbl_ref_offset(*place)) return;
  sbl_ref ref = *place - sbl_whole_ref(heap, 0);
  if (args->moving >= 0) {
    sbl_ref moved = sbl_forwarded(heap, args->moving, ref);
    if (moved != ref) *place = sbl_whole_ref(heap, moved);
  } else if (sbl_is_dead(heap, args, ref)) {
    *place = sbl_dangling(ref);
  }
}

SBL_HOT_CODE void heap_rewrite(sbl_heap_user *user, const sbl_rewrite_args *args, sbl_u64 item) {
  const sbl_heap_view *heap = user->heap;
  if (args->array) {
    sbl_rewrite(heap, args, &args->array[item]);
    return;
  }
  sbl_u64 word = item / SBL_ITEMS_A_WORD;
  sbl_u64 used = 0;
  sbl_heap_slots(heap, args->class_id, word, &used);
  for (used &= sbl_item_slots(item); used; used &= used - 1) {
    sbl_ref object = sbl_heap_object(heap, args->class_id, word, sbl_lowest_bit(used));
    for (unsigned k = 0; k < args->length; k++)
      sbl_rewrite(heap, args, (sbl_ref *)sbl_field(heap, object, args->class_id, args->field) + k);
  }
}

SBL_HOT_CODE void heap_reap(sbl_heap_user *user, const sbl_rewrite_args *args, sbl_ref object) {
  if (sbl_is_dead(user->heap, args, object)) sbl_heap_delete(user, object);
}

#define SBL_REFERENCE_PASSES                      \
  SBL_DEFINE_PASS(heap_rewrite, sbl_rewrite_args) \
  SBL_DEFINE_PASS(heap_reap, sbl_rewrite_args)
