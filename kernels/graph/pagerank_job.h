// What sbl_pagerank hands to a kernel, and the kernels' entry points.
#pragma once

#include "graph/pagerank_layout.h"

typedef struct {
  const sbl_graph *graph;
  const sbl_pagerank_options *options;
  sbl_pagerank_layout *layout;
  sbl_pool pool; // freed after the call
  sbl_pagerank_vectors vectors;
  sbl_pagerank_state state;
  // The first `thread_rows` of `row_list` go to `thread`, and the rest to `block`.
  const uint32_t *row_list; // NULL for all rows in order
  uint32_t thread_rows;
  void *output; // the ranks by vertex, scaled to sum to 1
  double seconds;
} sbl_pagerank_job;

// Iterates until the state has converged or reached the cap, then sets the output and the time.
typedef sbl_status sbl_pagerank_solve(sbl_pagerank_job *job);

sbl_pagerank_solve sbl_pagerank_cpu_rows, sbl_pagerank_cpu_direct, sbl_pagerank_cpu_tiled;
sbl_pagerank_solve sbl_pagerank_cuda_rows, sbl_pagerank_cuda_classes, sbl_pagerank_cusparse;
sbl_pagerank_solve sbl_pagerank_cpu_product, sbl_pagerank_cuda_product;
sbl_pagerank_prepare sbl_pagerank_prepare_product, sbl_pagerank_prepare_direct,
    sbl_pagerank_prepare_tiles;
sbl_pagerank_prepare sbl_pagerank_prepare_classes, sbl_pagerank_prepare_cusparse;

// "direct" or "tiled", whichever should be faster.
const char *sbl_pagerank_cpu_choice(const sbl_graph *graph, sbl_dtype dtype);

// Serial and in f64. Fills `ranks`, and the result's iterations, residual, converged and seconds.
sbl_status sbl_pagerank_reference(const sbl_graph *graph, const sbl_pagerank_options *options,
                                  double *ranks, sbl_pagerank_result *result);

// Sets result->error, and fails with SBL_VERIFY if the ranks or the residual are too far off.
sbl_status sbl_pagerank_verify(sbl_pagerank_job *job, const sbl_storage *ranks,
                               sbl_pagerank_result *result);

static inline bool sbl_pagerank_finished(const sbl_pagerank_job *job) {
  return job->state.converged || job->state.iterations >= job->options->max_iterations;
}

static inline void sbl_pagerank_swap_contributions(sbl_pagerank_vectors *vectors) {
  void *written = vectors->next_contributions;
  vectors->next_contributions = vectors->contributions;
  vectors->contributions = written;
}
