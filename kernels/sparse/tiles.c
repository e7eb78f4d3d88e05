#include "sparse/tiles.h"

#include "core/cancel.h"
#include "core/integers.h"
#include "core/machine.h"
#include "core/simd.h"

#include <string.h>

enum {
  SEGMENT = 1 << SBL_SEGMENT_BITS,
  MAX_TILE_ENTRIES = 1 << 21,
  LINE_BITS = 4, // singles are ordered only as far as the cache line that they read
  FEW_SINGLES = 256,
  LOOK_AHEAD = 48,
  L1_BYTES = 32 << 10,
  SAMPLES = 1024,
};

typedef sbl_tile_loop *tile_loop;
SBL_SIMD_TABLE(tile_loop, sbl_tile_loops);

sbl_tile_loop *sbl_tile_loop_for(sbl_dtype dtype) {
  return *sbl_tile_loops[sbl_simd_level()][dtype == SBL_F64];
}

uint32_t sbl_usual_tile_rows(void) {
  return (uint32_t)sbl_min(sbl_machine_core_cache() / 2 / sizeof(double), SBL_MAX_TILE_ROWS);
}

// Returns where the tile that starts at `first` ends. A hub may exceed `most_entries` on its own.
static uint32_t tile_end(const uint64_t *offsets, uint32_t n, uint32_t first, uint32_t most_rows,
                         uint64_t most_entries) {
  uint32_t end = first + 1;
  for (uint32_t span = (uint32_t)sbl_min(most_rows, n - first); span > 1; span -= span / 2)
    if (offsets[end + span / 2] - offsets[first] <= most_entries) end += span / 2;
  return end;
}

// Each thread gets several tiles, so that the last one to finish keeps nobody waiting long.
sbl_status sbl_cut_rows(sbl_pool *pool, const sbl_tile_source *source, uint32_t most_rows,
                        uint64_t least_entries, sbl_tiles *cut) {
  const uint64_t *offsets = source->offsets;
  uint32_t n = (uint32_t)source->csr.rows;
  uint64_t most_entries = sbl_clamp(source->csr.entries / SBL_TILES_PER_THREAD / source->threads,
                                    least_entries, MAX_TILE_ENTRIES);
  *cut = (sbl_tiles){0};
  for (uint32_t row = 0; row < n; cut->count++)
    row = tile_end(offsets, n, row, most_rows, most_entries);
  SBL_TRY(SBL_NEW(pool, cut->tiles, cut->count));
  for (uint32_t t = 0, row = 0; t < cut->count; row += cut->tiles[t++].rows) {
    cut->tiles[t] =
        (sbl_tile){row, tile_end(offsets, n, row, most_rows, most_entries) - row, 0, NULL};
    cut->most_rows = (uint32_t)sbl_max(cut->most_rows, cut->tiles[t].rows);
  }
  return SBL_OK;
}

// What one thread needs to fill a tile.
typedef struct {
  sbl_entry_group *next_group;
  sbl_single_entry *last_single;
  uint64_t first_entry;
  uint32_t entries;
  uint32_t in_row, in_groups; // of the current row's entries: all, and those still bound for groups
} segment_cursor;

typedef struct {
  const sbl_tile_source *source;
  sbl_pool *home;
  const sbl_tiles *cut;
  sbl_pool pool;
  size_t segments, capacity;
  segment_cursor *cursors;
  uint32_t *columns; // the tile's, relabelled; later a copy of a cell's singles
  double *values;    // the same for the values
} tile_builder;

static sbl_status make_room(tile_builder *job, size_t entries) {
  if (!job->cursors) SBL_TRY(SBL_NEW(&job->pool, job->cursors, job->segments));
  if (job->columns && entries <= job->capacity) return SBL_OK;
  sbl_release(&job->pool, job->columns);
  sbl_release(&job->pool, job->values);
  job->columns = NULL;
  job->values = NULL;
  job->capacity = entries + entries / 8;
  if (job->cut->values) SBL_TRY(SBL_NEW(&job->pool, job->values, job->capacity));
  return SBL_NEW(&job->pool, job->columns, job->capacity);
}

static uint64_t first_entry(const sbl_tile_source *source, uint32_t row) {
  return sbl_offset(&source->csr, source->order ? source->order[row] : row);
}

