// Finds the ids that occur, and replaces each by its rank among them. Ids that are not too spread
// out are marked in a bitmap. Others are sorted, and looked up through a table of their top bits.
#include "sparse/numbering.h"

#include "core/cancel.h"
#include "core/integers.h"
#include "parallel/scan.h"
#include "parallel/sort.h"

#include <string.h>

enum { ENDS = 2 }; // of an edge

typedef struct {
  sbl_pool pool;
  uint64_t count;
  uint64_t *present; // a bit for each id; NULL where the ids are sorted instead
  uint64_t *sorted;
  int shift;        // an id's group is id >> shift: a word of the bitmap, or a range of `sorted`
  uint64_t *before; // the number of ids below each group
} numbering;

static sbl_status mark_ids(numbering *ids, const sbl_coordinates *edges, uint64_t largest) {
  size_t words = largest / 64 + 1;
  ids->shift = 6;
  SBL_TRY(SBL_NEW(&ids->pool, ids->present, words));
  SBL_TRY(SBL_NEW(&ids->pool, ids->before, words));
  uint64_t *present = ids->present;
#pragma omp parallel for schedule(dynamic)
  for (size_t b = 0; b < edges->block_count; b++) {
    const sbl_entry_block block = edges->blocks[b];
    for (int side = 0; side < ENDS && !sbl_cancelled(); side++)
      for (size_t i = 0; i < block.count; i++) {
        uint64_t id = sbl_block_index(&block, side, i);
        uint64_t bit = 1ULL << id % 64;
        if (!(__atomic_load_n(&present[id / 64], __ATOMIC_RELAXED) & bit))
          __atomic_fetch_or(&present[id / 64], bit, __ATOMIC_RELAXED);
      }
  }
#pragma omp parallel for schedule(static)
  for (size_t word = 0; word < words; word++)
    ids->before[word] = (uint64_t)__builtin_popcountll(present[word]);
  ids->count = sbl_prefix_sum(ids->before, words);
  return sbl_cancel_status();
}

static sbl_status sort_ids(numbering *ids, const sbl_coordinates *edges, uint64_t largest) {
  sbl_sortable items = {0};
  uint64_t *starts = NULL;
  SBL_TRY(sbl_sortable_resize(&items, &ids->pool, ENDS * edges->count, false));
  SBL_TRY(SBL_NEW(&ids->pool, starts, edges->block_count));
  for (size_t b = 1; b < edges->block_count; b++)
    starts[b] = starts[b - 1] + ENDS * edges->blocks[b - 1].count;
#pragma omp parallel for schedule(dynamic)
  for (size_t b = 0; b < edges->block_count; b++)
    for (size_t i = 0; i < ENDS * edges->blocks[b].count; i++)
      items.keys[starts[b] + i] = sbl_block_index(&edges->blocks[b], (int)(i % ENDS), i / ENDS);
  SBL_TRY(sbl_radix_sort(&items, 0, sbl_bit_width(largest)));
  sbl_release(&ids->pool, items.spare_keys);

  ids->sorted = items.keys;
  for (size_t i = 0; i < items.count; i++)
    if (ids->count == 0 || ids->sorted[i] != ids->sorted[ids->count - 1])
      ids->sorted[ids->count++] = ids->sorted[i];

  ids->shift = sbl_bit_width(largest / ids->count);
  size_t groups = (largest >> ids->shift) + 2;
  SBL_TRY(SBL_NEW(&ids->pool, ids->before, groups));
  for (size_t i = 0; i < ids->count; i++)
    ids->before[ids->sorted[i] >> ids->shift]++;
  sbl_prefix_sum(ids->before, groups);
  return SBL_OK;
}

static inline uint32_t rank_of(const numbering *ids, uint64_t id) {
  uint64_t rank = ids->before[id >> ids->shift];
  if (ids->present)
    return (uint32_t)rank + __builtin_popcountll(ids->present[id / 64] & ((1ULL << id % 64) - 1));
  for (uint64_t span = ids->before[(id >> ids->shift) + 1] - rank; span > 1; span -= span / 2)
    if (ids->sorted[rank + span / 2] <= id) rank += span / 2;
  return (uint32_t)rank;
}

static sbl_status list_ids(sbl_pool *pool, sbl_id_order *order, const numbering *ids,
                           uint64_t largest) {
  order->count = (uint32_t)ids->count;
  order->first = (int64_t)(largest - (ids->count - 1));
  bool has_no_gaps = ids->present ? rank_of(ids, (uint64_t)order->first) == 0
                                  : ids->sorted[0] == (uint64_t)order->first;
  if (has_no_gaps) return SBL_OK;
  if (!ids->present)
    return sbl_clone(pool, SBL_CPU, ids->sorted, SBL_CPU, ids->count * sizeof *order->ids,
                     &order->ids);
  SBL_TRY(SBL_NEW(pool, order->ids, ids->count));
#pragma omp parallel for schedule(static)
  for (size_t word = 0; word <= largest / 64; word++) {
    int64_t *next = order->ids + ids->before[word];
    for (uint64_t bits = ids->present[word]; bits; bits &= bits - 1)
      *next++ = (int64_t)(word * 64) + __builtin_ctzll(bits);
  }
  return SBL_OK;
}

// A wide block is narrowed in place: each write lands on bytes that were already read.
static void renumber_block(const sbl_id_order *order, const numbering *ids,
                           sbl_entry_block *block) {
  const sbl_entry_block old = *block;
  for (int side = 0; side < ENDS; side++)
    for (size_t i = 0; i < old.count; i++) {
      uint64_t id = sbl_block_index(&old, side, i);
      uint32_t vertex = order->ids ? rank_of(ids, id) : (uint32_t)(id - (uint64_t)order->first);
      memcpy((char *)old.indices[side] + i * sizeof vertex, &vertex, sizeof vertex);
    }
  block->wide = false;
}

static sbl_status number(sbl_pool *pool, sbl_id_order *order, sbl_coordinates *edges,
                         numbering *ids) {
  uint64_t largest = sbl_max(edges->largest[0], edges->largest[1]);
  SBL_TRY(largest / 64 <= edges->count ? mark_ids(ids, edges, largest)
                                       : sort_ids(ids, edges, largest));
  if (ids->count > INT32_MAX)
    return sbl_fail(SBL_INPUT, "%lu vertices are past the limit of 2^31 - 1", ids->count);
  SBL_TRY(list_ids(pool, order, ids, largest));
#pragma omp parallel for schedule(dynamic)
  for (size_t b = 0; b < edges->block_count; b++)
    if (!sbl_cancelled()) renumber_block(order, ids, &edges->blocks[b]);
  return sbl_cancel_status();
}

sbl_status sbl_number_ids(sbl_pool *pool, sbl_coordinates *edges, sbl_id_order *order) {
  numbering ids = {0};
  *order = (sbl_id_order){0};
  sbl_status status = number(pool, order, edges, &ids);
  sbl_pool_free(&ids.pool);
  return status;
}
