// Making and deleting objects on a GPU thread. The lanes that arrive together with the same request
// send one leader to the allocator. Nothing assumes that they do arrive together.
#pragma once

#include "cuda/kernel.cuh"
#include "heap/reserve.h"

struct sbl_heap_user {
  const sbl_heap_view *heap;
  sbl_asker asker;
  sbl_u32 cursor, cursor_class;
};

// A macro, since each use must be an instruction of its own: lanes that met in a shared function
// could leave it for different callers.
#define LANES_HERE() (SBL_GUARD(warp_step) ? __activemask() : ALL_LANES)

// Gives word * 64 + slot, or SBL_NOT_FOUND.
SBL_HOT_CODE sbl_u64 take_slot(sbl_heap_user *user, unsigned class_id) {
  const unsigned lane = threadIdx.x % WARP;
  if (user->cursor_class != class_id) user->cursor = 0;
  user->cursor_class = class_id;
  for (unsigned waiting = __match_any_sync(LANES_HERE(), class_id);;) {
    int leader = __ffs(static_cast<int>(waiting)) - 1;
    user->asker.lanes = waiting;
    sbl_grant grant =
        sbl_heap_reserve(user->heap, class_id, __popc(waiting), user->asker, &user->cursor);
    grant.word = __shfl_sync(waiting, grant.word, leader);
    grant.slots = __shfl_sync(waiting, grant.slots, leader);
    user->cursor = __shfl_sync(waiting, user->cursor, leader);
    if (!grant.slots) return SBL_NOT_FOUND;
    unsigned before = __popc(waiting & ((1U << lane) - 1));
    sbl_u64 left = grant.slots & ~sbl_first_set_bits(grant.slots, before);
    if (left) return grant.word * 64 + sbl_lowest_bit(left);
    waiting &= ~static_cast<unsigned>(sbl_first_set_bits(waiting, sbl_count_bits(grant.slots)));
  }
}

// Whether this lane is to release `*slots` for all who free in the word that `key` stands for.
SBL_HOT_CODE bool join_frees(sbl_u64 key, sbl_u64 *slots) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800 // no __reduce_or_sync
  return true;
#else
  unsigned same = __match_any_sync(LANES_HERE(), key);
  *slots = static_cast<sbl_u64>(__reduce_or_sync(same, static_cast<unsigned>(*slots >> 32))) << 32 |
           __reduce_or_sync(same, static_cast<unsigned>(*slots));
  __syncwarp(same); // every lane's use of its object comes before the leader's fence
  return static_cast<int>(threadIdx.x % WARP) == __ffs(static_cast<int>(same)) - 1;
#endif
}

#ifdef SBL_SYSTEM_MODULE

SBL_HOT_CODE sbl_ref sbl_heap_new(sbl_heap_user *user, unsigned class_id) {
  const sbl_heap_view *heap = user->heap;
  void *memory = malloc(heap->classes[class_id].stride);
  if (!memory) return 0;
  sbl_ref ref = sbl_make_ref(reinterpret_cast<sbl_u64>(memory), class_id);
  if (!heap->classes[class_id].is_listed) return ref;
  sbl_u64 place = take_slot(user, class_id);
  if (place == SBL_NOT_FOUND) {
    free(memory);
    return 0;
  }
  heap->masks[place] = ref;
  *sbl_system_place(heap, ref) = static_cast<sbl_u32>(place);
  return ref;
}

SBL_HOT_CODE void sbl_heap_delete(sbl_heap_user *user, sbl_ref ref) {
  unsigned class_id = sbl_ref_class(ref);
  if (user->heap->classes[class_id].is_listed) {
    sbl_u32 place = *sbl_system_place(user->heap, ref);
    sbl_grant held = {place / 64, 1UL << place % 64};
    if (join_frees(sbl_make_ref(held.word, class_id), &held.slots))
      sbl_heap_release(user->heap, class_id, held, user->asker);
  }
  free(reinterpret_cast<void *>(sbl_ref_offset(ref)));
}

#else

// Null when the heap is full.
SBL_HOT_CODE sbl_ref sbl_heap_new(sbl_heap_user *user, unsigned class_id) {
  sbl_u64 slot = take_slot(user, class_id);
  return slot == SBL_NOT_FOUND ? 0 : sbl_word_ref(user->heap, class_id, slot / 64) + slot % 64;
}

SBL_HOT_CODE void sbl_heap_delete(sbl_heap_user *user, sbl_ref ref) {
  sbl_u64 slots = 1UL << sbl_ref_slot(ref);
  if (join_frees(ref >> SBL_SLOT_BITS, &slots))
    sbl_heap_release(user->heap, sbl_ref_class(ref), {sbl_ref_word(user->heap, ref), slots},
                     user->asker);
}

#endif
