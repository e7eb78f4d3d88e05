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

// What one thread needs to fill a tile. It deals the entries into their cells as singles, and then
// packs each cell where it lies.
typedef struct {
  const sbl_tile_source *source;
  sbl_pool *home;
  const sbl_tiles *cut;
  sbl_pool pool;
  size_t segments, capacity;
  uint32_t *starts;  // by segment, and one more: at first the counts of their entries
  uint32_t *columns; // the tile's, relabelled; later a cell's singles
  uint32_t *places;  // of each entry in its cell
  double *values;    // as `columns`
} tile_builder;

static sbl_status make_room(tile_builder *job, size_t entries) {
  if (job->columns && entries <= job->capacity) return SBL_OK;
  sbl_pool_free(&job->pool);
  job->columns = NULL;
  job->capacity = entries + entries / 8;
  SBL_TRY(SBL_NEW(&job->pool, job->starts, job->segments + 1));
  SBL_TRY(SBL_NEW_UNWRITTEN(&job->pool, SBL_CPU, job->places, job->capacity));
  if (job->cut->values) SBL_TRY(SBL_NEW_UNWRITTEN(&job->pool, SBL_CPU, job->values, job->capacity));
  return SBL_NEW_UNWRITTEN(&job->pool, SBL_CPU, job->columns, job->capacity);
}

static uint64_t first_entry(const sbl_tile_source *source, uint32_t row) {
  return sbl_offset(&source->csr, source->order ? source->order[row] : row);
}

