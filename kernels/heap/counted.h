// Containers with a count of their objects, for `scatter` and `slab`. A thread first raises the
// count, which proves that slots are there, and then looks for them in the container's words, where
// a set bit is a slot in use. A container whose count is zero is empty, and any class may take it.
#pragma once

#include "heap/transit.h"

enum { SBL_OWNER_SHIFT = 48 }; // a state is the class, above the count

SBL_HOT_CODE sbl_u64 sbl_counted_count(sbl_u64 state) {
  return state & sbl_low_bits(SBL_OWNER_SHIFT);
}

SBL_HOT_CODE sbl_u64 sbl_counted_room(const sbl_heap_view *heap, unsigned class_id, sbl_u64 state) {
  sbl_u64 count = sbl_counted_count(state);
  sbl_u64 capacity = heap->classes[class_id].capacity;
  if (count && state >> SBL_OWNER_SHIFT != class_id) return 0;
  return count < capacity ? capacity - count : 0;
}

SBL_HOT_CODE sbl_u64 sbl_counted_valid(const sbl_heap_view *heap, unsigned class_id,
                                       sbl_u64 within) {
  sbl_u64 capacity = heap->classes[class_id].capacity;
  return within * 64 < capacity ? sbl_low_bits(capacity - within * 64) : 0;
}

// Probes the words from one that the hash picks. The count promises a free slot.
SBL_HOT_CODE sbl_grant sbl_counted_probe(const sbl_heap_view *heap, unsigned class_id,
                                         sbl_u64 container, unsigned promised, sbl_u64 hash) {
  sbl_u32 words = (heap->classes[class_id].capacity + 63) / 64;
  for (sbl_u32 within = words == 1 ? 0 : (sbl_u32)hash % words;;
       within = within + 1 == words ? 0 : within + 1) {
    sbl_u64 word = container * heap->words_per_container + within;
    sbl_u64 unused = sbl_counted_valid(heap, class_id, within) & ~sbl_load(&heap->masks[word]);
    sbl_u64 chosen = sbl_first_set_bits(unused, promised);
    sbl_u64 slots = chosen ? chosen & ~sbl_fetch_or(&heap->masks[word], chosen) : 0;
    if (slots) return sbl_make_grant(word, slots);
  }
}

// `state` is what the caller saw, with room for the class. An addition cannot fail as a
// compare-and-swap can under contention; what it took too much goes back afterwards.
SBL_HOT_CODE sbl_grant sbl_counted_take(const sbl_heap_view *heap, unsigned class_id,
                                        sbl_u64 container, sbl_u64 state, unsigned wanted,
                                        sbl_u64 hash) {
  sbl_u64 *counter = &heap->states[container];
  sbl_u64 *transit = sbl_transit_begin(heap, hash);
  sbl_grant grant = {0, 0};
  if (state >> SBL_OWNER_SHIFT != class_id)
    sbl_replace(counter, state, (sbl_u64)class_id << SBL_OWNER_SHIFT);
  state = sbl_fetch_add(counter, wanted);
  sbl_u64 room = state >> SBL_OWNER_SHIFT == class_id ? sbl_counted_room(heap, class_id, state) : 0;
  sbl_acquire_fence(); // the slots that the count promises were unmarked before it fell
  if (room)
    grant =
        sbl_counted_probe(heap, class_id, container, room < wanted ? (unsigned)room : wanted, hash);
  sbl_u64 excess = wanted - sbl_count_bits(grant.slots);
  if (excess) sbl_fetch_add(counter, -excess);
  sbl_transit_end(transit);
  return grant;
}

SBL_HOT_CODE sbl_u64 sbl_counted_container(const sbl_heap_view *heap, sbl_u64 word) {
  return (sbl_u32)word / (sbl_u32)heap->words_per_container;
}

SBL_HOT_CODE void sbl_counted_release(const sbl_heap_view *heap, sbl_grant held) {
  sbl_fetch_and(&heap->masks[held.word], ~held.slots);
  sbl_release_fence(); // the slots are unmarked before the count promises them to others
  sbl_fetch_add(&heap->states[sbl_counted_container(heap, held.word)],
                -(sbl_u64)sbl_count_bits(held.slots));
}

SBL_HOT_CODE sbl_u64 sbl_counted_slots(const sbl_heap_view *heap, unsigned class_id, sbl_u64 word,
                                       sbl_u64 *used) {
  sbl_u64 container = sbl_counted_container(heap, word);
  sbl_u64 state = sbl_load(&heap->states[container]);
  *used = 0;
  if (!sbl_counted_count(state) || state >> SBL_OWNER_SHIFT != class_id) return 0;
  *used = sbl_load(&heap->masks[word]);
  return sbl_counted_valid(heap, class_id, word - container * heap->words_per_container);
}
