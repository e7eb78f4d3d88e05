// The heap's own passes: listing a class for a do-all, counting it, copying a field out, and
// deleting it.
#pragma once

#include "heap/pass.h"

typedef struct {
  sbl_u64 objects, slots;
} sbl_census;

typedef struct {
  sbl_pass pass;
  sbl_census *census; // added to
} sbl_upkeep_args;

// Each item is a stretch of words, so that there is one atomic for many.
enum { SBL_UPKEEP_WORDS = 32 };

// On `soa`, one load tells that a class has nothing in a stretch, which then ends where it begins.
SBL_HOT_CODE sbl_u64 sbl_stretch_end(const sbl_heap_view *heap, unsigned class_id,
                                     sbl_u64 stretch) {
  sbl_u64 first = stretch * SBL_UPKEEP_WORDS;
  if (SBL_ALLOCATOR(heap) == SBL_SOA &&
      !(sbl_load(&sbl_soa_allocated(heap, class_id)[first / 64]) >> first % 64 &
        sbl_low_bits(SBL_UPKEEP_WORDS)))
    return first;
  sbl_u64 end = first + SBL_UPKEEP_WORDS;
  return end < heap->words ? end : heap->words;
}

SBL_HOT_CODE void heap_list(sbl_heap_user *user, const sbl_upkeep_args *args, sbl_u64 stretch) {
  const sbl_heap_view *heap = user->heap;
  sbl_u64 first = stretch * SBL_UPKEEP_WORDS;
  sbl_u64 occupied = 0;
  sbl_u64 used = 0;
  sbl_u64 end = sbl_stretch_end(heap, args->pass.class_id, stretch);
  for (sbl_u64 word = first; word < end; word++) {
    sbl_heap_slots(heap, args->pass.class_id, word, &used);
    occupied |= (sbl_u64)(used != 0) << (word - first);
  }
  sbl_u64 entry = occupied ? sbl_fetch_add(heap->listed_words, sbl_count_bits(occupied)) : 0;
  for (; occupied; occupied &= occupied - 1, entry++) {
    sbl_u64 word = first + sbl_lowest_bit(occupied);
    sbl_heap_slots(heap, args->pass.class_id, word, &used);
    heap->listed[entry] = (sbl_u32)word;
    heap->listed_masks[entry] = used;
  }
}

SBL_HOT_CODE void heap_count(sbl_heap_user *user, const sbl_upkeep_args *args, sbl_u64 stretch) {
  sbl_census found = {0, 0};
  sbl_u64 end = sbl_stretch_end(user->heap, args->pass.class_id, stretch);
  for (sbl_u64 word = stretch * SBL_UPKEEP_WORDS; word < end; word++) {
    sbl_u64 used = 0;
    found.slots += sbl_count_bits(sbl_heap_slots(user->heap, args->pass.class_id, word, &used));
    found.objects += sbl_count_bits(used);
  }
  if (!found.slots) return;
  sbl_fetch_add(&args->census->objects, found.objects);
  sbl_fetch_add(&args->census->slots, found.slots);
}

SBL_HOT_CODE void heap_delete(sbl_heap_user *user, const sbl_upkeep_args *args, sbl_ref object) {
  (void)args;
  sbl_heap_delete(user, object);
}

SBL_HOT_CODE void sbl_copy_field(void *to, const void *from, unsigned bytes) {
  if (((sbl_u64)to | (sbl_u64)from | bytes) % 4 == 0)
    for (unsigned part = 0; part < bytes / 4; part++)
      ((sbl_u32 *)to)[part] = ((const sbl_u32 *)from)[part];
  else
    for (unsigned part = 0; part < bytes; part++)
      ((char *)to)[part] = ((const char *)from)[part];
}

typedef struct {
  sbl_pass pass;
  int field;
  sbl_u32 bytes;   // of the field
  int widens;      // each 4 bytes get 4 of zeros after them
  sbl_u64 *starts; // by word: the number of its first object
  char *values;    // while it is NULL, the pass sets `starts` to each word's count
} sbl_column_args;

SBL_HOT_CODE void heap_column(sbl_heap_user *user, const sbl_column_args *args, sbl_u64 word) {
  const sbl_heap_view *heap = user->heap;
  unsigned class_id = args->pass.class_id;
  sbl_u64 used = 0;
  sbl_heap_slots(heap, class_id, word, &used);
  if (!args->values) args->starts[word] = sbl_count_bits(used);
  for (sbl_u64 row = args->starts[word]; args->values && used; used &= used - 1, row++) {
    sbl_ref object = sbl_heap_object(heap, class_id, word, sbl_lowest_bit(used));
    char *to = args->values + (row * args->bytes << args->widens);
    if (args->field < 0) {
      *(sbl_ref *)to = sbl_whole_ref(heap, object);
      continue;
    }
    const void *from = sbl_field(heap, object, class_id, args->field);
    if (!args->widens) sbl_copy_field(to, from, args->bytes);
    for (unsigned part = 0; args->widens && part < args->bytes / 4; part++)
      ((sbl_u64 *)to)[part] = ((const sbl_u32 *)from)[part];
  }
}

#define SBL_UPKEEP_PASSES                       \
  SBL_DEFINE_PASS(heap_column, sbl_column_args) \
  SBL_DEFINE_PASS(heap_list, sbl_upkeep_args)   \
  SBL_DEFINE_PASS(heap_count, sbl_upkeep_args)  \
  SBL_DEFINE_PASS(heap_delete, sbl_upkeep_args)