// Copies the tile's entries, relabelled, and counts those of each segment.
static void gather_entries(const tile_builder *job, const sbl_tile *tile) {
  const sbl_tile_source source = *job->source;
  segment_cursor *cursors = job->cursors;
  uint32_t *next = job->columns;
  memset(cursors, 0, job->segments * sizeof *cursors);
  for (uint32_t row = tile->first_row, end = row + tile->rows; row < end; row++) {
    if (row + 4 < end) __builtin_prefetch(source.csr.indices + first_entry(&source, row + 4));
    uint64_t first = first_entry(&source, row);
    uint64_t length = source.offsets[row + 1] - source.offsets[row];
    memcpy(next, source.csr.indices + first, length * sizeof *next);
    for (uint64_t i = 0; job->values && i < length; i++)
      job->values[next - job->columns + i] =
          sbl_element_real(source.csr.values, source.csr.dtype, first + i);
    next += length;
  }
  size_t count = (size_t)(next - job->columns);
  for (size_t i = 0; job->values && source.divisors && i < count; i++) {
    if (i + LOOK_AHEAD < count) __builtin_prefetch(source.divisors + job->columns[i + LOOK_AHEAD]);
    if (job->values[i] != 0) job->values[i] /= source.divisors[job->columns[i]];
  }
  const uint32_t *position = source.position;
  for (uint32_t *at = job->columns; position && at < next; at++) {
    if (at + LOOK_AHEAD < next) __builtin_prefetch(position + at[LOOK_AHEAD]);
    *at = position[*at];
  }
  for (const uint32_t *at = job->columns; at < next; at++)
    cursors[*at >> SBL_SEGMENT_BITS].entries++;
}

static sbl_status place_cells(const tile_builder *job, sbl_tile *tile) {
  uint64_t entry = job->source->offsets[tile->first_row];
  for (segment_cursor *cursor = job->cursors; cursor < job->cursors + job->segments; cursor++) {
    sbl_single_entry *room = (sbl_single_entry *)job->cut->entries + entry;
    cursor->first_entry = entry;
    cursor->next_group = (sbl_entry_group *)room;
    cursor->last_single = room + cursor->entries;
    entry += cursor->entries;
    tile->cell_count += cursor->entries > 0;
  }
  return SBL_NEW(job->home, tile->cells, tile->cell_count);
}

static uint32_t groups_so_far(const tile_builder *job, const segment_cursor *cursor) {
  return (uint32_t)(cursor->next_group - (sbl_entry_group *)((sbl_single_entry *)job->cut->entries +
                                                             cursor->first_entry));
}

// Of a row's entries from one segment, the first few are singles, so that the rest fill whole
// groups.
static void deal_row(const tile_builder *job, uint16_t local_row, size_t first, uint32_t length) {
  const uint32_t *columns = job->columns + first;
  segment_cursor *cursors = job->cursors;
  void *values = job->cut->values;
  for (uint32_t i = 0; i < length; i++)
    cursors[columns[i] >> SBL_SEGMENT_BITS].in_row++;
  for (uint32_t i = 0; i < length; i++) {
    segment_cursor *cursor = &cursors[columns[i] >> SBL_SEGMENT_BITS];
    uint32_t left = --cursor->in_row;
    uint64_t value_at = 0;
    if (cursor->in_groups == 0 && left % SBL_GROUP_ENTRIES != SBL_GROUP_ENTRIES - 1) {
      *--cursor->last_single = (sbl_single_entry){local_row, (uint16_t)columns[i]};
      value_at = (uint64_t)(cursor->last_single - (sbl_single_entry *)job->cut->entries);
    } else {
      uint32_t slot = SBL_GROUP_ENTRIES - 1 - left % SBL_GROUP_ENTRIES;
      if (values)
        value_at =
            cursor->first_entry + (uint64_t)groups_so_far(job, cursor) * SBL_GROUP_ENTRIES + slot;
      cursor->next_group->columns[slot] = (uint16_t)columns[i];
      cursor->next_group->row = local_row;
      cursor->next_group += slot == SBL_GROUP_ENTRIES - 1;
      cursor->in_groups = left;
    }
    if (values) sbl_set_real(values, job->source->dtype, value_at, job->values[first + i]);
  }
}

static void sort_singles(const tile_builder *job, sbl_single_entry *singles, uint32_t count) {
  if (count < FEW_SINGLES) return;
  uint32_t next[(SEGMENT >> LINE_BITS) + 1] = {0};
  sbl_single_entry *copy = (sbl_single_entry *)job->columns;
  void *values = job->cut->values;
  sbl_dtype dtype = job->source->dtype;
  uint64_t first = (uint64_t)(singles - (sbl_single_entry *)job->cut->entries);
  memcpy(copy, singles, count * sizeof *singles);
  for (uint32_t i = 0; values && i < count; i++)
    job->values[i] = sbl_element_real(values, dtype, first + i);
  for (uint32_t i = 0; i < count; i++)
    next[(copy[i].column >> LINE_BITS) + 1]++;
  for (size_t line = 1; line < SBL_COUNT(next); line++)
    next[line] += next[line - 1];
  for (uint32_t i = 0; i < count; i++) {
    uint32_t to = next[copy[i].column >> LINE_BITS]++;
    singles[to] = copy[i];
    if (values) sbl_set_real(values, dtype, first + to, job->values[i]);
  }
}

