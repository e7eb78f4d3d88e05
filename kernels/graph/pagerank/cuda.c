// The state lives on the GPU. The host queues a batch of iterations and reads the state only
// between batches, sizing each from how fast the residual has been falling.
#include "graph/pagerank/cuda.h"

#include "core/cancel.h"
#include "core/clock.h"
#include "core/integers.h"

enum { FIRST_BATCH = 2, MAX_BATCH = 256 };
static const double BATCH_SECONDS = 0.2; // how long Ctrl-C may have to wait
// For a library that cannot stop itself: long enough to hide the wait, and short enough to waste
// little.
static const double BLIND_BATCH_SECONDS = 0.0005;

static sbl_status find_kernel(const sbl_pagerank_job *job, const char *name, CUfunction *function) {
  return sbl_cuda_find("pagerank", name, sbl_dtype_names[job->options.dtype], function);
}

sbl_status sbl_pagerank_plan(const sbl_pagerank_job *job, const char *kernel, uint64_t threads,
                             sbl_planned_launch *plan) {
  plan->block = SBL_PAGERANK_BLOCK;
  SBL_TRY(find_kernel(job, kernel, &plan->function));
  SBL_TRY(sbl_cuda_resident_blocks(plan->function, plan->block, &plan->grid));
  plan->grid = (uint32_t)sbl_min(plan->grid, sbl_divide_up(threads, plan->block));
  return SBL_OK;
}

sbl_status sbl_pagerank_gpu_prepare(sbl_pagerank_job *job, sbl_pagerank_gpu run, bool with_sums,
                                    uint32_t most_blocks) {
  sbl_pool *scratch = job->base.scratch;
  sbl_pagerank_update_args *update = &run.update;
  uint32_t n = job->vectors.vertices;
  run.job = job;
  SBL_TRY(sbl_pagerank_plan(job, "pagerank_update", n, &run.updating));
  SBL_TRY(sbl_pagerank_plan(job, "pagerank_output", n, &run.writing));
  SBL_TRY(sbl_clone(scratch, SBL_CUDA, &job->state, SBL_CPU, sizeof job->state, &update->state));
  SBL_TRY(
      SBL_NEW_ON(scratch, SBL_CUDA, update->block_totals, sbl_max(most_blocks, run.updating.grid)));
  SBL_TRY(sbl_allocate_zeroed(scratch, SBL_CUDA, 1, sizeof(sbl_u32), &update->finished_blocks));
  update->vectors = job->vectors;
  if (with_sums)
    SBL_TRY(
        sbl_allocate_zeroed(scratch, SBL_CUDA, n, sbl_dtype_bytes(job->options.dtype), &run.sums));
  return sbl_clone(scratch, SBL_CPU, &run, SBL_CPU, sizeof run, &job->solver);
}

sbl_status sbl_pagerank_fetch_state(sbl_pagerank_job *job) {
  const sbl_pagerank_gpu *run = job->solver;
  return sbl_copy(&job->state, SBL_CPU, run->update.state, SBL_CUDA, sizeof job->state);
}

// Aims a little short, since a batch that overshoots launches kernels for nothing. A residual may
// also stay flat and then drop at once, so a batch is never long beside the iterations so far.
static int64_t next_batch(const sbl_pagerank_gpu *run, const sbl_pagerank_state *before,
                          double seconds) {
  const sbl_pagerank_state *now = &run->job->state;
  double done = (double)(now->iterations - (before->iterations > 0 ? before->iterations : 0));
  double batch = fmin(MAX_BATCH, done * BATCH_SECONDS / seconds);
  if (now->tolerance > 0) batch = fmin(batch, (double)now->iterations);
  if (now->tolerance > 0 && run->is_blind)
    batch = fmin(batch, fmin(done * BLIND_BATCH_SECONDS / seconds, (double)now->iterations / 4));
  if (now->tolerance > 0 && before->iterations > 0 && now->residual < before->residual) {
    double fall = log(before->residual / now->residual) / done;
    batch = fmin(batch, ceil(0.75 * log(now->residual / now->tolerance) / fall));
  }
  return batch > 1 ? (int64_t)batch : 1;
}