// Copies the tile's entries, relabelled, and gives their count.
static size_t gather_entries(const tile_builder *job, const sbl_tile *tile) {
  const sbl_tile_source source = *job->source;
  uint32_t *next = job->columns;
  const uint32_t end = tile->first_row + tile->rows;
  const uint32_t rows = source.order ? 1 : tile->rows; // that lie together
  for (uint32_t row = tile->first_row; row < end; row += rows) {
    if (source.order && row + 8 < end)
      __builtin_prefetch(source.csr.indices + first_entry(&source, row + 8));
    uint64_t first = first_entry(&source, row);
    uint64_t length = source.offsets[row + rows] - source.offsets[row];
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
  return count;
}

// The places are found first, so that no store's address waits for the store before it.
static void deal_entries(const tile_builder *job, const sbl_tile *tile, size_t count) {
  const uint64_t *offsets = job->source->offsets + tile->first_row;
  const uint32_t *columns = job->columns;
  uint32_t *starts = job->starts;
  uint32_t *places = job->places;
  memset(starts, 0, (job->segments + 1) * sizeof *starts);
  for (size_t i = 0; i < count; i++)
    places[i] = starts[(columns[i] >> SBL_SEGMENT_BITS) + 1]++;
  for (size_t segment = 0; segment < job->segments; segment++)
    starts[segment + 1] += starts[segment];
  for (size_t i = 0; i < count; i++)
    places[i] += starts[columns[i] >> SBL_SEGMENT_BITS];
  sbl_single_entry *room = (sbl_single_entry *)job->cut->entries + offsets[0];
  for (size_t row = 0, i = 0; row < tile->rows; row++)
    for (size_t end = offsets[row + 1] - offsets[0]; i < end; i++)
      room[places[i]] = (sbl_single_entry){(uint16_t)row, (uint16_t)columns[i]};
  for (size_t i = 0; job->values && i < count; i++)
    sbl_set_real(job->cut->values, job->source->dtype, offsets[0] + places[i], job->values[i]);
}

// Makes the groups, which take less room than they came from, and sets the singles aside.
static uint32_t pack_groups(const tile_builder *job, sbl_tile_cell *cell) {
  sbl_single_entry *room = (sbl_single_entry *)job->cut->entries + cell->first_entry;
  sbl_single_entry *singles = (sbl_single_entry *)job->columns;
  const sbl_dtype dtype = job->source->dtype;
  const size_t bytes = sbl_dtype_bytes(dtype);
  char *values = job->values ? (char *)job->cut->values + cell->first_entry * bytes : NULL;
  size_t groups = 0;
  uint32_t count = 0;
  for (size_t i = 0, end = cell->entries; i < end;) {
    if (i + SBL_GROUP_ENTRIES > end || room[i + SBL_GROUP_ENTRIES - 1].row != room[i].row) {
      if (values) job->values[count] = sbl_element_real(values, dtype, i);
      singles[count++] = room[i++];
      continue;
    }
    sbl_entry_group group = {.row = room[i].row};
#pragma GCC unroll 8
    for (int k = 0; k < SBL_GROUP_ENTRIES; k++)
      group.columns[k] = room[i + k].column;
    memcpy((char *)room + groups * sizeof group, &group, sizeof group);
    if (values)
      memmove(values + groups * SBL_GROUP_ENTRIES * bytes, values + i * bytes,
              SBL_GROUP_ENTRIES * bytes);
    groups++;
    i += SBL_GROUP_ENTRIES;
  }
  cell->groups = (uint32_t)groups;
  return count;
}

// Puts back the singles that were set aside, from entry `first` on.
static void sort_singles(const tile_builder *job, uint64_t first, uint32_t count) {
  const sbl_single_entry *aside = (const sbl_single_entry *)job->columns;
  sbl_single_entry *singles = (sbl_single_entry *)job->cut->entries + first;
  uint32_t *places = job->places;
  if (count < FEW_SINGLES) {
    for (uint32_t i = 0; i < count; i++)
      places[i] = i;
  } else {
    uint32_t starts[(SEGMENT >> LINE_BITS) + 1] = {0};
    for (uint32_t i = 0; i < count; i++)
      places[i] = starts[(aside[i].column >> LINE_BITS) + 1]++;
    for (size_t line = 1; line < SBL_COUNT(starts); line++)
      starts[line] += starts[line - 1];
    for (uint32_t i = 0; i < count; i++)
      places[i] += starts[aside[i].column >> LINE_BITS];
  }
  for (uint32_t i = 0; i < count; i++)
    singles[places[i]] = aside[i];
  for (uint32_t i = 0; job->values && i < count; i++)
    sbl_set_real(job->cut->values, job->source->dtype, first + places[i], job->values[i]);
}

static sbl_status fill_tile(tile_builder *job, sbl_tile *tile) {
  const uint64_t *offsets = job->source->offsets + tile->first_row;
  SBL_TRY(make_room(job, offsets[tile->rows] - offsets[0]));
  deal_entries(job, tile, gather_entries(job, tile));
  const uint32_t *starts = job->starts;
  for (size_t segment = 0; segment < job->segments; segment++)
    tile->cell_count += starts[segment + 1] > starts[segment];
  SBL_TRY(SBL_NEW(job->home, tile->cells, tile->cell_count));
  sbl_tile_cell *cell = tile->cells;
  for (size_t segment = 0; segment < job->segments; segment++) {
    if (starts[segment + 1] == starts[segment]) continue;
    *cell = (sbl_tile_cell){offsets[0] + starts[segment], (uint32_t)(segment * SEGMENT),
                            starts[segment + 1] - starts[segment]};
    uint32_t singles = pack_groups(job, cell);
    sort_singles(job, cell->first_entry + cell->entries - singles, singles);
    cell++;
  }
  return SBL_OK;
}

sbl_status sbl_make_tiles(sbl_pool *pool, const sbl_tile_source *source, uint32_t most_rows,
                          sbl_tiles *cut) {
  uint64_t entries = source->csr.entries;
  SBL_TRY(sbl_cut_rows(pool, source, most_rows, 1 << 14, cut));
  SBL_TRY(sbl_allocate_unwritten(pool, SBL_CPU, entries, sizeof(sbl_single_entry), &cut->entries));
  if (source->csr.values)
    SBL_TRY(sbl_allocate_unwritten(pool, SBL_CPU, entries, sbl_dtype_bytes(source->dtype),
                                   &cut->values));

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
    uint64_t row = sbl_entry_line(csr, 0, entry);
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
