// Finding every reference to a heap's objects.
#pragma once

#include "heap/runner.h"

typedef struct {
  sbl_ref *values; // whole, on the heap's device
  uint64_t count;
} sbl_reference_array;

// Where references are kept, beside the fields that have `targets`.
typedef struct {
  const sbl_reference_array *arrays;
  size_t array_count;
  // A workload's one reference to an object may be owners[its u32 field]. That needs no search.
  sbl_ref *owners;
  unsigned owner_field;
} sbl_holders;

// The items of a pass over so many words: see SBL_ITEMS_A_WORD.
static inline uint64_t sbl_word_items(const sbl_heap_runner *run, uint64_t words) {
  return run->device == SBL_CPU ? words : 64 * words;
}

// Points the references to this class where the plan of a defragmentation will put its objects.
sbl_status sbl_forward_references(sbl_heap_runner *run, unsigned class_id,
                                  const sbl_holders *holders);

// On a debug heap, `destroy` only sets an object's last field. This makes each reference to such
// an object one that is known to dangle, and then deletes it.
sbl_status sbl_heap_reap(sbl_heap *heap, const sbl_holders *holders);
