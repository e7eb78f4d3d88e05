#include "formats/coordinates.h"

#include "core/cancel.h"
#include "core/integers.h"

#include <string.h>

enum { LARGEST_SLAB = 4 << 20, BORROWED_BLOCK = 1 << 16 };

static sbl_status cut_from_slab(sbl_coordinates *list, size_t bytes, void *result) {
  bytes = sbl_round_up(bytes, 64);
  if (bytes > list->slab_room) {
    size_t slab_bytes = sbl_max(bytes, sbl_min(sbl_pool_bytes(&list->pool) / 2, LARGEST_SLAB));
    SBL_TRY(SBL_NEW(&list->pool, list->slab, slab_bytes));
    list->slab_room = slab_bytes;
  }
  memcpy(result, &list->slab, sizeof list->slab);
  list->slab += bytes;
  list->slab_room -= bytes;
  return SBL_OK;
}

static sbl_status grow_block_table(sbl_coordinates *list) {
  SBL_TRY(sbl_enlarge(&list->pool, &list->blocks, list->block_count * sizeof *list->blocks,
                      (2 * list->block_capacity + 4) * sizeof *list->blocks));
  list->block_capacity = 2 * list->block_capacity + 4;
  return SBL_OK;
}

sbl_status sbl_coordinates_extend(sbl_coordinates *list, size_t count, bool wide,
                                  sbl_entry_block *block) {
  *block = (sbl_entry_block){.count = count, .wide = wide};
  if (count == 0) return SBL_OK;
  if (list->block_count == list->block_capacity) SBL_TRY(grow_block_table(list));
  for (int side = 0; side < list->index_count; side++)
    SBL_TRY(cut_from_slab(list, count * (wide ? 8 : 4), &block->indices[side]));
  for (int value = 0; value < list->value_count; value++)
    SBL_TRY(cut_from_slab(list, count * sizeof(double), &block->values[value]));
  list->blocks[list->block_count++] = *block;
  list->count += count;
  return SBL_OK;
}

sbl_status sbl_coordinates_push(sbl_coordinates *list, bool wide, uint64_t row, uint64_t column,
                                double value) {
  if (list->block_room == 0) {
    size_t room = sbl_clamp(list->count, 64, BORROWED_BLOCK);
    SBL_TRY(sbl_cancel_status());
    SBL_TRY(sbl_coordinates_extend(list, room, wide, &(sbl_entry_block){0}));
    list->count -= room;
    list->blocks[list->block_count - 1].count = 0;
    list->block_room = room;
  }
  sbl_entry_block *block = &list->blocks[list->block_count - 1];
  const uint64_t indices[] = {row, column};
  for (int side = 0; side < 2; side++) {
    list->largest[side] = sbl_max(list->largest[side], indices[side]);
    if (wide)
      ((uint64_t *)block->indices[side])[block->count] = indices[side];
    else
      ((uint32_t *)block->indices[side])[block->count] = (uint32_t)indices[side];
  }
  if (list->value_count) block->values[0][block->count] = value;
  block->count++;
  list->count++;
  list->block_room--;
  return SBL_OK;
}

sbl_status sbl_coordinates_borrow(sbl_coordinates *list, uint64_t count, int index_count,
                                  uint32_t *const *indices, double *values) {
  *list =
      (sbl_coordinates){.index_count = index_count, .value_count = values != NULL, .count = count};
  SBL_TRY(SBL_NEW(&list->pool, list->blocks, sbl_divide_up(count, BORROWED_BLOCK)));
  for (uint64_t first = 0; first < count; first += BORROWED_BLOCK) {
    sbl_entry_block *block = &list->blocks[list->block_count++];
    block->count = sbl_min(BORROWED_BLOCK, count - first);
    block->values[0] = values ? values + first : NULL;
    for (int side = 0; side < index_count; side++)
      block->indices[side] = indices[side] + first;
  }
  return SBL_OK;
}

void sbl_coordinates_free(sbl_coordinates *list) {
  sbl_pool_free(&list->pool);
  *list = (sbl_coordinates){0};
}
