// Reserving and releasing slots, whichever the allocator. `system` comes here only for the table
// that lets a do-all find its objects, which is kept as `bitmap` keeps its slots.
#pragma once

#include "heap/bitmap.h"
#include "heap/scatter.h"
#include "heap/slab.h"
#include "heap/soa.h"

// A GPU's module has either the `system` allocator or the others: see heap_system.cu.
#if !defined(SBL_DEVICE_CODE)
#define SBL_ALLOCATOR(heap) ((heap)->allocator)
#define SBL_IS_SYSTEM(heap) ((heap)->allocator == SBL_SYSTEM)
#elif defined(SBL_SYSTEM_MODULE)
#define SBL_ALLOCATOR(heap) SBL_SYSTEM
#define SBL_IS_SYSTEM(heap) 1
#else
#define SBL_ALLOCATOR(heap) ((heap)->allocator)
#define SBL_IS_SYSTEM(heap) 0
#endif

// Who asks. Those of one group, a CPU thread or a GPU block, search from the same place.
typedef struct {
  sbl_u64 hash;
  sbl_u32 group;
} sbl_asker;

// At least one slot and at most `wanted`, unless the heap is full for this class.
SBL_HOT_CODE sbl_grant sbl_heap_reserve(const sbl_heap_view *heap, unsigned class_id,
                                        unsigned wanted, sbl_asker asker, sbl_u32 *cursor) {
  sbl_u64 stamp = 0;
  for (int thorough = 0;; thorough = 1) {
    sbl_grant grant = {0, 0};
    switch (SBL_ALLOCATOR(heap)) {
      case SBL_SOA: grant = sbl_soa_reserve(heap, class_id, wanted, asker.hash, thorough); break;
      case SBL_SCATTER:
        grant =
            sbl_scatter_reserve(heap, class_id, wanted, asker.hash, asker.group, cursor, thorough);
        break;
      case SBL_SLAB:
        grant =
            sbl_slab_reserve(heap, class_id, wanted, sbl_mix(asker.hash + ++*cursor), asker.group);
        break;
      case SBL_BITMAP:
      case SBL_SYSTEM:
        grant = sbl_bitmap_reserve(heap, class_id, wanted, asker.hash, thorough);
        break;
    }
    if (grant.slots) {
      sbl_fence(); // the last owner's use of these slots comes before the new one's
      return grant;
    }
    sbl_u64 now = sbl_transit_stamp(heap);
    if (thorough && ((now == stamp && sbl_transit_is_quiet(now)) || !SBL_GUARD(busy_is_not_full)))
      return grant;
    if (!sbl_transit_is_quiet(now)) sbl_pause();
    stamp = now;
  }
}

SBL_HOT_CODE void sbl_heap_release(const sbl_heap_view *heap, unsigned class_id, sbl_grant held,
                                   sbl_asker asker) {
  sbl_fence(); // this owner's use of the slots comes before the next one's
  switch (SBL_ALLOCATOR(heap)) {
    case SBL_SOA: sbl_soa_release(heap, class_id, held, asker.hash); break;
    case SBL_SCATTER: sbl_scatter_release(heap, held); break;
    case SBL_SLAB: sbl_counted_release(heap, held); break;
    case SBL_BITMAP:
    case SBL_SYSTEM: sbl_bitmap_release(heap, class_id, held); break;
  }
}

// The slots that a word has set aside for the class, and of those, the ones that hold an object.
SBL_HOT_CODE sbl_u64 sbl_heap_slots(const sbl_heap_view *heap, unsigned class_id, sbl_u64 word,
                                    sbl_u64 *used) {
  switch (SBL_ALLOCATOR(heap)) {
    case SBL_SOA: return sbl_soa_slots(heap, class_id, word, used);
    case SBL_SCATTER:
    case SBL_SLAB: return sbl_counted_slots(heap, class_id, word, used);
    case SBL_BITMAP:
    case SBL_SYSTEM: break;
  }
  return sbl_bitmap_slots(heap, class_id, word, used);
}

SBL_HOT_CODE sbl_ref sbl_heap_object(const sbl_heap_view *heap, unsigned class_id, sbl_u64 word,
                                     unsigned slot) {
  return SBL_IS_SYSTEM(heap) ? heap->masks[word * 64 + slot]
                             : sbl_word_ref(heap, class_id, word) + slot;
}

// A listed `system` object ends with its place in the table.
SBL_HOT_CODE sbl_u32 *sbl_system_place(const sbl_heap_view *heap, sbl_ref ref) {
  return (sbl_u32 *)(sbl_ref_offset(ref) + heap->classes[sbl_ref_class(ref)].stride) - 1;
}
