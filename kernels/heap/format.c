// Laying a heap out for its classes: the containers first, then the allocator's bookkeeping.
#include "core/integers.h"
#include "core/size.h"
#include "heap/heap.h"

#include <stddef.h>
#include <string.h>

enum {
  PAGE_BYTES = 4096,
  MAX_OBJECT_BYTES = PAGE_BYTES,
  CHUNK_GRAIN = 16,
  WARP_REQUESTS = 32,
  WANTED_SLABS = 256,
  LARGEST_SLAB = 4 << 20,
  MAX_SHARDS = 64, // sbl_transit_begin picks one with six bits
  BYTES_PER_SHARD = 64 << 10,
};

static uint32_t alignment_of(uint32_t bytes) {
  return (uint32_t)sbl_min(bytes & -bytes, 8);
}

// The most aligned fields come first, so there is no padding between them. With `slots` above 1
// each field is an array. Returns the bytes used.
static uint32_t place_fields(const sbl_class_type *type, uint32_t slots, sbl_class_place *place) {
  uint32_t start = 0;
  for (uint32_t alignment = 8; alignment > 0; alignment /= 2)
    for (int f = 0; f < SBL_MAX_CLASS_FIELDS && type->fields[f].name; f++) {
      uint32_t bytes = type->fields[f].bytes;
      if (alignment_of(bytes) != alignment) continue;
      place->fields[f] = (sbl_field_place){start, slots > 1 ? bytes : place->stride};
      start += bytes * slots;
    }
  return start;
}

// Halloc's size classes: the powers of two from 16, and the numbers half way between.
static uint32_t slab_size_class(uint32_t bytes) {
  uint32_t power = 1U << sbl_bit_width(sbl_max(bytes, 16) - 1);
  return power > 16 && bytes <= power / 4 * 3 ? power / 4 * 3 : power;
}

static uint64_t container_bytes(const sbl_heap_view *view, uint32_t smallest, uint32_t largest) {
  switch (view->allocator) {
    case SBL_SOA: return sbl_round_up(sbl_max(64 * smallest, largest), 64);
    case SBL_SCATTER: return PAGE_BYTES;
    case SBL_SLAB:
      return sbl_clamp(1ULL << sbl_bit_width(view->bytes / WANTED_SLABS / 2), PAGE_BYTES,
                       LARGEST_SLAB);
    case SBL_BITMAP: return 64 * sbl_round_up(largest, 8);
    default: return 64 * sbl_max(smallest, CHUNK_GRAIN); // enough places in the table for the cap
  }
}

static void place_class(sbl_heap *heap, const sbl_class_type *type, sbl_class_place *place) {
  const sbl_heap_view *view = &heap->view;
  uint32_t container = (uint32_t)view->container_bytes;
  switch (view->allocator) {
    case SBL_SOA: place->stride = place->bytes; break;
    case SBL_BITMAP: place->stride = container / 64; break;
    case SBL_SCATTER: place->stride = (uint32_t)sbl_round_up(place->bytes, CHUNK_GRAIN); break;
    case SBL_SLAB: place->stride = slab_size_class(place->bytes); break;
    case SBL_SYSTEM:
      place->stride = (uint32_t)sbl_round_up(place->bytes, 4) + (type->is_listed ? 4 : 0);
      break;
  }
  place->capacity = view->allocator == SBL_SYSTEM ? 64 : container / sbl_max(place->stride, 1);
  if (view->allocator == SBL_SOA) place->capacity = (uint32_t)sbl_min(place->capacity, 64);
  uint32_t merged = WARP_REQUESTS * place->stride + CHUNK_GRAIN; // with a count of its users
  if (heap->coalesce && merged <= container) place->capacity = container / merged * WARP_REQUESTS;
  place_fields(type, view->allocator == SBL_SOA ? place->capacity : 1, place);
}

static sbl_status place_classes(sbl_heap *heap, const sbl_class_type *classes) {
  sbl_heap_view *view = &heap->view;
  uint32_t smallest = MAX_OBJECT_BYTES;
  uint32_t largest = 1;
  for (unsigned c = 0; c < view->class_count; c++) {
    sbl_class_place *place = &view->classes[c];
    place->bytes = place_fields(&classes[c], 1, place);
    place->is_listed = classes[c].is_listed;
    if (place->bytes == 0 || place->bytes > MAX_OBJECT_BYTES)
      return sbl_fail(SBL_ARGUMENT, "an object has from 1 to %d bytes, and a %s has %u",
                      MAX_OBJECT_BYTES, classes[c].name, place->bytes);
    if (!classes[c].is_abstract) smallest = (uint32_t)sbl_min(smallest, place->bytes);
    largest = (uint32_t)sbl_max(largest, place->bytes);
  }
  view->container_bytes = container_bytes(view, (uint32_t)sbl_min(smallest, largest), largest);
  view->words_per_container = 1;
  for (unsigned c = 0; c < view->class_count; c++) {
    place_class(heap, &classes[c], &view->classes[c]);
    view->words_per_container =
        sbl_max(view->words_per_container, sbl_divide_up(view->classes[c].capacity, 64));
  }
  return SBL_OK;
}

static bool needs_table(const sbl_heap_view *view) {
  for (unsigned c = 0; c < view->class_count; c++)
    if (view->classes[c].is_listed) return true;
  return false;
}

// The bits in tree 0 stand for blocks in `soa`, and for slots in `bitmap` and `system`.
static uint64_t tree_bits(const sbl_heap_view *view) {
  if (view->allocator == SBL_SOA) return view->containers;
  return view->allocator == SBL_BITMAP || view->allocator == SBL_SYSTEM ? view->containers * 64 : 0;
}

