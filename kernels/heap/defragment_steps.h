// Merging the part-full blocks of a class on `soa`: see defragment.c.
//
// The plan lies where a do-all's list would. `listed` has the target blocks and then the source
// blocks. `listed_masks` has, by block, 0 or where a source's first object goes.
#pragma once

#include "heap/upkeep_steps.h"

// A pass over words has an item for each slot on a GPU, so that neighbouring threads touch
// neighbouring fields, and one for each word on the CPU.
enum { SBL_ITEMS_A_WORD = SBL_IS_GPU ? 64 : 1 };

SBL_HOT_CODE sbl_u64 sbl_item_slots(sbl_u64 item) {
  return SBL_IS_GPU ? 1UL << item % 64 : ~0UL;
}

// The first object goes to listed[target], after `taken` of its free slots.
SBL_HOT_CODE sbl_u64 sbl_destination(sbl_u64 target, sbl_u64 taken) {
  return (target + 1) * 64 + taken;
}

SBL_HOT_CODE sbl_u64 sbl_soa_used(const sbl_heap_view *heap, unsigned class_id, sbl_u64 block) {
  return sbl_low_bits(heap->classes[class_id].capacity) & ~heap->masks[block];
}

// Where the object will be. It follows from the masks, which stay as they are until the last pass,
// so an object needs no room for a forwarding pointer. A dangling reference is left alone.
SBL_HOT_CODE sbl_ref sbl_forwarded(const sbl_heap_view *heap, unsigned class_id, sbl_ref ref) {
  if (sbl_ref_class(ref) != class_id) return ref;
  sbl_u64 block = sbl_ref_offset(ref) / heap->container_bytes;
  sbl_u64 destination = block < heap->containers ? heap->listed_masks[block] : 0;
  if (!destination) return ref;
  sbl_u64 used = sbl_soa_used(heap, class_id, block);
  if (!(used >> sbl_ref_slot(ref) & 1)) return ref;
  unsigned rank = destination % 64 + sbl_count_bits(used & sbl_low_bits(sbl_ref_slot(ref)));
  for (const sbl_u32 *target = &heap->listed[destination / 64 - 1];; target++) {
    sbl_u64 holes = heap->masks[*target];
    if (rank < sbl_count_bits(holes))
      return sbl_word_ref(heap, class_id, *target) +
             sbl_lowest_bit(holes & ~sbl_first_set_bits(holes, rank));
    rank -= sbl_count_bits(holes);
  }
}

typedef struct {
  sbl_pass pass;
  sbl_u32 class_id, targets;
  sbl_u32 last_taken;                        // the slots that the last target gives
  sbl_u32 field_bytes[SBL_MAX_CLASS_FIELDS]; // ends at the first 0
  sbl_ref *owners;                           // see sbl_holders
  sbl_u32 owner_field;
} sbl_merge_args;

SBL_HOT_CODE void heap_move(sbl_heap_user *user, const sbl_merge_args *args, sbl_u64 item) {
  const sbl_heap_view *heap = user->heap;
  unsigned class_id = args->class_id;
  sbl_u64 block = heap->listed[args->targets + item / SBL_ITEMS_A_WORD];
  for (sbl_u64 left = sbl_soa_used(heap, class_id, block) & sbl_item_slots(item); left;
       left &= left - 1) {
    sbl_ref from = sbl_word_ref(heap, class_id, block) + sbl_lowest_bit(left);
    sbl_ref to = sbl_forwarded(heap, class_id, from);
    for (unsigned f = 0; f < SBL_MAX_CLASS_FIELDS && args->field_bytes[f]; f++)
      sbl_copy_field(sbl_field(heap, to, class_id, f), sbl_field(heap, from, class_id, f),
                     args->field_bytes[f]);
    if (args->owners)
      args->owners[SBL_FIELD(sbl_u32, heap, from, class_id, args->owner_field)] = to;
  }
}

// The allocator's own calls take the targets' slots and free the sources, which keeps its trees
// true.
SBL_HOT_CODE void heap_settle(sbl_heap_user *user, const sbl_merge_args *args, sbl_u64 entry) {
  const sbl_heap_view *heap = user->heap;
  sbl_u64 block = heap->listed[entry];
  sbl_u64 holes = sbl_load(&heap->masks[block]);
  sbl_u64 all = sbl_low_bits(heap->classes[args->class_id].capacity);
  if (entry < args->targets)
    sbl_soa_take(heap, args->class_id, block, holes,
                 entry + 1 == args->targets ? args->last_taken : 64, user->asker.hash);
  else
    sbl_soa_release(heap, args->class_id, sbl_make_grant(block, all & ~holes), user->asker.hash);
}

#define SBL_DEFRAGMENT_PASSES                \
  SBL_DEFINE_PASS(heap_move, sbl_merge_args) \
  SBL_DEFINE_PASS(heap_settle, sbl_merge_args)
