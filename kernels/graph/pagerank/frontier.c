// PageRank after a small change, by pushing residuals (Andersen, Chung and Lang, 2006).
//
// One power iteration from the old ranks gives each vertex's residual, which is large only round
// the changed edges. Pushing a vertex adds its residual to its rank, and hands the damped residual
// on along its out-edges. Each round pushes those above a threshold, which falls until the norm is
// within the tolerance. Rank plus residual is always one power iteration on from the rank, so the
// result is as sure as a cold solve's, even if the old ranks were poor or the batch was incomplete.
#include "core/cancel.h"
#include "core/integers.h"
#include "graph/pagerank/kernels.h"
#include "graph/pagerank/sweeps.h"

enum { PIECE = 1024, LOOK_AHEAD = 8, THRESHOLD_FALL = 4, MOST_ROUNDS = 24 };

typedef struct {
  sbl_pagerank_job *job;
  const sbl_pagerank_sweeps *loops;
  void *residuals, *pushed; // by row; the second is what has been added to the old rank
  double excess;            // the sum of the residuals, which belongs to the teleport
  sbl_residual_totals *of_pieces;
  uint32_t *queue;
  uint64_t pieces, mask, head, tail; // the queue is a ring
  uint64_t budget;
  double surplus; // by how much the L1 norm is still too great
} pusher;

static uint32_t piece_end(const pusher *run, uint64_t piece) {
  return (uint32_t)sbl_min((piece + 1) * PIECE, run->job->vectors.vertices);
}

// Sets the state's residual, and gives the largest of one vertex.
static double survey(pusher *run) {
  sbl_pagerank_state *state = &run->job->state;
#pragma omp parallel for schedule(static)
  for (uint64_t piece = 0; piece < run->pieces; piece++)
    run->of_pieces[piece] =
        run->loops->centre(run->residuals, run->job->vectors.teleport, state, run->excess,
                           (uint32_t)piece * PIECE, piece_end(run, piece));
  run->excess = 0;
  sbl_pagerank_totals all = {0};
  double largest = 0;
  for (uint64_t piece = 0; piece < run->pieces; piece++) {
    sbl_pagerank_add_totals(&all, (sbl_pagerank_totals){.change = run->of_pieces[piece].change},
                            state->norm);
    largest = fmax(largest, run->of_pieces[piece].largest);
  }
  state->residual =
      (state->norm == SBL_NORM_L2 ? sqrt(all.change) : all.change) / state->stored_sum;
  state->converged = state->residual < state->tolerance;
  run->surplus = state->norm == SBL_NORM_L1
                     ? (state->residual - 0.98 * state->tolerance) * state->stored_sum
                     : INFINITY;
  return largest;
}

// What a full queue has no room for is found by the next round.
static inline void enqueue_if(pusher *run, uint32_t row, bool is_wanted) {
  run->queue[run->tail & run->mask] = row;
  run->tail += is_wanted & (run->tail - run->head < run->mask);
}

