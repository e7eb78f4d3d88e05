// The iteration on a GPU, for the kernels that supply its steps.
#pragma once

#include "cuda/launch.h"
#include "graph/pagerank/args.h"
#include "graph/pagerank/kernels.h"

typedef struct {
  CUfunction function;
  uint32_t grid, block;
} sbl_planned_launch;

typedef struct sbl_pagerank_gpu {
  sbl_pagerank_job *job;
  sbl_pagerank_update_args update; // its vectors are those of the iteration being queued
  sbl_planned_launch updating, writing;
  sbl_planned_launch own[2]; // for queue_iteration
  double *piece_sums, *partial_sums;
  void *sums; // NULL unless the kernel asked for them
  sbl_status (*queue_iteration)(const struct sbl_pagerank_gpu *run);
  bool is_blind; // its iterations do their work even after convergence
} sbl_pagerank_gpu;

// Plans blocks of SBL_PAGERANK_BLOCK for `threads` threads, but no more than the GPU runs at once.
sbl_status sbl_pagerank_plan(const sbl_pagerank_job *job, const char *kernel, uint64_t threads,
                             sbl_planned_launch *plan);

static inline sbl_status sbl_launch_planned(sbl_planned_launch plan, const void *arguments) {
  return sbl_cuda_launch(plan.function, plan.grid, plan.block, arguments);
}

// Completes `run`, and makes it the job's solver. `most_blocks` is the largest grid, other than
// that of `updating`, which will update the ranks.
sbl_status sbl_pagerank_gpu_prepare(sbl_pagerank_job *job, sbl_pagerank_gpu run, bool with_sums,
                                    uint32_t most_blocks);
