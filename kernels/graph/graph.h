// A directed graph in host memory, stored by in-edges. Vertices count from 0, in order of id.
#pragma once

#include "core/forms.h"

#include <stdbool.h>

typedef struct {
  sbl_pool pool;
  uint32_t vertices;
  uint64_t edges;
  uint64_t *offsets; // the in-edges of v are offsets[v] up to offsets[v + 1]
  uint32_t *sources; // ascending and unique for each vertex
  double *weights;   // NULL without weights
  uint32_t *out_degrees;
  double *out_weights; // each vertex's total; NULL without weights
  int64_t *ids;        // NULL when they run on from first_id without a gap
  int64_t first_id;
  char *names; // NULL unless a file gave them: each vertex's, one after another
  uint64_t *name_ends;
  bool undirected;   // it was made with both directions of each edge
  bool was_searched; // so another search is likely to repay laying out the out-edges
  sbl_device device; // where its kernels run
  sbl_forms forms;
} sbl_graph;

// Each function that makes a graph takes a zeroed struct, which the caller frees come what may.
sbl_status sbl_graph_copy(sbl_graph *copy, const sbl_graph *graph);
// Vertex i takes the name of `from`'s vertex order[i], or with no order of its vertex i.
sbl_status sbl_graph_copy_names(sbl_graph *graph, const sbl_graph *from, const uint32_t *order);
void sbl_graph_free(sbl_graph *graph);
size_t sbl_graph_bytes(const sbl_graph *graph);

static inline uint32_t sbl_graph_in_degree(const sbl_graph *graph, uint32_t vertex) {
  return (uint32_t)(graph->offsets[vertex + 1] - graph->offsets[vertex]);
}

static inline int64_t sbl_graph_id(const sbl_graph *graph, uint32_t vertex) {
  return graph->ids ? graph->ids[vertex] : graph->first_id + vertex;
}

static inline uint64_t sbl_graph_name_start(const sbl_graph *graph, uint32_t vertex) {
  return vertex ? graph->name_ends[vertex - 1] : 0;
}

// Each sets a number for every vertex.
typedef void sbl_vertex_lister(const sbl_graph *graph, int64_t *numbers);
sbl_vertex_lister sbl_graph_list_ids, sbl_graph_list_in_degrees, sbl_graph_list_out_degrees;

bool sbl_graph_find(const sbl_graph *graph, int64_t id, uint32_t *vertex);
bool sbl_graph_has_edge(const sbl_graph *graph, uint32_t source, uint32_t target);

typedef struct {
  uint64_t self_loops, dead_ends, isolated, max_in_degree, max_out_degree;
  bool symmetric; // every edge has its reverse, weights aside
} sbl_graph_facts;

sbl_status sbl_graph_describe(const sbl_graph *graph, sbl_graph_facts *facts);
