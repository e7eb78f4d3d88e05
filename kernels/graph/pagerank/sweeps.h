// The inner loops of Gauss-Seidel and of the frontier. There is one table for each vector level and
// type.
#pragma once

#include "graph/pagerank/step.h"
#include "sparse/tiles.h"

enum { SBL_MIXED = 3 }; // the sweeps whose results are mixed

// Sweeps keep only the contributions, and overwrite them. A dead end's is its rank.
typedef struct {
  sbl_pagerank_rows rows;
  sbl_pagerank_vectors vectors;
  sbl_norm norm;
  double damping, teleported, uniform_share;
  bool is_first, is_backward;
  bool keeps_order; // of the rows exactly, since most edges follow it
  // What the last two sweeps changed and gave, the later first. The earlier is overwritten. They
  // are NULL where there is no mixing.
  void *changes[SBL_MIXED - 1], *results[SBL_MIXED - 1];
  double weights[SBL_MIXED];
} sbl_sweep;

typedef struct {
  sbl_pagerank_totals totals;
  double products[SBL_MIXED][SBL_MIXED]; // of the changes, the latest first; the upper triangle
} sbl_sweep_totals;

typedef struct {
  double change, largest; // by the norm, as in sbl_pagerank_totals; and in magnitude
} sbl_residual_totals;

typedef struct {
  // `sums` is NULL, or has those of the tile's rows.
  sbl_sweep_totals (*sweep)(const sbl_sweep *sweep, const sbl_tile *tile, const double *sums);
  // These take the rows from `first` up to `end`.
  void (*mix)(const sbl_sweep *sweep, uint32_t first, uint32_t end);
  void (*write_ranks)(const sbl_sweep *sweep, uint32_t first, uint32_t end);
  // to = a + sign * b + c, where c may be NULL. With c, no result is below 0.
  void (*add)(void *to, const void *a, double sign, const void *b, const void *c, uint32_t first,
              uint32_t end);
  // Takes `excess` out of the residuals, in the shares of the teleport vector.
  sbl_residual_totals (*centre)(void *residuals, const void *teleport,
                                const sbl_pagerank_state *state, double excess, uint32_t first,
                                uint32_t end);
} sbl_pagerank_sweeps;

const sbl_pagerank_sweeps *sbl_pagerank_sweeps_for(sbl_dtype dtype);
