// Sums are in f64. At most eight terms are added in the values' own type first, pairwise.
#include "core/vector.h"
#include "sparse/tiles.h"

enum { PREFETCH_BYTES = 2048 };

// Each loop is written once, and inlined with `values` known to be NULL or not.

// A batch does all its loads before its first store. Where the processor may not let a load pass a
// store with an unknown address, as in most clouds, that is a third faster.
INLINED void add_singles(const sbl_single_entry *singles, uint32_t count, const real *values,
                         const real *segment, double *sums) {
  enum { BATCH = 8 };
  uint32_t i = 0;
  for (; i + BATCH <= count; i += BATCH) {
    uint32_t rows[BATCH];
    double terms[BATCH];
    __builtin_prefetch((const char *)(singles + i) + PREFETCH_BYTES);
#pragma GCC unroll 8
    for (int k = 0; k < BATCH; k++) {
      uint32_t both;
      memcpy(&both, &singles[i + k], sizeof both);
      rows[k] = both & 0xffff;
      terms[k] = segment[both >> 16] * (values ? values[i + k] : 1);
    }
#pragma GCC unroll 8
    for (int k = 0; k < BATCH; k++)
      sums[rows[k]] += terms[k];
  }
  for (; i < count; i++)
    sums[singles[i].row] += segment[singles[i].column] * (values ? values[i] : 1);
}

INLINED real group_sum(const sbl_entry_group *group, const real *values, const real *segment) {
  real pairs[SBL_GROUP_ENTRIES / 2];
#pragma GCC unroll 4
  for (size_t k = 0; k < SBL_GROUP_ENTRIES / 2; k++) {
    uint32_t two; // one load for two indices, since loads are what runs out first
    memcpy(&two, &group->columns[2 * k], sizeof two);
    pairs[k] = segment[two & 0xffff] * (values ? values[2 * k] : 1) +
               segment[two >> 16] * (values ? values[2 * k + 1] : 1);
  }
  return (pairs[0] + pairs[1]) + (pairs[2] + pairs[3]);
}

INLINED void add_groups(const sbl_entry_group *groups, uint32_t count, const real *values,
                        const real *segment, double *sums) {
  for (size_t g = 0; g < count; g++) {
    __builtin_prefetch((const char *)(groups + g) + PREFETCH_BYTES);
    sums[groups[g].row] +=
        group_sum(&groups[g], values ? values + g * SBL_GROUP_ENTRIES : NULL, segment);
  }
}

// The singles go first: they stream the segment into the cache, where the groups then find it.
INLINED void add_cell(const sbl_tile_cell *cell, const sbl_single_entry *room, const real *values,
                      const real *segment, double *sums) {
  uint32_t grouped = cell->groups * SBL_GROUP_ENTRIES;
  add_singles(room + grouped, cell->entries - grouped, values ? values + grouped : NULL, segment,
              sums);
  add_groups((const sbl_entry_group *)room, cell->groups, values, segment, sums);
}

static void sum_tile(const sbl_tiles *cut, const sbl_tile *tile, const void *vector, double *sums) {
  memset(sums, 0, tile->rows * sizeof *sums);
  for (const sbl_tile_cell *cell = tile->cells; cell < tile->cells + tile->cell_count; cell++) {
    const sbl_single_entry *room = (const sbl_single_entry *)cut->entries + cell->first_entry;
    const real *segment = (const real *)vector + cell->first_column;
    if (cut->values)
      add_cell(cell, room, (const real *)cut->values + cell->first_entry, segment, sums);
    else
      add_cell(cell, room, NULL, segment, sums);
  }
}

sbl_tile_loop *const SBL_SIMD_NAME(sbl_tile_loops) = sum_tile;
