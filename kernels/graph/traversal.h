// What BFS, components and SSSP share.
#pragma once

#include "cuda/launch.h"
#include "graph/forms.h"
#include "graph/traversal_args.h"
#include "measure/operation.h"

// Each one's job starts with this.
typedef struct {
  sbl_job base;
  sbl_graph *graph;
  uint32_t source;
} sbl_traversal;

sbl_cost sbl_traversal_cost(const void *job);

// For a table that lists each device's kernels from the simplest to the best.
sbl_job_step sbl_traversal_choose_last;

// Where the job's kernel runs.
static inline sbl_device sbl_traversal_device(const sbl_traversal *job) {
  return sbl_is_reference(&job->base) ? SBL_CPU : job->base.device;
}

// The same search for the reference to do, with its outputs among the job's scratch.
static inline sbl_traversal sbl_traversal_for_reference(const sbl_traversal *job) {
  sbl_traversal exact = *job;
  exact.base.kernel = sbl_find_kernel(job->base.operation, "reference", SBL_CPU);
  exact.base.pool = job->base.scratch;
  return exact;
}

// The edges, ids and output, where the kernel runs. The output is a vector, left unwritten.
sbl_status sbl_traversal_edges(sbl_traversal *job, sbl_direction direction, bool with_weights,
                               sbl_edges *edges);
sbl_status sbl_traversal_ids(sbl_traversal *job, sbl_vertex_ids *names);
sbl_status sbl_traversal_output(sbl_traversal *job, sbl_dtype dtype, sbl_storage *output);

// Fails unless a kernel's output is exactly the reference's, which is on the host. `what` names one
// element.
sbl_status sbl_traversal_compare(sbl_traversal *job, const char *what, sbl_storage output,
                                 const void *expected);

// The host's half of frontier.cuh.
typedef struct {
  CUfunction kernel;
  uint32_t grid;
  size_t state_bytes;
} sbl_search_plan;

// Completes `frontier`, which has its edges.
sbl_status sbl_plan_search(sbl_traversal *job, const char *image, const char *kernel,
                           const void *state, size_t state_bytes, sbl_frontier *frontier,
                           sbl_search_plan *plan);

// Launches until the search is done, and leaves its last state in `state`.
sbl_status sbl_run_search(sbl_search_plan plan, const sbl_frontier *arguments, sbl_progress *state);
