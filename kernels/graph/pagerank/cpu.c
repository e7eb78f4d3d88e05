// The iteration on OpenMP. Each piece of the rows has its own totals, which are added in order, so
// a result does not depend on which thread took which piece.
#include "core/cancel.h"
#include "core/integers.h"
#include "core/simd.h"
#include "core/threads.h"
#include "graph/pagerank/kernels.h"
#include "graph/pagerank/loops.h"

#include <omp.h>
#include <string.h>

SBL_SIMD_TABLE(sbl_pagerank_loops, sbl_pagerank_loop_tables);

enum {
  UPDATE_ROWS = 2048,
  DEFAULT_CHUNK = 256,
  HUB_CHUNK = 16, // the `block` half of a split has few rows, and long ones
};

typedef struct solver {
  sbl_pagerank_job *job;
  const sbl_pagerank_loops *loops;
  void (*iterate)(const struct solver *run); // run by every thread of the team
  sbl_tile_loop *sum_tile;                   // NULL when the tiles have no cells
  double *sums; // for all rows, or for one tile a thread; zero at the start
  size_t sums_stride, pieces;
  sbl_pagerank_totals *totals;
} solver;

static void sum_rows(const solver *run, sbl_pagerank_row_loop *loop, uint32_t first, uint32_t end,
                     uint32_t default_chunk) {
  const sbl_pagerank_job *job = run->job;
  uint64_t chunk = job->options.chunk ? job->options.chunk : default_chunk;
#pragma omp for schedule(dynamic) nowait
  for (uint64_t at = first; at < end; at += chunk)
    if (!sbl_cancelled())
      loop(job->layout->rows, job->vectors.contributions, job->row_list, (uint32_t)at,
           (uint32_t)sbl_min(at + chunk, end), run->sums);
}

static void iterate_rows(const solver *run) {
  const sbl_pagerank_job *job = run->job;
  uint32_t n = job->vectors.vertices;
  if (job->state.iterations >= 0) {
    sum_rows(run, run->loops->block, job->thread_vertices, n,
             job->row_list ? HUB_CHUNK : DEFAULT_CHUNK);
    sum_rows(run, run->loops->thread, 0, job->thread_vertices, DEFAULT_CHUNK);
#pragma omp barrier
  }
#pragma omp for schedule(static) nowait
  for (size_t piece = 0; piece < run->pieces; piece++) {
    uint32_t first = (uint32_t)(piece * UPDATE_ROWS);
    run->totals[piece] =
        run->loops->update(&job->vectors, &job->state, first,
                           (uint32_t)sbl_min(UPDATE_ROWS, n - first), run->sums + first);
  }
}

// A tile's rows are updated while their sums are still in the cache.
static void iterate_tiles(const solver *run) {
  const sbl_pagerank_job *job = run->job;
  const sbl_tiles *cut = &job->layout->tiles;
  double *sums = run->sums + (size_t)omp_get_thread_num() * run->sums_stride;
#pragma omp for schedule(dynamic) nowait
  for (uint32_t t = 0; t < cut->count; t++) {
    const sbl_tile *tile = &cut->tiles[t];
    if (sbl_cancelled()) continue;
    if (job->state.iterations >= 0 && run->sum_tile)
      run->sum_tile(cut, tile, job->vectors.contributions, sums);
    else if (job->state.iterations >= 0)
      run->loops->direct(job->layout->rows, tile, job->vectors.contributions, sums);
    run->totals[t] =
        run->loops->update(&job->vectors, &job->state, tile->first_row, tile->rows, sums);
  }
}

static void iterate_product(const solver *run) {
  const sbl_pagerank_job *job = run->job;
  sbl_dtype dtype = job->options.dtype;
#pragma omp for schedule(static) nowait
  for (size_t piece = 0; piece < run->pieces; piece++) {
    uint32_t first = (uint32_t)(piece * UPDATE_ROWS);
    uint32_t count = (uint32_t)sbl_min(UPDATE_ROWS, job->vectors.vertices - first);
    char *y = (char *)job->options.product->y + first * sbl_dtype_bytes(dtype);
    double sums[UPDATE_ROWS];
    for (uint32_t i = 0; i < count; i++)
      sums[i] = sbl_element_real(y, dtype, i);
    memset(y, 0, count * sbl_dtype_bytes(dtype));
    run->totals[piece] = run->loops->update(&job->vectors, &job->state, first, count, sums);
  }
}

