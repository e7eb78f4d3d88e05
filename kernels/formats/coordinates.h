// A list of entries, each a few indices and perhaps values, in the blocks that made it.
#pragma once

#include "core/memory.h"

#include <stdbool.h>

enum { SBL_MAX_INDICES = 8, SBL_MAX_VALUES = 2 }; // a complex number is two values

typedef struct {
  size_t count;
  bool wide; // the indices are uint64_t, not uint32_t
  void *indices[SBL_MAX_INDICES];
  double *values[SBL_MAX_VALUES];
} sbl_entry_block;

typedef struct {
  sbl_pool pool;
  int index_count, value_count;
  uint64_t count;
  uint64_t largest[SBL_MAX_INDICES];
  sbl_entry_block *blocks;
  size_t block_count, block_capacity;
  char *slab; // blocks are cut from large buffers, which get huge pages
  size_t slab_room;
  size_t block_room; // for entries that are pushed
} sbl_coordinates;

// Adds a block of `count` entries for the caller to fill. Not thread-safe.
sbl_status sbl_coordinates_extend(sbl_coordinates *list, size_t count, bool wide,
                                  sbl_entry_block *block);

// Adds one entry of two indices to a list that has only had entries pushed.
sbl_status sbl_coordinates_push(sbl_coordinates *list, bool wide, uint64_t row, uint64_t column,
                                double value);

// Makes an empty list refer to arrays that outlive it. `values` may be NULL.
sbl_status sbl_coordinates_borrow(sbl_coordinates *list, uint64_t count, int index_count,
                                  uint32_t *const *indices, double *values);
void sbl_coordinates_free(sbl_coordinates *list);

static inline uint64_t sbl_block_index(const sbl_entry_block *block, int side, size_t i) {
  return block->wide ? ((const uint64_t *)block->indices[side])[i]
                     : ((const uint32_t *)block->indices[side])[i];
}
