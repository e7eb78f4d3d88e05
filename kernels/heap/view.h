// A heap as the code inside a pass sees it, on either device.
//
// Every allocator cuts its memory into containers (blocks, pages or slabs), and tracks their slots
// in words of up to 64 bits. A reference names a word's first byte, a class and a slot. So a
// field's address is worked out in one way for all allocators, and only its start and stride tell a
// structure of arrays from an array of structures.
#pragma once

#include "parallel/atomics.h"

// A guard against a race. The emulator can switch each off, so that a test shows that it is needed.
#ifndef SBL_GUARD
#define SBL_GUARD(name) 1
#endif

typedef enum { SBL_SOA, SBL_BITMAP, SBL_SCATTER, SBL_SLAB, SBL_SYSTEM } sbl_allocator;

enum {
  SBL_MAX_CLASSES = 8,
  SBL_MAX_CLASS_FIELDS = 25, // a script's 24, and a debug heap's mark
  SBL_TREE_LEVELS = 7,
  SBL_SLOT_BITS = 6,
  SBL_CLASS_BITS = 4,
  SBL_LINE_WORDS = 8, // words this far apart share no cache line
};

typedef sbl_u64 sbl_ref; // 0 is null

typedef struct {
  sbl_u32 start, stride;
} sbl_field_place;

typedef struct {
  sbl_u32 bytes;     // of an object
  sbl_u32 stride;    // from slot to slot, where objects are whole
  sbl_u32 capacity;  // slots in a container
  sbl_u32 is_listed; // whether a do-all may visit it; only `system` saves anything if not
  sbl_field_place fields[SBL_MAX_CLASS_FIELDS];
} sbl_class_place;

// What a pass leaves for the host.
typedef struct {
  sbl_u64 listed_words;
  sbl_u64 ran_out;      // a step needed an object and got none; later steps are skipped
  sbl_u64 fault;        // on a debug heap: sbl_heap_fault * SBL_MAX_CLASSES + the class
  sbl_u64 system_bytes; // handed to the CPU's threads, of the `system` allocator's cap
} sbl_heap_flags;

typedef enum {
  SBL_NO_FAULT,
  SBL_NULL_FOLLOWED,
  SBL_DEAD_FOLLOWED,
  SBL_DESTROYED_TWICE,
  SBL_WRONG_CLASS
} sbl_heap_fault;

typedef struct {
  sbl_allocator allocator;
  sbl_u32 class_count;
  char *data; // NULL for `system`, whose references hold whole addresses
  sbl_u64 bytes, containers, container_bytes, words, words_per_container;

  sbl_heap_flags *flags;
  sbl_u64 *transits; // see transit.h
  sbl_u32 transit_shards, head_count;
  sbl_u64 *masks;  // by word; for `system`, the reference in each slot of its table
  sbl_u64 *states; // by container
  sbl_u64 *hints;  // `scatter`: a bit for each full page; `slab`: each class's current slabs

  sbl_u64 *trees; // bit trees of one shape, one after another
  sbl_u64 tree_words, level_start[SBL_TREE_LEVELS];
  sbl_u32 tree_levels;

  sbl_u32 *listed; // a do-all's words, and the objects that each held when it began
  sbl_u64 *listed_masks;
  sbl_u64 *listed_words; // how many; in `flags`, unless the list lies outside the heap

  sbl_class_place classes[SBL_MAX_CLASSES];
} sbl_heap_view;

// Some slots of one word. With no slots, it stands for failure.
typedef struct {
  sbl_u64 word, slots;
} sbl_grant;

SBL_HOT_CODE sbl_grant sbl_make_grant(sbl_u64 word, sbl_u64 slots) {
  sbl_grant grant = {word, slots};
  return grant;
}

SBL_HOT_CODE sbl_ref sbl_make_ref(sbl_u64 offset, unsigned class_id) {
  return (offset << SBL_CLASS_BITS | (class_id + 1)) << SBL_SLOT_BITS;
}

SBL_HOT_CODE unsigned sbl_ref_slot(sbl_ref ref) {
  return (unsigned)ref % 64;
}

SBL_HOT_CODE unsigned sbl_ref_class(sbl_ref ref) {
  return (unsigned)(ref >> SBL_SLOT_BITS) % (1 << SBL_CLASS_BITS) - 1;
}

SBL_HOT_CODE sbl_u64 sbl_ref_offset(sbl_ref ref) {
  return ref >> (SBL_SLOT_BITS + SBL_CLASS_BITS);
}

// The same reference with a whole address for its offset, as those of `system` always have.
SBL_HOT_CODE sbl_ref sbl_whole_ref(const sbl_heap_view *heap, sbl_ref ref) {
  return ref + ((sbl_u64)heap->data << (SBL_SLOT_BITS + SBL_CLASS_BITS));
}

// The reference to slot 0 of a word.
SBL_HOT_CODE sbl_ref sbl_word_ref(const sbl_heap_view *heap, unsigned class_id, sbl_u64 word) {
  if (heap->words_per_container == 1) return sbl_make_ref(word * heap->container_bytes, class_id);
  sbl_u32 container = (sbl_u32)word / (sbl_u32)heap->words_per_container;
  sbl_u64 within = word - container * heap->words_per_container;
  return sbl_make_ref(
      container * heap->container_bytes + within * 64 * heap->classes[class_id].stride, class_id);
}

SBL_HOT_CODE sbl_u64 sbl_ref_word(const sbl_heap_view *heap, sbl_ref ref) {
  sbl_u64 container = sbl_ref_offset(ref) / heap->container_bytes;
  if (heap->words_per_container == 1) return container;
  sbl_u32 within = (sbl_u32)(sbl_ref_offset(ref) - container * heap->container_bytes);
  return container * heap->words_per_container +
         within / (64 * heap->classes[sbl_ref_class(ref)].stride);
}

// Giving the class, where it is known, lets the compiler hoist the field's place out of loops.
SBL_HOT_CODE void *sbl_field(const sbl_heap_view *heap, sbl_ref ref, unsigned class_id,
                             unsigned field) {
  sbl_field_place place = heap->classes[class_id].fields[field];
  return (void *)((sbl_u64)heap->data + sbl_ref_offset(ref) + place.start +
                  sbl_ref_slot(ref) * place.stride);
}

#define SBL_FIELD(type, heap, ref, class_id, field) (*(type *)sbl_field(heap, ref, class_id, field))
