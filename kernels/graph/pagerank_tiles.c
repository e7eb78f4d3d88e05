#include "graph/pagerank_tiles.h"

#include "core/cancel.h"
#include "core/integers.h"
#include "core/machine.h"
#include "graph/pagerank_job.h"

#include <string.h>

enum {
  SEGMENT = 1 << SBL_SEGMENT_BITS,
  MAX_TILE_ROWS = 1 << 16,
  MAX_TILE_EDGES = 1 << 21,
  TILES_PER_THREAD = 8, // so that the last tile to finish keeps nobody waiting long
  LINE_BITS = 4,        // singles are ordered only as far as the cache line that they read
  FEW_SINGLES = 256,
  LOOK_AHEAD = 48,
  L1_BYTES = 32 << 10,
  SAMPLES = 1024,
};

static uint32_t rows_in_half_the_cache(void) {
  return (uint32_t)sbl_min(sbl_machine_core_cache() / 2 / sizeof(double), MAX_TILE_ROWS);
}

// Returns where the tile that starts at `first` ends. A hub may exceed `most_edges` on its own.
static uint32_t tile_end(const uint64_t *offsets, uint32_t n, uint32_t first, uint32_t most_rows,
                         uint64_t most_edges) {
  uint32_t end = first + 1;
  for (uint32_t span = (uint32_t)sbl_min(most_rows, n - first); span > 1; span -= span / 2)
    if (offsets[end + span / 2] - offsets[first] <= most_edges) end += span / 2;
  return end;
}

static sbl_status cut_rows(sbl_pagerank_layout *layout, const uint64_t *offsets, uint32_t most_rows,
                           uint64_t least_edges, sbl_tiles **result) {
  uint32_t n = layout->graph->vertices;
  uint64_t most_edges = sbl_clamp(layout->graph->edges / TILES_PER_THREAD / layout->key.threads,
                                  least_edges, MAX_TILE_EDGES);
  sbl_tiles *cut = NULL;
  SBL_TRY(SBL_NEW(&layout->pool, cut, 1));
  for (uint32_t row = 0; row < n; cut->count++)
    row = tile_end(offsets, n, row, most_rows, most_edges);
  SBL_TRY(SBL_NEW(&layout->pool, cut->tiles, cut->count));
  for (uint32_t t = 0, row = 0; t < cut->count; row += cut->tiles[t++].rows) {
    cut->tiles[t] =
        (sbl_tile){row, tile_end(offsets, n, row, most_rows, most_edges) - row, 0, NULL};
    cut->most_rows = (uint32_t)sbl_max(cut->most_rows, cut->tiles[t].rows);
  }
  layout->form = *result = cut;
  return SBL_OK;
}

sbl_status sbl_pagerank_prepare_direct(sbl_pagerank_layout *layout, sbl_pool *scratch) {
  sbl_tiles *cut = NULL;
  SBL_TRY(sbl_pagerank_prepare_rows(layout, scratch));
  // Long stretches keep the hardware's prefetchers going.
  uint64_t rows = sbl_clamp(layout->graph->vertices / TILES_PER_THREAD / layout->key.threads, 1024,
                            rows_in_half_the_cache());
  return cut_rows(layout, layout->rows.offsets,
                  layout->key.chunk ? layout->key.chunk : (uint32_t)rows, 4096, &cut);
}

// What one thread needs to fill a tile.
typedef struct {
  sbl_edge_group *next_group;
  sbl_single_edge *last_single;
  uint64_t first_edge;
  uint32_t edges;
  uint32_t in_row, in_groups; // of the current row's edges: all, and those still bound for groups
} segment_cursor;

typedef struct {
  sbl_pagerank_layout *layout;
  const sbl_tiles *cut;
  const uint64_t *offsets;
  sbl_pool pool;
  size_t segments, capacity;
  segment_cursor *cursors;
  uint32_t *sources; // the tile's, relabelled; later a copy of a cell's singles
  double *shares;    // the same for the shares
} tile_builder;

static sbl_status make_room(tile_builder *job, size_t edges) {
  if (!job->cursors) SBL_TRY(SBL_NEW(&job->pool, job->cursors, job->segments));
  if (job->sources && edges <= job->capacity) return SBL_OK;
  sbl_release(&job->pool, job->sources);
  sbl_release(&job->pool, job->shares);
  job->sources = NULL;
  job->shares = NULL;
  job->capacity = edges + edges / 8;
  if (job->cut->shares) SBL_TRY(SBL_NEW(&job->pool, job->shares, job->capacity));
  return SBL_NEW(&job->pool, job->sources, job->capacity);
}

