// The cached forms of a graph that any algorithm can ask for. Each stays while `holder` does.
#pragma once

#include "array/array.h"
#include "graph/graph.h"

// By in-degree, or with those first whose out-degrees make their values the most read. Equals keep
// the graph's order.
typedef enum { SBL_UNSORTED, SBL_ASCENDING, SBL_DESCENDING, SBL_MOST_READ_FIRST } sbl_order;

// Row r is vertex order[r], and vertex v is row position[v]. Both are on the host.
typedef struct {
  sbl_form form;
  uint32_t *order, *position;
} sbl_graph_ordering;

// For any order but SBL_UNSORTED.
sbl_status sbl_graph_ordering_for(sbl_pool *holder, sbl_graph *graph, sbl_order order,
                                  const sbl_graph_ordering **result);

// With both, the weights of an edge and its reverse add, unless the graph is undirected already.
typedef enum { SBL_IN_EDGES, SBL_OUT_EDGES, SBL_BOTH_WAYS } sbl_direction;

typedef struct {
  sbl_direction direction;
  sbl_order order; // which relabels the rows and the neighbours alike
  sbl_device device;
  bool with_weights; // if the graph has any
} sbl_adjacency_key;

// Each row has a vertex's neighbours, ascending. The offsets have 64 bits, and any weights are f64.
typedef struct {
  sbl_form form;
  sbl_storage csr;
} sbl_adjacency;

sbl_status sbl_graph_adjacency(sbl_pool *holder, sbl_graph *graph, sbl_adjacency_key key,
                               const sbl_adjacency **result);