SBL_TYPED_CODE void push_round(pusher *shared, double threshold, sbl_dtype dtype) {
  pusher run = *shared; // which no store can alias
  sbl_pagerank_job *job = run.job;
  const sbl_pagerank_layout *layout = job->layout;
  const uint64_t *offsets = job->out_edges->csr.offsets;
  const uint32_t *targets = job->out_edges->csr.indices;
  const double *weights = job->out_edges->csr.values;
  for (uint64_t piece = 0; piece < run.pieces; piece++)
    if (run.of_pieces[piece].largest > threshold)
      for (uint32_t row = (uint32_t)piece * PIECE, end = piece_end(&run, piece); row < end; row++)
        enqueue_if(&run, row, fabs(sbl_real(run.residuals, dtype, row)) > threshold);
  while (run.head < run.tail && job->frontier_edges < run.budget && run.surplus > 0 &&
         !sbl_cancelled()) {
    if (run.head + 2 * LOOK_AHEAD < run.tail) {
      uint32_t later = run.queue[(run.head + 2 * LOOK_AHEAD) & run.mask];
      uint32_t sooner = run.queue[(run.head + LOOK_AHEAD) & run.mask];
      for (int end = 0; end < 2; end++) { // a row often crosses into the next cache line
        __builtin_prefetch(offsets + sbl_row_vertex(layout, later) + end);
        __builtin_prefetch(targets + offsets[sbl_row_vertex(layout, sooner) + end] - end);
      }
      __builtin_prefetch((char *)run.residuals + sooner * sbl_dtype_bytes(dtype), 1);
      __builtin_prefetch((char *)run.pushed + sooner * sbl_dtype_bytes(dtype), 1);
    }
    uint32_t row = run.queue[run.head++ & run.mask];
    double residual = sbl_real(run.residuals, dtype, row);
    if (!(fabs(residual) > threshold)) continue;
    uint32_t u = sbl_row_vertex(layout, row);
    uint64_t degree = offsets[u + 1] - offsets[u];
    sbl_set_real(run.residuals, dtype, row, 0);
    sbl_set_real(run.pushed, dtype, row, sbl_real(run.pushed, dtype, row) + residual);
    job->state.stored_sum += residual;
    job->frontier_edges += degree + 1;
    run.excess -= residual;
    run.surplus -= fabs(residual);
    if (weights ? job->graph->out_weights[u] == 0 : degree == 0) continue;
    run.excess += job->state.damping * residual;
    double handed = job->state.damping * residual / (weights ? 1 : (double)degree);
    for (uint64_t e = offsets[u], end = offsets[u + 1]; e < end; e++) {
      uint32_t to = sbl_vertex_row(layout, targets[e]);
      double old = sbl_real(run.residuals, dtype, to);
      double sum = old + (weights ? handed * sbl_weight_share(job->graph, u, weights[e]) : handed);
      sbl_set_real(run.residuals, dtype, to, sum);
      run.surplus += fabs(sum) - fabs(old);
      enqueue_if(&run, to, (fabs(sum) > threshold) & (fabs(old) <= threshold));
    }
  }
  *shared = run;
}

sbl_status sbl_pagerank_push(sbl_pagerank_job *job) {
  const sbl_dtype dtype = job->options.dtype;
  const sbl_pagerank_vectors *vectors = &job->vectors;
  sbl_pagerank_state *state = &job->state;
  pusher run = {job,
                sbl_pagerank_sweeps_for(dtype),
                vectors->contributions,
                vectors->next_contributions,
                .pieces = sbl_divide_up(vectors->vertices, PIECE),
                .mask = (1ULL << sbl_bit_width(vectors->vertices / 8 + PIECE)) - 1,
                .budget = UINT64_MAX};
  SBL_TRY(SBL_NEW(job->base.scratch, run.of_pieces, run.pieces));
  SBL_TRY(SBL_NEW_UNWRITTEN(job->base.scratch, SBL_CPU, run.queue, run.mask + 1));
  SBL_TRY(sbl_zero(run.pushed, SBL_CPU, vectors->vertices * sbl_dtype_bytes(dtype)));
#pragma omp parallel for schedule(static)
  for (uint64_t piece = 0; piece < run.pieces; piece++)
    run.loops->add(run.residuals, vectors->ranks, -1, job->start, NULL, (uint32_t)piece * PIECE,
                   piece_end(&run, piece));

  // The first threshold would do if each changed edge left a few dozen vertices just under it.
  double threshold =
      THRESHOLD_FALL * state->tolerance * state->stored_sum /
      (state->norm == SBL_NORM_L1 ? 32 * (double)(job->options.changed_edges + 1) : 1);
  const uint64_t budget = sbl_pagerank_frontier_budget(job);
  for (uint64_t round = 0;; round++) {
    double largest = survey(&run);
    if (state->converged || job->frontier_edges >= run.budget || round == MOST_ROUNDS) break;
    run.budget = round == 0 ? budget / 4 : budget; // each round takes more than the last
    threshold = fmin(threshold, largest) / THRESHOLD_FALL;
    SBL_FOR_REAL_DTYPE(dtype, push_round, &run, threshold);
    SBL_TRY(sbl_cancel_status());
  }
#pragma omp parallel for schedule(static)
  for (uint64_t piece = 0; piece < run.pieces; piece++)
    run.loops->add(vectors->ranks, run.pushed, 1, run.residuals, job->start,
                   (uint32_t)piece * PIECE, piece_end(&run, piece));
  return SBL_OK;
}
