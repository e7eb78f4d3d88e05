#include "graph/forms.h"

#include "core/integers.h"
#include "graph/matrix.h"
#include "parallel/sort.h"
#include "sparse/assemble.h"
#include "sparse/tiles.h"

typedef struct {
  sbl_graph *graph;
  sbl_adjacency_key key;
} request;

static uint32_t sorting_key(const sbl_graph *graph, sbl_order order, uint32_t vertex) {
  if (order == SBL_MOST_READ_FIRST) return sbl_column_coldness(graph->out_degrees[vertex]);
  uint32_t degree = sbl_graph_in_degree(graph, vertex);
  return order == SBL_ASCENDING ? degree : graph->vertices - degree;
}

static sbl_status build_ordering(void *form, const void *context, sbl_pool *scratch) {
  sbl_graph_ordering *ordering = form;
  const sbl_graph *graph = ((const request *)context)->graph;
  sbl_order order = ((const request *)context)->key.order;
  uint32_t n = graph->vertices;
  sbl_sortable items = {0};
  SBL_TRY(sbl_sortable_resize(&items, scratch, n, false));
#pragma omp parallel for schedule(static)
  for (uint32_t v = 0; v < n; v++)
    items.keys[v] = (uint64_t)sorting_key(graph, order, v) << 32 | v;
  SBL_TRY(sbl_radix_sort(&items, 32, order == SBL_MOST_READ_FIRST ? 5 : sbl_bit_width(n)));
  sbl_release(scratch, items.spare_keys);

  SBL_TRY(SBL_NEW(&ordering->form.pool, ordering->order, n));
  SBL_TRY(SBL_NEW(&ordering->form.pool, ordering->position, n));
#pragma omp parallel for schedule(static)
  for (uint32_t row = 0; row < n; row++) {
    ordering->order[row] = (uint32_t)items.keys[row];
    ordering->position[ordering->order[row]] = row;
  }
  return SBL_OK;
}

sbl_status sbl_graph_ordering_for(sbl_pool *holder, sbl_graph *graph, sbl_order order,
                                  const sbl_graph_ordering **result) {
  static const sbl_form_type type = {sizeof(sbl_graph_ordering), build_ordering};
  return sbl_form_for(holder, &graph->forms, &type, (sbl_form_key){{order}},
                      &(request){graph, {.order = order}}, result);
}

static sbl_status assemble_adjacency(sbl_adjacency *made, request wanted, sbl_pool *scratch) {
  const sbl_graph *graph = wanted.graph;
  const sbl_graph_ordering *ordering = NULL;
  if (wanted.key.order != SBL_UNSORTED)
    SBL_TRY(sbl_graph_ordering_for(scratch, wanted.graph, wanted.key.order, &ordering));
  uint32_t *targets = NULL;
  uint32_t *sources = graph->sources;
  SBL_TRY(SBL_NEW(scratch, targets, graph->edges));
  if (ordering) SBL_TRY(SBL_NEW(scratch, sources, graph->edges));
#pragma omp parallel for schedule(dynamic, 1024)
  for (uint32_t v = 0; v < graph->vertices; v++)
    for (uint64_t e = graph->offsets[v]; e < graph->offsets[v + 1]; e++) {
      targets[e] = ordering ? ordering->position[v] : v;
      if (ordering) sources[e] = ordering->position[graph->sources[e]];
    }

  sbl_direction direction = wanted.key.direction;
  sbl_assembly plan = {graph->vertices, graph->vertices, direction != SBL_OUT_EDGES,
                       direction == SBL_BOTH_WAYS ? SBL_MIRRORED : SBL_UNMIRRORED,
                       wanted.key.with_weights};
  sbl_coordinates edges = {0};
  sbl_status status =
      sbl_coordinates_borrow(&edges, graph->edges, 2, (uint32_t *[]){sources, targets},
                             plan.with_values ? graph->weights : NULL);
  if (status == SBL_OK) status = sbl_assemble(&made->form.pool, plan, &edges, &made->csr);
  sbl_coordinates_free(&edges);
  return status;
}

static sbl_status build_adjacency(void *form, const void *context, sbl_pool *scratch) {
  sbl_adjacency *made = form;
  request wanted = *(const request *)context;
  if (wanted.key.device != SBL_CPU) {
    const sbl_adjacency *on_host = NULL;
    sbl_adjacency_key key = wanted.key;
    key.device = SBL_CPU;
    SBL_TRY(sbl_graph_adjacency(scratch, wanted.graph, key, &on_host));
    return sbl_storage_on(&made->form.pool, on_host->csr, wanted.key.device, &made->csr);
  }
  if (wanted.key.direction != SBL_IN_EDGES || wanted.key.order != SBL_UNSORTED)
    return assemble_adjacency(made, wanted, scratch);
  made->csr = sbl_graph_in_edges(wanted.graph);
  if (!wanted.key.with_weights) made->csr.values = NULL;
  return SBL_OK;
}

sbl_status sbl_graph_adjacency(sbl_pool *holder, sbl_graph *graph, sbl_adjacency_key key,
                               const sbl_adjacency **result) {
  static const sbl_form_type type = {sizeof(sbl_adjacency), build_adjacency};
  if (graph->undirected) key.direction = SBL_IN_EDGES;
  if (!graph->weights) key.with_weights = false;
  return sbl_form_for(holder, &graph->forms, &type,
                      (sbl_form_key){{key.direction, key.order, key.device, key.with_weights}},
                      &(request){graph, key}, result);
}
