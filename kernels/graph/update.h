// Batches of edges to insert and delete.
#pragma once

#include "graph/graph.h"

typedef struct {
  uint32_t source, target;
  double weight; // of an insertion
} sbl_edge;

// The deletions come first, and are made first. In an undirected graph each stands for both
// directions.
typedef struct {
  sbl_edge *edges;
  uint64_t deletions, count;
} sbl_batch;

// Inserting an edge that is there adds to its weight. Out-edges that `graph` has cached are patched
// too, and cached with the result.
sbl_status sbl_graph_update(sbl_graph *updated, sbl_pool *scratch, sbl_graph *graph,
                            sbl_batch batch);

// Draws `fraction * edges` changes, and one at least. A share `inserted` of them join distinct
// vertices that had no edge, and the others delete edges. All are distinct, and drawn uniformly.
sbl_status sbl_graph_random_batch(sbl_pool *pool, const sbl_graph *graph, double fraction,
                                  double inserted, uint64_t seed, sbl_batch *batch);
