// The CPU's layout for repeated products with a vector that does not fit in a core's first cache.
// SpMV and PageRank share it.
//
// The rows are cut into tiles, whose f64 sums stay in L2, and the columns into segments of 2^16. A
// cell holds the entries from one segment to one tile, so both ends of an entry fit in 16 bits.
// Within a cell, eight entries to the same row make a group, which is added up in registers and
// costs 2.25 bytes an entry. The other entries are singles: 4 bytes each, ordered by column, so
// that they read the segment as a stream. Where the columns' counts are skewed, they are relabelled
// by count, which gathers most entries into the first segments, and there into groups.
#pragma once

#include "array/array.h"

enum { SBL_SEGMENT_BITS = 16, SBL_GROUP_ENTRIES = 8 };

typedef struct {
  uint16_t columns[SBL_GROUP_ENTRIES];
  uint16_t row;
} sbl_entry_group;

typedef struct {
  uint16_t row, column;
} sbl_single_entry;

// A cell's entries have 4 bytes each in the layout's one array. The groups fill that room from the
// front and the singles from the back. The values, if any, are in the same order.
typedef struct {
  uint64_t first_entry;
  uint32_t first_column, entries, groups;
} sbl_tile_cell;

typedef struct {
  uint32_t first_row, rows;
  uint32_t cell_count;
  sbl_tile_cell *cells; // those that have entries
} sbl_tile;

typedef struct {
  uint32_t count, most_rows;
  sbl_tile *tiles;
  void *entries, *values;
} sbl_tiles;

// Row r of the layout is row order[r] of `csr`, and column c becomes position[c].
typedef struct {
  sbl_storage csr;                  // on the host, with or without values
  const uint32_t *order, *position; // NULL for no change
  const uint64_t *offsets;          // of the rows in the layout's order
  const double *divisors;           // NULL, or by column, for each of its values that is not zero
  sbl_dtype dtype;                  // of the layout's values
  int threads;
} sbl_tile_source;

enum { SBL_MAX_TILE_ROWS = 1 << 16, SBL_TILES_PER_THREAD = 8 };

// Whose sums take half of a core's cache.
uint32_t sbl_usual_tile_rows(void);

// Makes tiles with no cells, of at least `least_entries` where they have the rows for that.
sbl_status sbl_cut_rows(sbl_pool *pool, const sbl_tile_source *source, uint32_t most_rows,
                        uint64_t least_entries, sbl_tiles *cut);
sbl_status sbl_make_tiles(sbl_pool *pool, const sbl_tile_source *source, uint32_t most_rows,
                          sbl_tiles *cut);

// These judge by a sample of the entries. Tiles pay once the vector's elements that a row reads are
// not in L1. Relabelling pays when many entries are in columns far longer than the mean.
bool sbl_tiles_pay(const sbl_storage *csr, sbl_dtype dtype);
bool sbl_is_skewed(const sbl_storage *csr, const uint32_t *column_counts);

// Sorting the columns by this key of 5 bits relabels them. Those within a factor of two in count
// keep their order, and so whatever locality they had.
static inline uint32_t sbl_column_coldness(uint32_t count) {
  return count ? (uint32_t)__builtin_clz(count) - 1 : 31;
}

// Sets sums[0] up to sums[tile->rows], from a vector in the layout's labels.
typedef void sbl_tile_loop(const sbl_tiles *cut, const sbl_tile *tile, const void *vector,
                           double *sums);
sbl_tile_loop *sbl_tile_loop_for(sbl_dtype dtype);

// The distance between threads' sums, which keeps one's prefetches out of the next one's.
static inline size_t sbl_tile_sums_stride(const sbl_tiles *cut) {
  return cut->most_rows / 512 * 512 + 1024;
}
