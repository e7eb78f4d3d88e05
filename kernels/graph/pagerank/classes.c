// The GPU's fastest kernel: its layout (see args.h) and its launches. Relabelling by
// degree also gathers the most read contributions into few cache lines.
#include "core/cancel.h"
#include "core/integers.h"
#include "graph/matrix.h"
#include "graph/pagerank/cuda.h"
#include "parallel/scan.h"

#include <stdlib.h>

enum { MOST_COLUMN_BLOCKS = 64, LEAST_USUAL_BLOCK = 1 << 16, SAMPLES = 4096 };

// Of one block of columns.
typedef struct {
  sbl_pagerank_layout *layout;
  sbl_pagerank_classes *classes;
  uint32_t first_source, width;
  const uint32_t *source_rows; // of each edge; NULL if there is only one block
  uint32_t *degrees;           // of each row, within the block; the same
  uint64_t *offsets;
  uint32_t *sources;
  void *shares;
} builder;

static uint32_t rows_of_at_least(const sbl_pagerank_layout *layout, uint32_t degree) {
  uint32_t count = 0;
  for (uint32_t span = layout->graph->vertices + 1; span > 1; span -= span / 2)
    if (sbl_row_degree(layout, count + span / 2 - 1) >= degree) count += span / 2;
  return count;
}

static uint32_t first_row(const sbl_pagerank_classes *classes, uint32_t item) {
  uint32_t long_rows = classes->long_rows;
  return item < long_rows ? item : long_rows + (item - long_rows) * SBL_WARP;
}

static uint32_t row_length(const builder *job, uint32_t row) {
  return job->degrees ? job->degrees[row] : sbl_row_degree(job->layout, row);
}

static uint64_t item_slots(const builder *job, uint32_t item) {
  uint32_t first = first_row(job->classes, item);
  if (item < job->classes->long_rows) return row_length(job, first);
  uint64_t longest = 0;
  for (uint32_t row = first; row < sbl_min(first + SBL_WARP, job->layout->graph->vertices); row++)
    longest = sbl_max(longest, row_length(job, row));
  return longest * SBL_WARP;
}

// Writes a row's edges at `at`, `at + stride`, ..., and pads them up to `end`.
static void write_row(const builder *job, uint32_t row, uint64_t at, uint64_t end,
                      uint32_t stride) {
  const sbl_pagerank_layout *layout = job->layout;
  const sbl_graph *graph = layout->graph;
  uint64_t edge = row < graph->vertices ? graph->offsets[layout->order[row]] : 0;
  for (uint64_t stop = row < graph->vertices ? edge + sbl_row_degree(layout, row) : 0; edge < stop;
       edge++) {
    uint32_t source =
        job->source_rows ? job->source_rows[edge] : layout->position[graph->sources[edge]];
    if (source - job->first_source >= job->width) continue;
    job->sources[at] = source;
    if (job->shares) sbl_set_real(job->shares, layout->key.dtype, at, sbl_edge_share(graph, edge));
    at += stride;
  }
  for (; at < end; at += stride)
    job->sources[at] = graph->vertices;
}

static sbl_status count_degrees(builder *job, sbl_pool *scratch) {
  const sbl_graph *graph = job->layout->graph;
  SBL_TRY(SBL_NEW(scratch, job->degrees, graph->vertices));
#pragma omp parallel for schedule(dynamic, 1024)
  for (uint32_t v = 0; v < graph->vertices; v++) {
    uint32_t degree = 0;
    for (uint64_t edge = graph->offsets[v]; edge < graph->offsets[v + 1]; edge++)
      degree += job->source_rows[edge] - job->first_source < job->width;
    job->degrees[job->layout->position[v]] = degree;
  }
  return sbl_cancel_status();
}

