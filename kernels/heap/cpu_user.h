// Making and deleting objects on a CPU thread.
//
// An atomic costs about as much as a whole call of a good malloc, so a thread reserves a word of
// slots at a time, and gathers its frees by word. A thread that finds the heap full asks the others
// to hand back what they hold, and waits for them. For the rest of that pass nobody holds anything.
#pragma once

#include "heap/reserve.h"

#include <stdbool.h>

typedef struct {
  sbl_u64 holders, is_scarce;
} sbl_heap_team;

// Slots of the word that `first` is in. For `system` it is a place in the table, not a reference.
typedef struct {
  sbl_u64 first, slots;
} sbl_slot_batch;

typedef struct {
  const sbl_heap_view *heap;
  sbl_heap_team *team;
  sbl_asker asker;
  bool is_holder;
  sbl_slot_batch reserved[SBL_MAX_CLASSES], freed[SBL_MAX_CLASSES];
  sbl_u32 cursors[SBL_MAX_CLASSES], refills;
  sbl_u64 system_bytes; // its unused share of the `system` allocator's cap
} sbl_heap_user;

bool sbl_heap_refill(sbl_heap_user *user, unsigned class_id);
// Starts a new batch of frees with this slot.
void sbl_heap_free_in_new_word(sbl_heap_user *user, unsigned class_id, sbl_u64 slot);
void sbl_heap_hand_back(sbl_heap_user *user);

sbl_ref sbl_system_new(sbl_heap_user *user, unsigned class_id);
void sbl_system_delete(sbl_heap_user *user, sbl_ref ref);

static inline bool sbl_heap_take_slot(sbl_heap_user *user, unsigned class_id, sbl_u64 *slot) {
  sbl_slot_batch *batch = &user->reserved[class_id];
  if (!batch->slots && !sbl_heap_refill(user, class_id)) return false;
  *slot = batch->first + sbl_lowest_bit(batch->slots);
  batch->slots &= batch->slots - 1;
  return true;
}

static inline void sbl_heap_free_slot(sbl_heap_user *user, unsigned class_id, sbl_u64 slot) {
  sbl_slot_batch *batch = &user->freed[class_id];
  if (batch->slots && batch->first == slot - slot % 64)
    batch->slots |= 1UL << slot % 64;
  else
    sbl_heap_free_in_new_word(user, class_id, slot);
}

// Null when the heap is full.
static inline sbl_ref sbl_heap_new(sbl_heap_user *user, unsigned class_id) {
  sbl_ref ref = 0;
  if (SBL_IS_SYSTEM(user->heap)) return sbl_system_new(user, class_id);
  sbl_heap_take_slot(user, class_id, &ref);
  return ref;
}

static inline void sbl_heap_delete(sbl_heap_user *user, sbl_ref ref) {
  if (SBL_IS_SYSTEM(user->heap))
    sbl_system_delete(user, ref);
  else
    sbl_heap_free_slot(user, sbl_ref_class(ref), ref);
}
