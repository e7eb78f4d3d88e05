#include "graph/graph.h"

#include "core/cancel.h"
#include "core/integers.h"
#include "core/threads.h"

#include <string.h>

#define CLONE(field, count)                                                              \
  sbl_clone(&copy->pool, SBL_CPU, graph->field, SBL_CPU, (count) * sizeof *graph->field, \
            &copy->field)

sbl_status sbl_graph_copy(sbl_graph *copy, const sbl_graph *graph) {
  *copy = *graph;
  copy->pool = (sbl_pool){0};
  copy->forms = (sbl_forms){0};
  copy->was_searched = false;
  SBL_TRY(CLONE(offsets, (size_t)graph->vertices + 1));
  SBL_TRY(CLONE(sources, graph->edges));
  SBL_TRY(CLONE(weights, graph->edges));
  SBL_TRY(CLONE(out_degrees, graph->vertices));
  SBL_TRY(CLONE(out_weights, graph->vertices));
  SBL_TRY(CLONE(ids, graph->vertices));
  return sbl_graph_copy_names(copy, graph, NULL);
}

sbl_status sbl_graph_copy_names(sbl_graph *graph, const sbl_graph *from, const uint32_t *order) {
  if (!from->names) return SBL_OK;
  SBL_TRY(SBL_NEW(&graph->pool, graph->names, from->name_ends[from->vertices - 1]));
  SBL_TRY(SBL_NEW(&graph->pool, graph->name_ends, from->vertices));
  for (uint32_t v = 0; v < from->vertices; v++) {
    uint32_t old = order ? order[v] : v;
    uint64_t start = sbl_graph_name_start(graph, v);
    uint64_t length = from->name_ends[old] - sbl_graph_name_start(from, old);
    memcpy(graph->names + start, from->names + sbl_graph_name_start(from, old), length);
    graph->name_ends[v] = start + length;
  }
  return SBL_OK;
}

void sbl_graph_free(sbl_graph *graph) {
  sbl_forms_drop(&graph->forms);
  sbl_pool_free(&graph->pool);
  *graph = (sbl_graph){0};
}

size_t sbl_graph_bytes(const sbl_graph *graph) {
  return sbl_pool_bytes(&graph->pool) + sbl_forms_bytes(&graph->forms);
}

void sbl_graph_list_ids(const sbl_graph *graph, int64_t *numbers) {
  const size_t n = graph->vertices;
  const int64_t first = graph->first_id;
  if (graph->ids) {
    memcpy(numbers, graph->ids, n * sizeof *numbers);
    return;
  }
#pragma omp parallel for simd schedule(static) num_threads(sbl_team_for(n))
  for (size_t v = 0; v < n; v++)
    numbers[v] = first + (int64_t)v;
}

void sbl_graph_list_in_degrees(const sbl_graph *graph, int64_t *numbers) {
  const size_t n = graph->vertices;
  const uint64_t *offsets = graph->offsets;
#pragma omp parallel for simd schedule(static) num_threads(sbl_team_for(n))
  for (size_t v = 0; v < n; v++)
    numbers[v] = (int64_t)(offsets[v + 1] - offsets[v]);
}

void sbl_graph_list_out_degrees(const sbl_graph *graph, int64_t *numbers) {
  const size_t n = graph->vertices;
  const uint32_t *degrees = graph->out_degrees;
#pragma omp parallel for simd schedule(static) num_threads(sbl_team_for(n))
  for (size_t v = 0; v < n; v++)
    numbers[v] = degrees[v];
}

bool sbl_graph_find(const sbl_graph *graph, int64_t id, uint32_t *vertex) {
  *vertex = 0;
  for (uint32_t span = graph->vertices; span > 1; span -= span / 2)
    if (sbl_graph_id(graph, *vertex + span / 2) <= id) *vertex += span / 2;
  return sbl_graph_id(graph, *vertex) == id;
}

bool sbl_graph_has_edge(const sbl_graph *graph, uint32_t source, uint32_t target) {
  const uint32_t *at = graph->sources + graph->offsets[target];
  uint32_t span = sbl_graph_in_degree(graph, target);
  for (; span > 1; span -= span / 2)
    if (at[span / 2] <= source) at += span / 2;
  return span == 1 && *at == source;
}

sbl_status sbl_graph_describe(const sbl_graph *graph, sbl_graph_facts *facts) {
  uint64_t loops = 0;
  uint64_t dead_ends = 0;
  uint64_t isolated = 0;
  uint64_t most_in = 0;
  uint64_t most_out = 0;
  bool symmetric = true;
#pragma omp parallel for schedule(dynamic, 4096) reduction(+ : loops, dead_ends, isolated) \
    reduction(max : most_in, most_out) reduction(&& : symmetric)
  for (uint32_t v = 0; v < graph->vertices; v++) {
    if (sbl_cancelled()) continue;
    uint32_t in = sbl_graph_in_degree(graph, v);
    uint32_t out = graph->out_degrees[v];
    loops += sbl_graph_has_edge(graph, v, v);
    dead_ends += out == 0;
    isolated += out == 0 && in == 0;
    most_in = sbl_max(most_in, in);
    most_out = sbl_max(most_out, out);
    if (graph->undirected) continue;
    for (uint64_t e = graph->offsets[v]; symmetric && e < graph->offsets[v + 1]; e++)
      symmetric = in == out && sbl_graph_has_edge(graph, v, graph->sources[e]);
  }
  *facts = (sbl_graph_facts){loops, dead_ends, isolated, most_in, most_out, symmetric};
  return sbl_cancel_status();
}