// Copies the tile's edges, relabelled, and counts those of each segment.
static void gather_edges(const tile_builder *job, const sbl_tile *tile) {
  const sbl_pagerank_layout *layout = job->layout;
  const sbl_graph *graph = layout->graph;
  segment_cursor *cursors = job->cursors;
  uint32_t *next = job->sources;
  memset(cursors, 0, job->segments * sizeof *cursors);
  for (uint32_t row = tile->first_row, end = row + tile->rows; row < end; row++) {
    if (row + 4 < end)
      __builtin_prefetch(graph->sources + graph->offsets[sbl_row_vertex(layout, row + 4)]);
    uint32_t vertex = sbl_row_vertex(layout, row);
    uint32_t degree = sbl_graph_in_degree(graph, vertex);
    memcpy(next, graph->sources + graph->offsets[vertex], degree * sizeof *next);
    if (job->shares)
      memcpy(job->shares + (next - job->sources), graph->weights + graph->offsets[vertex],
             degree * sizeof *job->shares);
    next += degree;
  }
  size_t count = (size_t)(next - job->sources);
  for (size_t i = 0; job->shares && i < count; i++) {
    if (i + LOOK_AHEAD < count)
      __builtin_prefetch(graph->out_weights + job->sources[i + LOOK_AHEAD]);
    job->shares[i] = sbl_weight_share(graph, job->sources[i], job->shares[i]);
  }
  const uint32_t *position = layout->position;
  for (uint32_t *at = job->sources; position && at < next; at++) {
    if (at + LOOK_AHEAD < next) __builtin_prefetch(position + at[LOOK_AHEAD]);
    *at = position[*at];
  }
  for (const uint32_t *at = job->sources; at < next; at++)
    cursors[*at >> SBL_SEGMENT_BITS].edges++;
}

static sbl_status place_cells(const tile_builder *job, sbl_tile *tile) {
  uint64_t edge = job->offsets[tile->first_row];
  for (segment_cursor *cursor = job->cursors; cursor < job->cursors + job->segments; cursor++) {
    sbl_single_edge *room = (sbl_single_edge *)job->cut->edges + edge;
    cursor->first_edge = edge;
    cursor->next_group = (sbl_edge_group *)room;
    cursor->last_single = room + cursor->edges;
    edge += cursor->edges;
    tile->cell_count += cursor->edges > 0;
  }
  return SBL_NEW(&job->layout->pool, tile->cells, tile->cell_count);
}

static uint32_t groups_so_far(const tile_builder *job, const segment_cursor *cursor) {
  return (uint32_t)(cursor->next_group -
                    (sbl_edge_group *)((sbl_single_edge *)job->cut->edges + cursor->first_edge));
}

// Of a row's edges from one segment, the first few are singles, so that the rest fill whole groups.
static void deal_row(const tile_builder *job, uint16_t local_row, size_t first, uint32_t degree) {
  const uint32_t *sources = job->sources + first;
  segment_cursor *cursors = job->cursors;
  void *shares = job->cut->shares;
  for (uint32_t i = 0; i < degree; i++)
    cursors[sources[i] >> SBL_SEGMENT_BITS].in_row++;
  for (uint32_t i = 0; i < degree; i++) {
    segment_cursor *cursor = &cursors[sources[i] >> SBL_SEGMENT_BITS];
    uint32_t left = --cursor->in_row;
    uint64_t share_at = 0;
    if (cursor->in_groups == 0 && left % SBL_GROUP_EDGES != SBL_GROUP_EDGES - 1) {
      *--cursor->last_single = (sbl_single_edge){local_row, (uint16_t)sources[i]};
      share_at = (uint64_t)(cursor->last_single - (sbl_single_edge *)job->cut->edges);
    } else {
      uint32_t slot = SBL_GROUP_EDGES - 1 - left % SBL_GROUP_EDGES;
      if (shares)
        share_at =
            cursor->first_edge + (uint64_t)groups_so_far(job, cursor) * SBL_GROUP_EDGES + slot;
      cursor->next_group->sources[slot] = (uint16_t)sources[i];
      cursor->next_group->row = local_row;
      cursor->next_group += slot == SBL_GROUP_EDGES - 1;
      cursor->in_groups = left;
    }
    if (shares) sbl_set_real(shares, job->layout->key.dtype, share_at, job->shares[first + i]);
  }
}

static void sort_singles(const tile_builder *job, sbl_single_edge *singles, uint32_t count) {
  if (count < FEW_SINGLES) return;
  uint32_t next[(SEGMENT >> LINE_BITS) + 1] = {0};
  sbl_single_edge *copy = (sbl_single_edge *)job->sources;
  void *shares = job->cut->shares;
  sbl_dtype dtype = job->layout->key.dtype;
  uint64_t first = (uint64_t)(singles - (sbl_single_edge *)job->cut->edges);
  memcpy(copy, singles, count * sizeof *singles);
  for (uint32_t i = 0; shares && i < count; i++)
    job->shares[i] = sbl_element_real(shares, dtype, first + i);
  for (uint32_t i = 0; i < count; i++)
    next[(copy[i].source >> LINE_BITS) + 1]++;
  for (size_t line = 1; line < SBL_COUNT(next); line++)
    next[line] += next[line - 1];
  for (uint32_t i = 0; i < count; i++) {
    uint32_t to = next[copy[i].source >> LINE_BITS]++;
    singles[to] = copy[i];
    if (shares) sbl_set_real(shares, dtype, first + to, job->shares[i]);
  }
}

