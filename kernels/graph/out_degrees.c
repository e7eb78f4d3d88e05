// Each vertex's out-degree and total weight, from a graph that is stored by in-edges.
#include "core/cancel.h"
#include "core/integers.h"
#include "graph/build.h"
#include "graph/matrix.h"
#include "sparse/inspect.h"

#include <math.h>

enum { EDGES_BETWEEN_POLLS = 1 << 16, LOOK_AHEAD = 32 };

static sbl_status count_out_degrees(sbl_graph *graph, sbl_pool *scratch) {
  SBL_TRY(SBL_NEW(&graph->pool, graph->out_degrees, graph->vertices));
  if (!graph->undirected)
    return sbl_count_columns(scratch, sbl_graph_in_edges(graph), graph->out_degrees);
#pragma omp parallel for schedule(static)
  for (uint32_t v = 0; v < graph->vertices; v++)
    graph->out_degrees[v] = sbl_graph_in_degree(graph, v);
  return SBL_OK;
}

// Each part of the edges has its own totals. The parts do not depend on the threads, so that the
// last bits do not.
static sbl_status total_out_weights(sbl_graph *graph, sbl_pool *scratch) {
  size_t n = graph->vertices;
  size_t parts = (size_t)1 << sbl_bit_width(sbl_min(graph->edges / n / 4, 31));
  double *tallies = NULL;
  SBL_TRY(SBL_NEW(&graph->pool, graph->out_weights, n));
  SBL_TRY(SBL_NEW(scratch, tallies, parts * n));
#pragma omp parallel for schedule(static)
  for (size_t part = 0; part < parts; part++) {
    double *tally = tallies + part * n;
    const uint32_t *sources = graph->sources;
    const double *weights = graph->weights;
    uint64_t end = sbl_share_start(graph->edges, part + 1, parts);
    for (uint64_t e = sbl_share_start(graph->edges, part, parts); e < end && !sbl_cancelled();)
      for (uint64_t stop = sbl_min(e + EDGES_BETWEEN_POLLS, end); e < stop; e++) {
        if (e + LOOK_AHEAD < end) __builtin_prefetch(tally + sources[e + LOOK_AHEAD], 1);
        tally[sources[e]] += weights[e];
      }
  }
  uint32_t overflowed = graph->vertices;
#pragma omp parallel for schedule(static) reduction(min : overflowed)
  for (uint32_t v = 0; v < n; v++) {
    for (size_t part = 0; part < parts; part++)
      graph->out_weights[v] += tallies[part * n + v];
    if (isinf(graph->out_weights[v]) && v < overflowed) overflowed = v;
  }
  if (overflowed == graph->vertices) return sbl_cancel_status();
  return sbl_fail(SBL_INPUT, "the weights out of vertex %ld add up to more than a float can hold",
                  sbl_graph_id(graph, overflowed));
}

sbl_status sbl_graph_total_out_edges(sbl_graph *graph, sbl_pool *scratch) {
  SBL_TRY(count_out_degrees(graph, scratch));
  return graph->weights ? total_out_weights(graph, scratch) : SBL_OK;
}
