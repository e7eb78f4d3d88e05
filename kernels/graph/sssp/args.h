// The arguments of the kernel in sssp.cu.
#pragma once

#include "graph/traversal_args.h"

// Vertices up to `limit` are near, and go to the frontier. The others wait in the far pile.
typedef struct {
  sbl_progress progress;
  double delta, limit, last_limit;
  int is_splitting; // this round moves the newly near vertices out of the pile
  sbl_u64 splits, far_count;
} sbl_sssp_state;

typedef struct {
  sbl_u64 added; // in this round
  sbl_u64 least; // the complement of the bits of a bound on its distances, so that 0 is none
} sbl_far_tally;

typedef struct {
  sbl_frontier frontier;
  double *distances;
  sbl_u32 *queued_in; // by vertex, the last round that pushed it
  sbl_u32 *piles;     // two, which take turns
  sbl_far_tally *far;
} sbl_sssp_args;