static void shape_trees(sbl_heap_view *view) {
  view->tree_levels = 0;
  view->tree_words = 0;
  uint64_t words = tree_bits(view);
  do {
    words = sbl_max(sbl_divide_up(words, 64), 1);
    view->level_start[view->tree_levels++] = view->tree_words;
    view->tree_words += words;
  } while (words > 1);
}

static void *carve(uintptr_t *next, uint64_t bytes) {
  void *start = (void *)*next;
  *next += sbl_round_up(bytes, 64);
  return start;
}

// Places the bookkeeping for `containers` at `address`, and returns its size.
static size_t place_bookkeeping(sbl_heap_view *view, uint64_t containers, uintptr_t address) {
  sbl_allocator kind = view->allocator;
  bool is_counted = kind == SBL_SCATTER || kind == SBL_SLAB;
  view->containers = containers;
  view->words = containers * view->words_per_container;
  view->transit_shards = (uint32_t)sbl_clamp(view->bytes / BYTES_PER_SHARD, 1, MAX_SHARDS);
  view->head_count = (uint32_t)sbl_clamp(containers / 16, 1, 32);
  shape_trees(view);
  uint64_t trees = is_counted ? 0 : 1 + view->class_count * (kind == SBL_SOA ? 2 : 1);
  uint64_t masks = kind == SBL_BITMAP ? 0 : view->words * (kind == SBL_SYSTEM ? 64 : 1);
  uint64_t hints = kind == SBL_SCATTER ? sbl_divide_up(containers, 64)
                   : kind == SBL_SLAB  ? view->head_count * SBL_MAX_CLASSES
                                       : 0;
  uintptr_t next = address;
  view->listed_words = (sbl_u64 *)(next + offsetof(sbl_heap_flags, listed_words));
  view->flags = carve(&next, sizeof *view->flags);
  view->transits = carve(&next, 8 * SBL_LINE_WORDS * view->transit_shards);
  view->trees = carve(&next, 8 * trees * view->tree_words);
  view->masks = carve(&next, 8 * masks);
  view->states = carve(&next, is_counted || kind == SBL_SOA ? 8 * containers : 0);
  view->hints = carve(&next, 8 * hints);
  view->listed = carve(&next, 4 * view->words);
  view->listed_masks = carve(&next, 8 * view->words);
  return next - address;
}

static uint64_t most_containers(sbl_heap_view *view) {
  if (view->allocator == SBL_SYSTEM) // a place in its table has 32 bits
    return needs_table(view) ? sbl_min(view->bytes / view->container_bytes + 1, UINT32_MAX / 64)
                             : 0;
  uint64_t count = 0;
  for (uint64_t span = view->bytes / view->container_bytes + 1; span > 1; span -= span / 2) {
    uint64_t tried = count + span / 2;
    if (tried * view->container_bytes + place_bookkeeping(view, tried, 0) <= view->bytes)
      count = tried;
  }
  return count;
}

static void mark_all_free(const sbl_heap_view *view, sbl_u64 *tree) {
  uint64_t bits = tree_bits(view);
  for (unsigned level = 0; level < view->tree_levels; level++, bits = sbl_divide_up(bits, 64))
    for (uint64_t word = 0; word * 64 < bits; word++)
      tree[view->level_start[level] + word] = sbl_low_bits(bits - word * 64);
}

static sbl_status write_bookkeeping(sbl_heap *heap, char *address, size_t bytes) {
  const sbl_heap_view *view = &heap->view;
  SBL_TRY(sbl_zero(address, heap->device, bytes));
  if (tree_bits(view) == 0) return SBL_OK;
  sbl_pool pool = {0};
  sbl_u64 *tree = NULL;
  SBL_TRY(SBL_NEW(&pool, tree, view->tree_words));
  mark_all_free(view, tree);
  sbl_status status = sbl_copy(view->trees, heap->device, tree, SBL_CPU, 8 * view->tree_words);
  sbl_pool_free(&pool);
  return status;
}

static sbl_status lay_out(sbl_heap *heap, const sbl_class_type *classes) {
  sbl_heap_view *view = &heap->view;
  SBL_TRY(place_classes(heap, classes));
  uint64_t containers = most_containers(view);
  size_t bytes = place_bookkeeping(view, containers, 0);
  char *address = NULL;
  if (view->allocator == SBL_SYSTEM) {
    SBL_TRY(SBL_NEW_ON(&heap->table_pool, heap->device, address, bytes));
    heap->overhead_bytes = bytes;
  } else if (bytes > view->bytes) {
    return sbl_fail(
        SBL_OOM, "out of memory: %s needs %zu bytes for its own bookkeeping, and the heap has %lu",
        sbl_allocator_names[view->allocator], bytes, view->bytes);
  } else {
    address = heap->region + containers * view->container_bytes;
    heap->overhead_bytes = view->bytes - containers * view->container_bytes;
  }
  place_bookkeeping(view, containers, (uintptr_t)address);
  return write_bookkeeping(heap, address, bytes);
}

sbl_status sbl_heap_format(sbl_heap *heap, const sbl_class_type *classes, unsigned count) {
  const sbl_heap_view blank = {
      .allocator = heap->view.allocator, .data = heap->region, .bytes = heap->view.bytes};
  if (count < 1 || count > SBL_MAX_CLASSES)
    return sbl_fail(SBL_ARGUMENT, "a heap has from 1 to %d classes", SBL_MAX_CLASSES);
  sbl_pool_free(&heap->table_pool);
  heap->view = blank;
  heap->view.class_count = count;
  heap->classes = classes;
  sbl_status status = lay_out(heap, classes);
  if (status != SBL_OK) {
    heap->view = blank;
    heap->overhead_bytes = blank.bytes;
  }
  return status;
}
