// The `bitmap` allocator: one slot an object, sized for the largest class. Tree 0 has the free
// slots, and each class has a tree of those that it uses.
#pragma once

#include "heap/bit_tree.h"
#include "heap/transit.h"

SBL_HOT_CODE sbl_grant sbl_bitmap_reserve(const sbl_heap_view *heap, unsigned class_id,
                                          unsigned wanted, sbl_u64 hash, int thorough) {
  sbl_u64 *free_slots = sbl_tree(heap, 0);
  for (;; hash = sbl_mix(hash)) {
    sbl_u64 word =
        thorough ? sbl_tree_search(free_slots, heap->words) : sbl_tree_find(heap, free_slots, hash);
    if (word == SBL_NOT_FOUND) return sbl_make_grant(0, 0);
    sbl_u64 *transit = sbl_transit_begin(heap, hash);
    sbl_u64 chosen = sbl_first_set_bits(sbl_load(&free_slots[word]), wanted);
    sbl_grant grant = {word, sbl_tree_clear(heap, free_slots, word, chosen)};
    sbl_transit_end(transit);
    if (!grant.slots) continue;
    sbl_acquire_fence(); // the last owner's unmarking comes before this marking
    sbl_tree_set(heap, sbl_tree(heap, 1 + class_id), word, grant.slots);
    return grant;
  }
}

SBL_HOT_CODE void sbl_bitmap_release(const sbl_heap_view *heap, unsigned class_id, sbl_grant held) {
  sbl_tree_clear(heap, sbl_tree(heap, 1 + class_id), held.word, held.slots);
  sbl_release_fence(); // the slots are unmarked before a new owner can mark them
  sbl_tree_set(heap, sbl_tree(heap, 0), held.word, held.slots);
}

// No slot is set aside for a class, so it has those that it uses.
SBL_HOT_CODE sbl_u64 sbl_bitmap_slots(const sbl_heap_view *heap, unsigned class_id, sbl_u64 word,
                                      sbl_u64 *used) {
  return *used = sbl_load(&sbl_tree(heap, 1 + class_id)[word]);
}
