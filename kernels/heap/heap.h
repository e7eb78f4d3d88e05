// An object heap: one region, of a size chosen at run time, that holds all that its allocator
// needs.
#pragma once

#include "core/memory.h"
#include "heap/view.h"
#include "measure/counts.h"

#include <stdbool.h>

#define SBL_MAX_HEAP_BYTES ((size_t)1 << 38) // so that a word's number fits in 32 bits

extern const char *const sbl_allocator_names[];

typedef struct {
  const char *name;
  uint32_t bytes;   // aligned to the greatest power of two, up to 8, that divides this
  uint32_t targets; // if it holds whole references: a bit for each class that they may name
  bool is_padding;  // never written, and so never moved; it comes last
} sbl_field_type;

typedef struct {
  const char *name;
  bool is_listed;                              // whether a do-all may visit it
  bool is_abstract;                            // it has no objects, so blocks are not sized for it
  sbl_field_type fields[SBL_MAX_CLASS_FIELDS]; // ends at the first with no name
} sbl_class_type;

typedef struct {
  sbl_pool pool;
  sbl_pool table_pool; // what `system` needs for a do-all, which is outside its cap
  sbl_pool class_pool; // the copy of a script's classes
  sbl_device device;
  bool coalesce;
  char *region;
  sbl_heap_view view; // for the classes of the last workload
  const sbl_class_type *classes;
  size_t overhead_bytes;
  unsigned kept_classes; // a script's, whose objects stay from one call to the next
  sbl_counts counts;     // of the last workload
} sbl_heap;

// Takes a zeroed struct, which the caller frees come what may. With `coalesce`, `scatter` gives its
// pages only the room that they would have if each warp's requests were merged into one chunk.
sbl_status sbl_heap_create(sbl_heap *heap, sbl_allocator allocator, size_t bytes, bool coalesce,
                           sbl_device device);
void sbl_heap_free(sbl_heap *heap);

// Lays an empty heap out for these classes, which must outlive it. SBL_OOM if it is too small even
// for the allocator's own bookkeeping.
sbl_status sbl_heap_format(sbl_heap *heap, const sbl_class_type *classes, unsigned count);

// Gives an empty heap a copy of these classes, for which it is not yet laid out.
sbl_status sbl_heap_keep_classes(sbl_heap *heap, const sbl_class_type *classes, unsigned count);
// Lays it out for them, unless that is done.
sbl_status sbl_heap_make_ready(sbl_heap *heap);

// How many objects of one class the heap could hold alone. 0 for `system`, which does not tell.
static inline uint64_t sbl_heap_capacity(const sbl_heap *heap, unsigned class_id) {
  const sbl_heap_view *view = &heap->view;
  return view->allocator == SBL_SYSTEM ? 0 : view->containers * view->classes[class_id].capacity;
}