static sbl_status write_edges(builder *job, sbl_pool *scratch) {
  sbl_pagerank_layout *layout = job->layout;
  sbl_pagerank_classes *classes = job->classes;
  size_t real_bytes = sbl_dtype_bytes(layout->key.dtype);
  size_t items = (size_t)classes->long_rows + classes->slices;
  SBL_TRY(SBL_NEW(scratch, job->offsets, items + 1));
#pragma omp parallel for schedule(static)
  for (uint32_t item = 0; item < items; item++)
    job->offsets[item] = item_slots(job, item);
  uint64_t slots = sbl_prefix_sum(job->offsets, items + 1);
  SBL_TRY(SBL_NEW(scratch, job->sources, slots));
  if (layout->graph->weights)
    SBL_TRY(sbl_allocate(scratch, SBL_CPU, slots, real_bytes, &job->shares));

#pragma omp parallel for schedule(dynamic, 16)
  for (uint32_t item = 0; item < items; item++) {
    uint32_t rows = item < classes->long_rows ? 1 : SBL_WARP;
    for (uint32_t lane = 0; lane < rows && !sbl_cancelled(); lane++)
      write_row(job, first_row(classes, item) + lane, job->offsets[item] + lane,
                job->offsets[item + 1], rows);
  }
  SBL_TRY(sbl_pagerank_publish(layout, job->offsets, (items + 1) * sizeof *job->offsets,
                               &classes->offsets));
  SBL_TRY(
      sbl_pagerank_publish(layout, job->sources, slots * sizeof *job->sources, &classes->sources));
  return sbl_pagerank_publish(layout, job->shares, slots * real_bytes, &classes->shares);
}

static sbl_status cut_hubs(const builder *job, sbl_pool *scratch) {
  sbl_pagerank_classes *classes = job->classes;
  uint32_t *first_piece = NULL;
  uint64_t *piece_offsets = NULL;
  SBL_TRY(SBL_NEW(scratch, first_piece, (size_t)classes->hubs + 1));
  for (uint32_t hub = 0; hub < classes->hubs; hub++)
    first_piece[hub + 1] = first_piece[hub] + (uint32_t)sbl_divide_up(row_length(job, hub),
                                                                      job->layout->key.hub_piece);
  classes->pieces = first_piece[classes->hubs];

  SBL_TRY(SBL_NEW(scratch, piece_offsets, (size_t)classes->pieces + 1));
  for (uint32_t hub = 0; hub < classes->hubs; hub++) {
    uint32_t pieces = first_piece[hub + 1] - first_piece[hub];
    for (uint32_t piece = 0; pieces > 0 && piece <= pieces; piece++)
      piece_offsets[first_piece[hub] + piece] =
          job->offsets[hub] + sbl_share_start(row_length(job, hub), piece, pieces);
  }
  SBL_TRY(sbl_pagerank_publish(job->layout, first_piece,
                               ((size_t)classes->hubs + 1) * sizeof *first_piece,
                               &classes->first_piece));
  return sbl_pagerank_publish(job->layout, piece_offsets,
                              ((size_t)classes->pieces + 1) * sizeof *piece_offsets,
                              &classes->piece_offsets);
}

// A block takes half of the cache. Each costs a pass over the rows, so it takes long rows, and many
// gathers that are neither of the first block, which has the hubs, nor near their own row.
uint32_t sbl_pagerank_column_block(const sbl_pagerank_layout *layout, size_t cache_bytes) {
  const sbl_graph *graph = layout->graph;
  uint64_t n = graph->vertices;
  uint64_t width = sbl_max(cache_bytes / 2 / sbl_dtype_bytes(layout->key.dtype), LEAST_USUAL_BLOCK);
  uint64_t blocks = sbl_divide_up(n, width);
  if (blocks == 1 || blocks > MOST_COLUMN_BLOCKS || graph->edges < 2 * blocks * n)
    return (uint32_t)n;
  sbl_storage in_edges = sbl_graph_in_edges(graph);
  int scattered = 0;
  for (uint64_t sample = 0; sample < SAMPLES; sample++) {
    uint64_t edge = sbl_share_start(graph->edges, sample, SAMPLES);
    int64_t row = layout->position[sbl_entry_line(&in_edges, 0, edge)];
    int64_t source = layout->position[graph->sources[edge]];
    scattered += source >= (int64_t)width && labs(source - row) > (int64_t)width / 16;
  }
  return (uint32_t)(scattered > SAMPLES / 4 ? sbl_divide_up(n, blocks) : n);
}

static sbl_status build_block(builder job) {
  sbl_pagerank_layout *layout = job.layout;
  sbl_pagerank_classes *classes = job.classes;
  classes->hubs = rows_of_at_least(layout, layout->key.hub_degree);
  classes->long_rows = rows_of_at_least(layout, layout->key.warp_degree);
  classes->slices = (uint32_t)sbl_divide_up(layout->graph->vertices - classes->long_rows, SBL_WARP);
  sbl_pool scratch = {0};
  sbl_status status = job.source_rows ? count_degrees(&job, &scratch) : SBL_OK;
  if (status == SBL_OK) status = write_edges(&job, &scratch);
  if (status == SBL_OK) status = cut_hubs(&job, &scratch);
  sbl_pool_free(&scratch);
  return status;
}

