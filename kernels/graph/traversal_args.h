// What the traversals' kernels take, on either device.
#pragma once

#include "core/portable.h"

typedef struct {
  const sbl_u64 *offsets;
  const sbl_u32 *neighbours;
  const double *weights; // NULL where each edge weighs 1
} sbl_edges;

typedef struct {
  const sbl_i64 *ids; // NULL when they run on from first_id
  sbl_i64 first_id;
} sbl_vertex_ids;

SBL_HOT_CODE sbl_i64 sbl_id_of(sbl_vertex_ids names, sbl_u32 vertex) {
  return names.ids ? names.ids[vertex] : names.first_id + vertex;
}

// What a round has found for the next. On a GPU, a vertex is an item for each SBL_ITEM_EDGES of its
// edges, so that no warp is left alone with a hub.
typedef struct {
  sbl_u64 vertices, edges, items;
} sbl_frontier_size;

enum { SBL_ITEM_EDGES = 512, SBL_FRONTIER_BLOCK = 256 };

// A search's state starts with this.
typedef struct {
  sbl_frontier_size size;
  sbl_u64 round; // round 0 fills the outputs and finds the source
  int is_done;
} sbl_progress;

// A GPU's search takes a struct that starts with this.
typedef struct {
  sbl_edges out;
  sbl_u32 vertices, source;
  sbl_u64 *queues, capacity; // two, which take turns
  sbl_frontier_size *found;  // zero between rounds
  sbl_u32 *finished_blocks;  // zero between launches
  void *state;
} sbl_frontier;
