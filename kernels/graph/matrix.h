// Between graphs and arrays. Element (i, j) is the edge from vertex i to vertex j.
#pragma once

#include "array/array.h"
#include "graph/graph.h"

// The graph's own buffers as csr, with a row for each target. Without weights it has no values.
static inline sbl_storage sbl_graph_in_edges(const sbl_graph *graph) {
  return (sbl_storage){.stype = SBL_CSR,
                       .dtype = SBL_F64,
                       .device = SBL_CPU,
                       .dimensions = 2,
                       .wide = true,
                       .rows = graph->vertices,
                       .columns = graph->vertices,
                       .lines = graph->vertices,
                       .entries = graph->edges,
                       .offsets = graph->offsets,
                       .indices = graph->sources,
                       .values = graph->weights};
}

// On the host. An edge without a weight is a 1.
sbl_status sbl_graph_matrix(sbl_pool *pool, const sbl_graph *graph, bool transpose, sbl_dtype dtype,
                            sbl_storage *result);

// The entries of a csr array are edges whatever their values. Other arrays are first made csr.
sbl_status sbl_graph_from_matrix(sbl_graph *graph, sbl_pool *pool, sbl_storage a, bool undirected,
                                 bool weighted);