static sbl_status fill_tile(tile_builder *job, sbl_tile *tile) {
  const uint64_t *offsets = job->offsets + tile->first_row;
  SBL_TRY(make_room(job, offsets[tile->rows] - offsets[0]));
  gather_edges(job, tile);
  SBL_TRY(place_cells(job, tile));
  for (uint32_t row = 0; row < tile->rows; row++)
    deal_row(job, (uint16_t)row, offsets[row] - offsets[0],
             (uint32_t)(offsets[row + 1] - offsets[row]));
  sbl_tile_cell *cell = tile->cells;
  for (size_t segment = 0; segment < job->segments; segment++) {
    const segment_cursor *cursor = &job->cursors[segment];
    if (cursor->edges == 0) continue;
    *cell = (sbl_tile_cell){cursor->first_edge, (uint32_t)(segment * SEGMENT), cursor->edges,
                            groups_so_far(job, cursor)};
    sort_singles(job, cursor->last_single, cell->edges - cell->groups * SBL_GROUP_EDGES);
    cell++;
  }
  return SBL_OK;
}

// The source and target of the nth of SAMPLES edges that are spread evenly over the graph.
static void sample_edge(const sbl_graph *graph, int nth, uint32_t *source, uint32_t *target) {
  uint64_t edge = (uint64_t)((nth + 0.5) / SAMPLES * (double)graph->edges);
  *source = graph->sources[edge];
  *target = 0;
  for (uint32_t span = graph->vertices; span > 1; span -= span / 2)
    if (graph->offsets[*target + span / 2] <= edge) *target += span / 2;
}

static bool is_skewed(const sbl_graph *graph) {
  int from_hubs = 0;
  for (int nth = 0; nth < SAMPLES && graph->edges; nth++) {
    uint32_t source = 0;
    uint32_t target = 0;
    sample_edge(graph, nth, &source, &target);
    from_hubs += graph->out_degrees[source] > 4 * sbl_divide_up(graph->edges, graph->vertices);
  }
  return from_hubs > SAMPLES / 4;
}

// Tiles pay as soon as the contributions that a row reads are not in L1.
const char *sbl_pagerank_cpu_choice(const sbl_graph *graph, sbl_dtype dtype) {
  uint64_t cached = L1_BYTES / sbl_dtype_bytes(dtype);
  if (graph->vertices <= cached || graph->edges < SAMPLES) return "direct";
  int nearby = 0;
  for (int nth = 0; nth < SAMPLES; nth++) {
    uint32_t source = 0;
    uint32_t target = 0;
    sample_edge(graph, nth, &source, &target);
    nearby += sbl_max(source, target) - sbl_min(source, target) < cached;
  }
  return nearby > SAMPLES * 9 / 10 ? "direct" : "tiled";
}

// Vertices within a factor of two in degree keep their order, and so whatever locality they had.
static uint32_t coldness(const sbl_graph *graph, uint32_t vertex) {
  return 31 - (uint32_t)sbl_bit_width(graph->out_degrees[vertex]);
}

sbl_status sbl_pagerank_prepare_tiles(sbl_pagerank_layout *layout, sbl_pool *scratch) {
  const sbl_graph *graph = layout->graph;
  if (layout->key.chunk > MAX_TILE_ROWS)
    return sbl_fail(SBL_UNSUPPORTED, "kernel \"tiled\" takes a chunk of at most %d", MAX_TILE_ROWS);
  uint32_t most_rows = layout->key.chunk ? layout->key.chunk : rows_in_half_the_cache();

  const uint64_t *offsets = NULL;
  sbl_tiles *cut = NULL;
  if (is_skewed(graph)) SBL_TRY(sbl_pagerank_order_rows(layout, scratch, coldness, 5));
  SBL_TRY(sbl_pagerank_prepare_vertices(layout, scratch, graph->weights));
  SBL_TRY(sbl_pagerank_row_offsets(layout, scratch, &offsets));
  SBL_TRY(cut_rows(layout, offsets, most_rows, 1 << 14, &cut));
  SBL_TRY(sbl_allocate(&layout->pool, SBL_CPU, graph->edges, sizeof(sbl_single_edge), &cut->edges));
  if (graph->weights)
    SBL_TRY(sbl_allocate(&layout->pool, SBL_CPU, graph->edges, sbl_dtype_bytes(layout->key.dtype),
                         &cut->shares));

  _Atomic sbl_status status = SBL_OK;
#pragma omp parallel
  {
    tile_builder job = {.layout = layout,
                        .cut = cut,
                        .offsets = offsets,
                        .segments = sbl_divide_up(graph->vertices, SEGMENT)};
#pragma omp for schedule(dynamic)
    for (uint32_t t = 0; t < cut->count; t++)
      if (status == SBL_OK && !sbl_cancelled())
        sbl_keep_failure(&status, fill_tile(&job, &cut->tiles[t]));
    sbl_pool_free(&job.pool);
  }
  return status;
}
