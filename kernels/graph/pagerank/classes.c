// The GPU's fastest kernel: its layout (see args.h) and its launches. Relabelling by
// degree also gathers the most read contributions into few cache lines.
#include "core/cancel.h"
#include "core/integers.h"
#include "graph/pagerank/cuda.h"
#include "parallel/scan.h"

typedef struct {
  sbl_pagerank_layout *layout;
  sbl_pagerank_classes *classes;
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

// Writes a row's edges at `first`, `first + stride`, ..., and pads them up to `end`.
static void write_row(const builder *job, uint32_t row, uint64_t first, uint64_t end,
                      uint32_t stride) {
  const sbl_pagerank_layout *layout = job->layout;
  const sbl_graph *graph = layout->graph;
  uint64_t edge = row < graph->vertices ? graph->offsets[layout->order[row]] : 0;
  uint64_t stop = row < graph->vertices ? edge + sbl_row_degree(layout, row) : 0;
  for (uint64_t at = first; at < end; at += stride, edge++) {
    job->sources[at] = edge < stop ? layout->position[graph->sources[edge]] : graph->vertices;
    if (job->shares && edge < stop)
      sbl_set_real(job->shares, layout->key.dtype, at, sbl_edge_share(graph, edge));
  }
}

static sbl_status write_edges(builder *job, sbl_pool *scratch) {
  sbl_pagerank_layout *layout = job->layout;
  sbl_pagerank_classes *classes = job->classes;
  size_t real_bytes = sbl_dtype_bytes(layout->key.dtype);
  size_t items = (size_t)classes->long_rows + classes->slices;
  SBL_TRY(SBL_NEW(scratch, job->offsets, items + 1));
#pragma omp parallel for schedule(static)
  for (uint32_t item = 0; item < items; item++) // a slice's first row is its longest
    job->offsets[item] = (uint64_t)sbl_row_degree(layout, first_row(classes, item)) *
                         (item < classes->long_rows ? 1 : SBL_WARP);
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
    first_piece[hub + 1] =
        first_piece[hub] +
        (uint32_t)sbl_divide_up(sbl_row_degree(job->layout, hub), SBL_PIECE_EDGES);
  classes->pieces = first_piece[classes->hubs];

  SBL_TRY(SBL_NEW(scratch, piece_offsets, (size_t)classes->pieces + 1));
  for (uint32_t hub = 0; hub < classes->hubs; hub++) {
    uint32_t pieces = first_piece[hub + 1] - first_piece[hub];
    for (uint32_t piece = 0; piece <= pieces; piece++)
      piece_offsets[first_piece[hub] + piece] =
          job->offsets[hub] + sbl_share_start(sbl_row_degree(job->layout, hub), piece, pieces);
  }
  SBL_TRY(sbl_pagerank_publish(job->layout, first_piece,
                               ((size_t)classes->hubs + 1) * sizeof *first_piece,
                               &classes->first_piece));
  return sbl_pagerank_publish(job->layout, piece_offsets,
                              ((size_t)classes->pieces + 1) * sizeof *piece_offsets,
                              &classes->piece_offsets);
}

static sbl_status build_classes(sbl_pagerank_layout *layout, sbl_pool *scratch) {
  builder job = {layout, &layout->classes};
  SBL_TRY(sbl_pagerank_order_rows(layout, SBL_DESCENDING));
  SBL_TRY(sbl_pagerank_prepare_vertices(layout, scratch, layout->graph->weights));
  job.classes->hubs = rows_of_at_least(layout, layout->key.hub_degree);
  job.classes->long_rows = rows_of_at_least(layout, layout->key.warp_degree);
  job.classes->slices =
      (uint32_t)sbl_divide_up(layout->graph->vertices - job.classes->long_rows, SBL_WARP);
  SBL_TRY(write_edges(&job, scratch));
  return cut_hubs(&job, scratch);
}

enum { PIECES, ROWS };

static sbl_status queue_iteration(const sbl_pagerank_gpu *run) {
  sbl_pagerank_classes_args args = {run->update, run->job->layout->classes, run->piece_sums};
  SBL_TRY(sbl_launch_planned(run->own[PIECES], &args));
  return sbl_launch_planned(run->own[ROWS], &args);
}

sbl_status sbl_pagerank_cuda_classes(void *context) {
  sbl_pagerank_job *job = context;
  uint32_t hub_degree = (uint32_t)job->options.hub_degree;
  SBL_TRY(sbl_pagerank_set_up(
      job, (sbl_pagerank_layout_key){
               build_classes, .hub_degree = hub_degree,
               .warp_degree = (uint32_t)sbl_min(job->options.switch_degree, hub_degree)}));
  const sbl_pagerank_classes *classes = &job->layout->classes;
  sbl_pagerank_gpu run = {.queue_iteration = queue_iteration};
  SBL_TRY(sbl_pagerank_plan(job, "pagerank_pieces", (uint64_t)classes->pieces * SBL_PAGERANK_BLOCK,
                            &run.own[PIECES]));
  SBL_TRY(sbl_pagerank_plan(job, "pagerank_classes",
                            ((uint64_t)classes->long_rows + classes->slices) * SBL_WARP,
                            &run.own[ROWS]));
  SBL_TRY(SBL_NEW_ON(job->base.scratch, SBL_CUDA, run.piece_sums, classes->pieces));
  return sbl_pagerank_gpu_prepare(job, run, false, run.own[ROWS].grid);
}