static void write_output(const sbl_pagerank_job *job) {
  sbl_dtype dtype = job->options.dtype;
  double factor = 1 / job->state.stored_sum;
  const void *ranks = job->vectors.ranks;
  const uint32_t *position = job->layout->position;
  void *output = job->ranks.values;
#pragma omp parallel for schedule(static)
  for (uint32_t v = 0; v < job->vectors.vertices; v++)
    sbl_set_real(output, dtype, v,
                 factor * sbl_element_real(ranks, dtype, position ? position[v] : v));
}

// The first round, with sums of zero, gives the ranks their starting values.
sbl_status sbl_pagerank_cpu_solve(void *context) {
  sbl_pagerank_job *job = context;
  const solver *run = job->solver;
  const sbl_pagerank_product *product = job->options.product;
  while (!sbl_pagerank_finished(job)) {
    if (product && job->state.iterations >= 0) SBL_TRY(product->multiply(product->context));
#pragma omp parallel
    run->iterate(run);
    SBL_TRY(sbl_cancel_status());
    sbl_pagerank_totals totals = {0};
    for (size_t piece = 0; piece < run->pieces; piece++)
      sbl_pagerank_add_totals(&totals, run->totals[piece], job->state.norm);
    sbl_pagerank_advance(&job->state, totals);
    sbl_pagerank_swap_contributions(&job->vectors);
  }
  write_output(job);
  return SBL_OK;
}

static sbl_status keep_solver(sbl_pagerank_job *job, solver run, size_t sum_count) {
  run.job = job;
  run.loops = sbl_pagerank_loop_tables[sbl_simd_level()][job->options.dtype == SBL_F64];
  SBL_TRY(SBL_NEW(job->base.scratch, run.sums, sum_count));
  SBL_TRY(SBL_NEW(job->base.scratch, run.totals, run.pieces));
  return sbl_clone(job->base.scratch, SBL_CPU, &run, SBL_CPU, sizeof run, &job->solver);
}

sbl_status sbl_pagerank_cpu_rows(sbl_pagerank_job *job) {
  uint32_t n = job->vectors.vertices;
  return keep_solver(job,
                     (solver){.iterate = iterate_rows, .pieces = sbl_divide_up(n, UPDATE_ROWS)}, n);
}

sbl_status sbl_pagerank_cpu_product(void *context) {
  sbl_pagerank_job *job = context;
  SBL_TRY(sbl_pagerank_set_up(job, (sbl_pagerank_layout_key){sbl_pagerank_build_product}));
  size_t pieces = sbl_divide_up(job->vectors.vertices, UPDATE_ROWS);
  return keep_solver(job, (solver){.iterate = iterate_product, .pieces = pieces}, 0);
}

static sbl_status prepare_tiles(sbl_pagerank_job *job, sbl_pagerank_builder *build,
                                sbl_tile_loop *sum_tile) {
  SBL_TRY(sbl_pagerank_set_up(job, (sbl_pagerank_layout_key){build, .threads = sbl_threads(),
                                                             .chunk = job->options.chunk}));
  const sbl_tiles *cut = &job->layout->tiles;
  solver run = {.iterate = iterate_tiles,
                .sum_tile = sum_tile,
                .sums_stride = sbl_tile_sums_stride(cut),
                .pieces = cut->count};
  return keep_solver(job, run, run.sums_stride * (size_t)sbl_threads());
}

sbl_status sbl_pagerank_cpu_direct(void *job) {
  return prepare_tiles(job, sbl_pagerank_build_direct, NULL);
}

sbl_status sbl_pagerank_cpu_tiled(void *context) {
  sbl_pagerank_job *job = context;
  return prepare_tiles(job, sbl_pagerank_build_tiles, sbl_tile_loop_for(job->options.dtype));
}
