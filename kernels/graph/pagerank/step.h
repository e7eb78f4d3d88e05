// What one PageRank iteration hands to the next, for the CPU and the GPU alike.
//
// A vertex's contribution is its rank over its out-degree. An iteration sums the contributions
// along each vertex's in-edges, then updates the vertex and adds it to the totals. The rescaling
// that `scaling` asks for is one factor, applied as the next iteration reads the ranks.
#pragma once

#include "core/portable.h"

#ifndef __CUDACC__
#include <math.h>
#endif

typedef enum { SBL_NORM_L1, SBL_NORM_L2, SBL_NORM_LINF } sbl_norm;
typedef enum { SBL_SCALING_NONE, SBL_SCALING_L1, SBL_SCALING_L2 } sbl_scaling;

// In-edges by vertex. Here and below, a void pointer is to f32 or f64, as the ranks are.
typedef struct {
  const sbl_u64 *offsets;
  const sbl_u32 *sources;
  const void *shares; // an edge's weight over its source's total; NULL without weights
} sbl_pagerank_rows;

typedef struct {
  sbl_u32 vertices;
  void *ranks;
  const void *inverse_degrees; // 0 for a dead end; else 1 where the edges have shares
  const void *teleport;        // NULL when it is uniform
  void *contributions;         // read during an iteration
  void *next_contributions;    // written during it
} sbl_pagerank_vectors;

typedef struct {
  double sum, dead_end_sum, squares;
  double change; // the sum of its magnitudes, the sum of its squares, or its largest, by the norm
} sbl_pagerank_totals;

typedef struct {
  double damping, tolerance;
  double uniform_share; // 1 over the number of vertices
  sbl_norm norm;
  sbl_scaling scaling;
  double scale;      // a rank is its stored value times this
  double stored_sum; // of the stored values
  double teleported; // the rank that the next iteration spreads by the teleport vector
  double residual;
  sbl_i64 iterations; // -1 until the ranks have their starting values
  int converged;
} sbl_pagerank_state;

SBL_SHARED_CODE void sbl_pagerank_add_totals(sbl_pagerank_totals *to, sbl_pagerank_totals more,
                                             sbl_norm norm) {
  to->sum += more.sum;
  to->dead_end_sum += more.dead_end_sum;
  to->squares += more.squares;
  to->change = norm == SBL_NORM_LINF ? fmax(to->change, more.change) : to->change + more.change;
}

// What a sum along the in-edges is multiplied by. The round before the first takes any starting
// ranks as its sums.
SBL_SHARED_CODE double sbl_pagerank_gain(const sbl_pagerank_state *state) {
  return state->iterations < 0 ? 1 : state->damping * state->scale;
}

// An iteration keeps the sum of the ranks, so dividing the change by that sum gives the residual of
// ranks that are scaled to sum to 1.
SBL_SHARED_CODE void sbl_pagerank_advance(sbl_pagerank_state *state, sbl_pagerank_totals totals) {
  if (++state->iterations > 0) {
    double change = state->norm == SBL_NORM_L2 ? sqrt(totals.change) : totals.change;
    state->residual = change / (state->scale * state->stored_sum);
    state->converged = state->residual < state->tolerance;
    if (state->scaling == SBL_SCALING_L1) state->scale = 1 / totals.sum;
    if (state->scaling == SBL_SCALING_L2) state->scale = 1 / sqrt(totals.squares);
  }
  state->stored_sum = totals.sum;
  state->teleported =
      state->scale * ((1 - state->damping) * totals.sum + state->damping * totals.dead_end_sum);
}