static sbl_status iterate_in_batches(sbl_pagerank_gpu *run, int64_t queued, int64_t most) {
  sbl_pagerank_job *job = run->job;
  for (int64_t batch = FIRST_BATCH; queued < most;) {
    double start = sbl_now();
    if (job->options.history) batch = 1;
    for (; batch > 0 && queued < most; batch--, queued++) {
      if (run->update.vectors.next_contributions)
        sbl_pagerank_swap_contributions(&run->update.vectors);
      SBL_TRY(run->queue_iteration(run));
    }
    if (queued == most && !job->options.history) return SBL_OK;
    sbl_pagerank_state before = job->state;
    SBL_TRY(sbl_pagerank_fetch_state(job));
    SBL_TRY(sbl_cancel_status());
    SBL_TRY(sbl_pagerank_record(job));
    if (job->state.converged) return SBL_OK;
    // The emulator's counts must not depend on its speed.
    batch = next_batch(run, &before, sbl_cuda_gpu()->is_emulated ? 1e-6 : sbl_now() - start);
  }
  return SBL_OK;
}

// Gauss-Seidel, in whatever order the warps run: the kernel writes the contributions that it reads,
// and either the old value or the new will do. Power iteration then has the last word.
static sbl_status sweep_in_place(sbl_pagerank_gpu *run) {
  sbl_pagerank_job *job = run->job;
  sbl_pagerank_vectors *vectors = &run->update.vectors;
  void *spare = vectors->contributions;
  vectors->contributions = vectors->next_contributions;
  SBL_TRY(iterate_in_batches(run, 0, job->options.max_iterations - 1));
  vectors->contributions = spare;
  SBL_TRY(sbl_pagerank_fetch_state(job));
  job->state.converged = false;
  return sbl_copy(run->update.state, SBL_CUDA, &job->state, SBL_CPU, sizeof job->state);
}

sbl_status sbl_pagerank_cuda_solve(void *context) {
  sbl_pagerank_job *job = context;
  sbl_pagerank_gpu *run = job->solver;
  sbl_pagerank_output_args output = {run->update.state, job->vectors.ranks,
                                     job->layout->device_position, job->vectors.vertices,
                                     job->ranks.values};
  job->started = sbl_now();
  run->update.sums = job->start;
  SBL_TRY(sbl_launch_planned(run->updating, &run->update));
  run->update.sums = run->sums;
  bool sweeps = job->method == SBL_GAUSS_SEIDEL;
  if (sweeps) SBL_TRY(sweep_in_place(run));
  SBL_TRY(iterate_in_batches(run, sweeps ? job->state.iterations : 0, job->options.max_iterations));
  return sbl_launch_planned(run->writing, &output);
}

// The `thread`, `block` and `switched` kernels.

enum { BY_THREAD, BY_BLOCK };

static sbl_status queue_rows(const sbl_pagerank_gpu *run) {
  const sbl_pagerank_job *job = run->job;
  sbl_pagerank_sum_args args = {run->update.state,
                                job->layout->rows,
                                job->row_list,
                                job->thread_vertices,
                                run->update.vectors.contributions,
                                run->sums};
  SBL_TRY(sbl_launch_planned(run->own[BY_THREAD], &args));
  if (args.list) args.list += job->thread_vertices;
  args.count = job->vectors.vertices - job->thread_vertices;
  SBL_TRY(sbl_launch_planned(run->own[BY_BLOCK], &args));
  return sbl_launch_planned(run->updating, &run->update);
}

static uint32_t limit_grid(uint64_t blocks, sbl_launch_shape shape) {
  return (uint32_t)sbl_min(blocks, shape.grid ? shape.grid : SBL_MAX_GRID);
}

sbl_status sbl_pagerank_cuda_rows(sbl_pagerank_job *job) {
  sbl_launch_shape threads = job->options.thread_launch;
  sbl_launch_shape blocks = job->options.block_launch;
  // The best shapes in the published V100 study. Beside a `thread` half, the rows left for `block`
  // are long ones.
  if (!threads.block) threads.block = job->row_list ? 512 : 128;
  if (!blocks.block) blocks.block = job->row_list ? 256 : 64;
  sbl_pagerank_gpu run = {.queue_iteration = queue_rows};
  run.own[BY_THREAD] = (sbl_planned_launch){
      NULL, limit_grid(sbl_divide_up(job->thread_vertices, threads.block), threads), threads.block};
  run.own[BY_BLOCK] =
      (sbl_planned_launch){NULL, limit_grid(job->block_vertices, blocks), blocks.block};
  SBL_TRY(find_kernel(job, "pagerank_thread", &run.own[BY_THREAD].function));
  SBL_TRY(find_kernel(job, "pagerank_block", &run.own[BY_BLOCK].function));
  return sbl_pagerank_gpu_prepare(job, run, true, 0);
}
