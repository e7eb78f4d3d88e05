#include "heap/cpu_user.h"

#include "core/integers.h"

#include <malloc.h>
#include <stdlib.h>

enum { SYSTEM_SHARE = 64 << 10 }; // of the cap, taken at a time

static void release_batch(sbl_heap_user *user, unsigned class_id, sbl_slot_batch *batch) {
  if (!batch->slots) return;
  const sbl_heap_view *heap = user->heap;
  sbl_u64 word = SBL_IS_SYSTEM(heap) ? batch->first / 64 : sbl_ref_word(heap, batch->first);
  sbl_heap_release(heap, class_id, (sbl_grant){word, batch->slots}, user->asker);
  batch->slots = 0;
}

static void keep_system_bytes(sbl_heap_user *user, sbl_u64 kept) {
  if (user->system_bytes <= kept) return;
  sbl_fetch_add(&user->heap->flags->system_bytes, kept - user->system_bytes);
  user->system_bytes = kept;
}

void sbl_heap_hand_back(sbl_heap_user *user) {
  for (unsigned class_id = 0; class_id < user->heap->class_count; class_id++) {
    release_batch(user, class_id, &user->reserved[class_id]);
    release_batch(user, class_id, &user->freed[class_id]);
  }
  keep_system_bytes(user, 0);
  if (user->is_holder) sbl_fetch_add(&user->team->holders, ~0UL);
  user->is_holder = false;
}

// It joins the holders before it reads the flag, and a waiter sets the flag before it counts them,
// so one of the two sees the other.
static bool may_hold(sbl_heap_user *user) {
  if (!user->is_holder && !sbl_load(&user->team->is_scarce)) {
    sbl_fetch_add(&user->team->holders, 1);
    user->is_holder = true;
  }
  if (user->is_holder && sbl_load(&user->team->is_scarce)) sbl_heap_hand_back(user);
  return user->is_holder;
}

// A waiter holds nothing, so no two wait for each other.
static void call_in_holdings(sbl_heap_user *user) {
  sbl_store(&user->team->is_scarce, 1);
  sbl_heap_hand_back(user);
  while (sbl_load(&user->team->holders))
    sbl_pause();
}

bool sbl_heap_refill(sbl_heap_user *user, unsigned class_id) {
  const sbl_heap_view *heap = user->heap;
  sbl_grant grant = {0};
  // Without a new start now and then, a thread that caught up with another in a tree would share
  // its words for the rest of the pass.
  bool searches_trees = heap->allocator == SBL_SOA || heap->allocator == SBL_BITMAP;
  if (searches_trees && ++user->refills % 64 == 0) user->asker.hash = sbl_mix(user->asker.hash);
  if (may_hold(user))
    grant = sbl_heap_reserve(heap, class_id, 64, user->asker, &user->cursors[class_id]);
  if (!grant.slots) {
    call_in_holdings(user);
    grant = sbl_heap_reserve(heap, class_id, 1, user->asker, &user->cursors[class_id]);
  }
  user->reserved[class_id] = (sbl_slot_batch){
      SBL_IS_SYSTEM(heap) ? grant.word * 64 : sbl_word_ref(heap, class_id, grant.word),
      grant.slots};
  // A block's fields lie apart, which the hardware's prefetchers do not follow. A thread that
  // claimed a whole block is likely to claim the next.
  if (heap->allocator == SBL_SOA && grant.slots == ~0UL) {
    sbl_ref next = sbl_word_ref(heap, class_id, grant.word + 1);
    for (unsigned slot = 0; slot < 64; slot += 8)
      __builtin_prefetch(sbl_field(heap, next + slot, class_id, 0), 1);
  }
  return grant.slots;
}

void sbl_heap_free_in_new_word(sbl_heap_user *user, unsigned class_id, sbl_u64 slot) {
  sbl_slot_batch *batch = &user->freed[class_id];
  release_batch(user, class_id, batch);
  bool keeps = may_hold(user);
  *batch = (sbl_slot_batch){slot - slot % 64, 1UL << slot % 64};
  if (!keeps) release_batch(user, class_id, batch);
}

static bool take_system_bytes(sbl_heap_user *user, sbl_u64 bytes) {
  sbl_u64 *total = &user->heap->flags->system_bytes;
  sbl_u64 before = 0;
  do {
    before = sbl_load(total);
    if (before + bytes > user->heap->bytes) return false;
  } while (!sbl_replace(total, before, before + bytes));
  user->system_bytes += bytes;
  return true;
}

static bool charge(sbl_heap_user *user, sbl_u64 bytes) {
  if (user->system_bytes < bytes && !(may_hold(user) && take_system_bytes(user, SYSTEM_SHARE))) {
    call_in_holdings(user);
    if (!take_system_bytes(user, bytes)) return false;
  }
  user->system_bytes -= bytes;
  return true;
}

static void refund(sbl_heap_user *user, void *memory) {
  user->system_bytes += malloc_usable_size(memory);
  free(memory);
  if (!user->is_holder || user->system_bytes > 2 * SYSTEM_SHARE)
    keep_system_bytes(user, may_hold(user) ? SYSTEM_SHARE : 0);
}

sbl_ref sbl_system_new(sbl_heap_user *user, unsigned class_id) {
  const sbl_heap_view *heap = user->heap;
  void *memory = malloc(heap->classes[class_id].stride);
  if (!memory || !charge(user, malloc_usable_size(memory))) {
    free(memory);
    return 0;
  }
  sbl_ref ref = sbl_make_ref((uintptr_t)memory, class_id);
  sbl_u64 place = 0;
  if (!heap->classes[class_id].is_listed)
    return ref; // NOLINT(clang-analyzer-unix.Malloc): in `ref`
  if (!sbl_heap_take_slot(user, class_id, &place)) {
    refund(user, memory);
    return 0;
  }
  heap->masks[place] = ref;
  *sbl_system_place(heap, ref) = (sbl_u32)place; // NOLINT(clang-analyzer-unix.Malloc): the same
  return ref;
}

void sbl_system_delete(sbl_heap_user *user, sbl_ref ref) {
  unsigned class_id = sbl_ref_class(ref);
  if (user->heap->classes[class_id].is_listed)
    sbl_heap_free_slot(user, class_id, *sbl_system_place(user->heap, ref));
  refund(user, (void *)sbl_ref_offset(ref));
}
