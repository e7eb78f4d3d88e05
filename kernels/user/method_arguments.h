// What a method of a script's class is given, on both devices.
#pragma once

#include "heap/pass.h"
#include "user/arguments.h"

// Objects in neighbouring slots, over which a compiler can use vectors.
typedef struct {
  sbl_ref first; // whole
  sbl_u64 count;
} sbl_object_run;

// The objects of a class, as they were when the pass began.
typedef struct {
  sbl_u64 *count;
  sbl_u32 *words;
  sbl_u64 *masks;
  sbl_object_run *runs; // on the CPU, found beforehand; the last is empty
} sbl_class_list;

typedef struct {
  sbl_pass pass;
  sbl_user_args user;
  sbl_class_list lists[SBL_MAX_CLASSES]; // only of the classes that the method visits or loops over
} sbl_method_args;

typedef struct {
  sbl_u64 entry, left;
  sbl_ref first;
  sbl_u64 count;
} sbl_run_cursor; // starts as zeros

SBL_HOT_CODE int sbl_next_run(const sbl_heap_view *heap, unsigned class_id,
                              const sbl_class_list *list, sbl_run_cursor *run) {
  if (!run->left && run->entry == *list->count) return 0;
  if (!run->left) run->left = list->masks[run->entry++];
  unsigned slot = sbl_lowest_bit(run->left);
  run->count = SBL_IS_SYSTEM(heap) ? 1 : sbl_run_of_bits(run->left >> slot);
  run->first =
      sbl_whole_ref(heap, sbl_heap_object(heap, class_id, list->words[run->entry - 1], slot));
  run->left &= ~sbl_low_bits(slot + run->count);
  return 1;
}