static sbl_status fill_tile(tile_builder *job, sbl_tile *tile) {
  const uint64_t *offsets = job->source->offsets + tile->first_row;
  SBL_TRY(make_room(job, offsets[tile->rows] - offsets[0]));
  gather_entries(job, tile);
  SBL_TRY(place_cells(job, tile));
  for (uint32_t row = 0; row < tile->rows; row++)
    deal_row(job, (uint16_t)row, offsets[row] - offsets[0],
             (uint32_t)(offsets[row + 1] - offsets[row]));
  sbl_tile_cell *cell = tile->cells;
  for (size_t segment = 0; segment < job->segments; segment++) {
    const segment_cursor *cursor = &job->cursors[segment];
    if (cursor->entries == 0) continue;
    *cell = (sbl_tile_cell){cursor->first_entry, (uint32_t)(segment * SEGMENT), cursor->entries,
                            groups_so_far(job, cursor)};
    sort_singles(job, cursor->last_single, cell->entries - cell->groups * SBL_GROUP_ENTRIES);
    cell++;
  }
  return SBL_OK;
}

sbl_status sbl_make_tiles(sbl_pool *pool, const sbl_tile_source *source, uint32_t most_rows,
                          sbl_tiles *cut) {
  uint64_t entries = source->csr.entries;
  SBL_TRY(sbl_cut_rows(pool, source, most_rows, 1 << 14, cut));
  SBL_TRY(sbl_allocate(pool, SBL_CPU, entries, sizeof(sbl_single_entry), &cut->entries));
  if (source->csr.values)
    SBL_TRY(sbl_allocate(pool, SBL_CPU, entries, sbl_dtype_bytes(source->dtype), &cut->values));

  _Atomic sbl_status status = SBL_OK;
#pragma omp parallel
  {
    tile_builder job = {.source = source,
                        .home = pool,
                        .cut = cut,
                        .segments = sbl_divide_up(source->csr.columns, SEGMENT)};
#pragma omp for schedule(dynamic)
    for (uint32_t t = 0; t < cut->count; t++)
      if (status == SBL_OK && !sbl_cancelled())
        sbl_keep_failure(&status, fill_tile(&job, &cut->tiles[t]));
    sbl_pool_free(&job.pool);
  }
  return status == SBL_OK ? sbl_cancel_status() : status;
}

static uint64_t sampled_entry(const sbl_storage *csr, int nth) {
  return (uint64_t)((nth + 0.5) / SAMPLES * (double)csr->entries);
}

bool sbl_is_skewed(const sbl_storage *csr, const uint32_t *column_counts) {
  int in_long_columns = 0;
  for (int nth = 0; nth < SAMPLES && csr->entries; nth++)
    in_long_columns += column_counts[csr->indices[sampled_entry(csr, nth)]] >
                       4 * sbl_divide_up(csr->entries, csr->columns);
  return in_long_columns > SAMPLES / 4;
}

static bool is_near(uint64_t a, uint64_t b, uint64_t distance) {
  return sbl_max(a, b) - sbl_min(a, b) < distance;
}

bool sbl_tiles_pay(const sbl_storage *csr, sbl_dtype dtype) {
  uint64_t cached = L1_BYTES / sbl_dtype_bytes(dtype);
  if (csr->columns <= cached || csr->entries < SAMPLES) return false;
  int nearby = 0;
  for (int nth = 0; nth < SAMPLES; nth++) {
    uint64_t entry = sampled_entry(csr, nth);
    uint64_t row = 0;
    for (uint64_t span = csr->rows; span > 1; span -= span / 2)
      if (sbl_offset(csr, row + span / 2) <= entry) row += span / 2;
    // Near the diagonal, or on a line of the cache that the row above has just read.
    uint64_t column = csr->indices[entry];
    uint64_t end = sbl_offset(csr, row);
    uint64_t above =
        sbl_lower_bound(csr->indices, sbl_offset(csr, row - !!row), end, column - !!column);
    nearby +=
        is_near(row, column, cached) || (above < end && is_near(csr->indices[above], column, 2) &&
                                         end - sbl_offset(csr, row - 1) < cached / 16);
  }
  return nearby <= SAMPLES * 9 / 10;
}
