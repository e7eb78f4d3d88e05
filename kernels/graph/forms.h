// The cached forms of a graph that any algorithm can ask for. Each stays while `holder` does.
#pragma once

#include "array/array.h"
#include "graph/graph.h"

// Ascending and descending are by in-degree. The most read have the highest out-degrees, roughly,
// and the most edges count both directions. Equals keep the graph's order.
typedef enum {
  SBL_UNSORTED,
  SBL_ASCENDING,
  SBL_DESCENDING,
  SBL_MOST_READ_FIRST,
  SBL_MOST_EDGES_FIRST
} sbl_order;

// Whether the graph has this form cached.
bool sbl_graph_has_form(const sbl_graph *graph, const sbl_form_type *type, sbl_form_key key);

// Row r is vertex order[r], and vertex v is row position[v]. Both are on the host.
typedef struct {
  sbl_form form;
  uint32_t *order, *position;
} sbl_graph_ordering;

// For any order but SBL_UNSORTED.
sbl_status sbl_graph_ordering_for(sbl_pool *holder, sbl_graph *graph, sbl_order order,
                                  const sbl_graph_ordering **result);

// Both ways, the weights of an edge and its reverse add, unless the graph is undirected already.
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
bool sbl_graph_has_adjacency(const sbl_graph *graph, sbl_adjacency_key key);

// Caches rows that were made some other way. Their buffers move from `pool`, which pins the form.
sbl_status sbl_graph_keep_adjacency(sbl_pool *pool, sbl_graph *graph, sbl_adjacency_key key,
                                    sbl_storage csr);

// Makes such rows in `pool`. Vertex v becomes position[v], unless that is NULL.
sbl_status sbl_graph_relabel(sbl_pool *pool, sbl_pool *scratch, const sbl_graph *graph,
                             const uint32_t *position, sbl_direction direction, bool with_weights,
                             sbl_storage *csr);

// The same for the out-edges with no relabelling, and quicker.
sbl_status sbl_graph_transpose(sbl_pool *pool, sbl_pool *scratch, const sbl_graph *graph,
                               bool with_weights, sbl_storage *out);