static sbl_status build_classes(sbl_pagerank_layout *layout, sbl_pool *scratch) {
  const sbl_graph *graph = layout->graph;
  SBL_TRY(sbl_pagerank_order_rows(layout, SBL_DESCENDING));
  SBL_TRY(sbl_pagerank_prepare_vertices(layout, scratch, graph->weights));
  uint32_t width = layout->key.column_block;
  if (!width) width = sbl_pagerank_column_block(layout, sbl_cuda_gpu()->cache_bytes);
  layout->column_blocks = (uint32_t)sbl_divide_up(graph->vertices, width);
  if (layout->column_blocks > MOST_COLUMN_BLOCKS)
    return sbl_fail(SBL_UNSUPPORTED, "a column_block of %u makes over %d blocks of this graph",
                    width, MOST_COLUMN_BLOCKS);
  uint32_t *source_rows = NULL;
  if (layout->column_blocks > 1) {
    SBL_TRY(SBL_NEW(scratch, source_rows, graph->edges));
#pragma omp parallel for schedule(static)
    for (uint64_t edge = 0; edge < graph->edges; edge++)
      source_rows[edge] = layout->position[graph->sources[edge]];
  }
  SBL_TRY(SBL_NEW(&layout->form.pool, layout->classes, layout->column_blocks));
  for (uint32_t b = 0; b < layout->column_blocks; b++)
    SBL_TRY(build_block((builder){layout, &layout->classes[b], b * width, width, source_rows}));
  return SBL_OK;
}

enum { PIECES, ROWS };

static sbl_status queue_iteration(const sbl_pagerank_gpu *run) {
  const sbl_pagerank_layout *layout = run->job->layout;
  for (uint32_t b = 0; b < layout->column_blocks; b++) {
    sbl_pagerank_classes_args args = {run->update,     layout->classes[b],
                                      run->piece_sums, run->partial_sums,
                                      b == 0,          b + 1 == layout->column_blocks};
    SBL_TRY(sbl_launch_planned(run->own[PIECES], &args));
    SBL_TRY(sbl_launch_planned(run->own[ROWS], &args));
  }
  return SBL_OK;
}

sbl_pagerank_layout_key sbl_pagerank_classes_key(const sbl_pagerank_job *job) {
  uint32_t hub_degree = (uint32_t)job->options.hub_degree;
  return (sbl_pagerank_layout_key){
      build_classes, .hub_degree = hub_degree, .hub_piece = job->options.hub_piece,
      .column_block = job->options.column_block,
      .warp_degree = (uint32_t)sbl_min(job->options.switch_degree, hub_degree)};
}

sbl_status sbl_pagerank_cuda_classes(void *context) {
  sbl_pagerank_job *job = context;
  SBL_TRY(sbl_pagerank_set_up(job, sbl_pagerank_classes_key(job)));
  const sbl_pagerank_classes *classes = job->layout->classes;
  uint64_t most_pieces = 0;
  for (uint32_t b = 0; b < job->layout->column_blocks; b++)
    most_pieces = sbl_max(most_pieces, classes[b].pieces);
  sbl_pagerank_gpu run = {.queue_iteration = queue_iteration};
  SBL_TRY(sbl_pagerank_plan(job, "pagerank_pieces", most_pieces * SBL_PAGERANK_BLOCK,
                            &run.own[PIECES]));
  SBL_TRY(sbl_pagerank_plan(job, "pagerank_classes",
                            ((uint64_t)classes->long_rows + classes->slices) * SBL_WARP,
                            &run.own[ROWS]));
  SBL_TRY(SBL_NEW_ON(job->base.scratch, SBL_CUDA, run.piece_sums, most_pieces));
  if (job->layout->column_blocks > 1)
    SBL_TRY(SBL_NEW_ON(job->base.scratch, SBL_CUDA, run.partial_sums, job->graph->vertices));
  return sbl_pagerank_gpu_prepare(job, run, false, run.own[ROWS].grid);
}
