// The entry points of PageRank's kernels, and the parts that they share.
#pragma once

#include "graph/pagerank/layout.h"

// Each `solve` iterates until the state has converged or reached the cap, and then writes the
// ranks.
sbl_job_step sbl_pagerank_cpu_solve, sbl_pagerank_cuda_solve;
sbl_job_step sbl_pagerank_cpu_direct, sbl_pagerank_cpu_tiled, sbl_pagerank_cpu_product;
sbl_job_step sbl_pagerank_cuda_classes, sbl_pagerank_cusparse, sbl_pagerank_cuda_product;
sbl_job_step sbl_pagerank_thread, sbl_pagerank_block, sbl_pagerank_switched;

extern const char *const sbl_pagerank_methods[];
sbl_job_step sbl_pagerank_begin, sbl_pagerank_choose;

// Adds the iteration that has just ended to the history, if that is wanted.
sbl_status sbl_pagerank_record(sbl_pagerank_job *job);

// Gauss-Seidel sweeps and the frontier's pushes. Both improve the ranks on the CPU, and leave the
// contributions and the totals stale. Pushes need one iteration from `start` to have run.
struct sbl_tile_summer;
sbl_status sbl_pagerank_sweep(sbl_pagerank_job *job, const struct sbl_tile_summer *tiles);
sbl_status sbl_pagerank_push(sbl_pagerank_job *job);

// The shares of the edges that lead to a lower id, and that join distant ids.
typedef struct {
  double backward, far;
} sbl_edge_sample;

sbl_edge_sample sbl_pagerank_sample_edges(const sbl_graph *graph);

// The edges that a frontier may take before whole sweeps are cheaper.
uint64_t sbl_pagerank_frontier_budget(const sbl_pagerank_job *job);

sbl_pagerank_layout_key sbl_pagerank_tiles_key(const sbl_pagerank_job *job,
                                               sbl_pagerank_builder *build);
sbl_pagerank_layout_key sbl_pagerank_classes_key(const sbl_pagerank_job *job);

sbl_status sbl_pagerank_fetch_state(sbl_pagerank_job *job); // from the GPU

// Once a job has its rows and their split.
sbl_status sbl_pagerank_cpu_rows(sbl_pagerank_job *job);
sbl_status sbl_pagerank_cuda_rows(sbl_pagerank_job *job);

sbl_pagerank_builder sbl_pagerank_build_direct, sbl_pagerank_build_tiles,
    sbl_pagerank_build_product;

// Gives the job its layout, its vectors and its starting state. The key needs only what the kernel
// adds to the device and the type.
sbl_status sbl_pagerank_set_up(sbl_pagerank_job *job, sbl_pagerank_layout_key key);

// The reference is serial and in f64.
sbl_job_step sbl_pagerank_prepare_reference, sbl_pagerank_reference, sbl_pagerank_round_reference;

// The error is the L1 distance from the reference after as many iterations. Sweeps and pushes take
// another path, so there it is how far one iteration of the reference moves the result.
sbl_job_step sbl_pagerank_verify;

static inline bool sbl_pagerank_finished(const sbl_pagerank_job *job) {
  return job->state.converged || job->state.iterations >= job->options.max_iterations;
}

static inline void sbl_pagerank_swap_contributions(sbl_pagerank_vectors *vectors) {
  void *written = vectors->next_contributions;
  vectors->next_contributions = vectors->contributions;
  vectors->contributions = written;
}
