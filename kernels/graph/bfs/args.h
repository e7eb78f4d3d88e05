// The state of a breadth-first search, and its choice of direction, for both devices.
#pragma once

#include "graph/traversal_args.h"

typedef enum { SBL_EITHER_WAY, SBL_TOP_DOWN, SBL_BOTTOM_UP } sbl_bfs_way;

// Round r finds the vertices of depth r.
typedef struct {
  sbl_progress progress;
  sbl_bfs_way way;
  int is_bottom_up;
  double alpha, beta;
  sbl_u64 vertices, unexplored_edges;
  sbl_u64 reached, levels, bottom_up_levels;
} sbl_bfs_state;

typedef struct {
  sbl_frontier frontier;
  sbl_edges in;
  sbl_vertex_ids names;
  sbl_i32 *depths;
  sbl_i64 *parents;
} sbl_bfs_args;

SBL_SHARED_CODE void sbl_bfs_advance(sbl_bfs_state *state, sbl_frontier_size found) {
  int grows = found.vertices > state->progress.size.vertices;
  state->reached += found.vertices;
  state->levels += found.vertices > 0;
  state->bottom_up_levels += found.vertices > 0 && state->is_bottom_up;
  state->unexplored_edges -= found.edges;
  if (state->way != SBL_EITHER_WAY)
    state->is_bottom_up = state->way == SBL_BOTTOM_UP;
  else if (state->is_bottom_up)
    state->is_bottom_up = grows || (double)found.vertices * state->beta >= (double)state->vertices;
  else // going up looks at every vertex, which the last few levels of a long search do not repay
    state->is_bottom_up =
        grows && (double)found.edges * state->alpha >
                     (double)state->unexplored_edges + (double)state->vertices / 4;
  state->progress.size = found;
  state->progress.round++;
  state->progress.is_done = found.edges == 0;
}
