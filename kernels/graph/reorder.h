// New orders for a graph's vertices. In each, vertex i of the new order is old vertex order[i].
#pragma once

#include "array/array.h"
#include "graph/graph.h"

typedef enum { SBL_REORDER_DEGREE, SBL_REORDER_RCM, SBL_REORDER_RANDOM } sbl_reordering;

// The order stays while `pool` does.
sbl_status sbl_graph_find_order(sbl_pool *pool, sbl_graph *graph, sbl_reordering kind,
                                uint64_t seed, const uint32_t **order);

// From a user's positions, which count from 1.
sbl_status sbl_graph_given_order(sbl_pool *pool, const sbl_graph *graph, sbl_storage positions,
                                 const uint32_t **order);

sbl_status sbl_random_order(sbl_pool *pool, uint32_t count, uint64_t seed, const uint32_t **order);

// The result's ids are 1 to n.
sbl_status sbl_graph_reorder(sbl_graph *result, sbl_pool *scratch, const sbl_graph *graph,
                             const uint32_t *order);

// Gives vertex i the ith of a user's ids, and then puts the vertices in order of id.
sbl_status sbl_graph_set_ids(sbl_graph *graph, sbl_pool *scratch, sbl_storage ids);
