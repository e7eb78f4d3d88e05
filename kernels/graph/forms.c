#include "graph/forms.h"

#include "core/integers.h"
#include "graph/matrix.h"
#include "parallel/sort.h"
#include "sparse/assemble.h"
#include "sparse/tiles.h"

#include <string.h>

typedef struct {
  sbl_graph *graph;
  sbl_adjacency_key key;
  sbl_pool *owner; // NULL, or that of rows which are made already
  sbl_storage rows;
} request;

bool sbl_graph_has_form(const sbl_graph *graph, const sbl_form_type *type, sbl_form_key key) {
  const sbl_form *form = NULL;
  LIST_FOREACH(form, &graph->forms, of_owner) {
    if (form->type == type && memcmp(&form->key, &key, sizeof key) == 0) return true;
  }
  return false;
}

static uint32_t sorting_key(const sbl_graph *graph, sbl_order order, uint32_t vertex) {
  if (order == SBL_MOST_READ_FIRST) return sbl_column_coldness(graph->out_degrees[vertex]);
  uint32_t degree = sbl_graph_in_degree(graph, vertex);
  if (order == SBL_MOST_EDGES_FIRST)
    return 2 * graph->vertices - degree - graph->out_degrees[vertex];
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
  SBL_TRY(sbl_radix_sort(
      &items, 32,
      order == SBL_MOST_READ_FIRST ? 5 : sbl_bit_width(n) + (order == SBL_MOST_EDGES_FIRST)));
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

sbl_status sbl_graph_relabel(sbl_pool *pool, sbl_pool *scratch, const sbl_graph *graph,
                             const uint32_t *position, sbl_direction direction, bool with_weights,
                             sbl_storage *csr) {
  uint32_t *targets = NULL;
  uint32_t *sources = graph->sources;
  SBL_TRY(SBL_NEW_UNWRITTEN(scratch, SBL_CPU, targets, graph->edges));
  if (position) SBL_TRY(SBL_NEW_UNWRITTEN(scratch, SBL_CPU, sources, graph->edges));
#pragma omp parallel for schedule(dynamic, 1024)
  for (uint32_t v = 0; v < graph->vertices; v++)
    for (uint64_t e = graph->offsets[v]; e < graph->offsets[v + 1]; e++) {
      targets[e] = position ? position[v] : v;
      if (position) sources[e] = position[graph->sources[e]];
    }

  sbl_assembly plan = {graph->vertices, graph->vertices, direction != SBL_OUT_EDGES,
                       direction == SBL_BOTH_WAYS ? SBL_MIRRORED : SBL_UNMIRRORED, with_weights};
  sbl_coordinates edges = {0};
  sbl_status status =
      sbl_coordinates_borrow(&edges, graph->edges, 2, (uint32_t *[]){sources, targets},
                             plan.with_values ? graph->weights : NULL);
  if (status == SBL_OK) status = sbl_assemble(pool, plan, &edges, csr);
  sbl_coordinates_free(&edges);
  return status;
}

static sbl_status build_adjacency(void *form, const void *context, sbl_pool *scratch) {
  sbl_adjacency *made = form;
  request wanted = *(const request *)context;
  if (wanted.owner) {
    made->csr = wanted.rows;
    sbl_move_storage(&made->form.pool, wanted.owner, &made->csr);
    return SBL_OK;
  }
  if (wanted.key.device != SBL_CPU) {
    const sbl_adjacency *on_host = NULL;
    sbl_adjacency_key key = wanted.key;
    key.device = SBL_CPU;
    SBL_TRY(sbl_graph_adjacency(scratch, wanted.graph, key, &on_host));
    return sbl_storage_on(&made->form.pool, on_host->csr, wanted.key.device, &made->csr);
  }
  const sbl_graph_ordering *ordering = NULL;
  if (wanted.key.order != SBL_UNSORTED)
    SBL_TRY(sbl_graph_ordering_for(scratch, wanted.graph, wanted.key.order, &ordering));
  if (wanted.key.direction == SBL_OUT_EDGES && !ordering)
    return sbl_graph_transpose(&made->form.pool, scratch, wanted.graph, wanted.key.with_weights,
                               &made->csr);
  if (wanted.key.direction != SBL_IN_EDGES || ordering)
    return sbl_graph_relabel(&made->form.pool, scratch, wanted.graph,
                             ordering ? ordering->position : NULL, wanted.key.direction,
                             wanted.key.with_weights, &made->csr);
  made->csr = sbl_graph_in_edges(wanted.graph);
  if (!wanted.key.with_weights) made->csr.values = NULL;
  return SBL_OK;
}

static const sbl_form_type adjacency_type = {sizeof(sbl_adjacency), build_adjacency};

// Keys that mean the same rows are made the same.
static sbl_form_key settle_key(const sbl_graph *graph, sbl_adjacency_key *key) {
  if (graph->undirected) key->direction = SBL_IN_EDGES;
  if (!graph->weights) key->with_weights = false;
  return (sbl_form_key){{key->direction, key->order, key->device, key->with_weights}};
}

sbl_status sbl_graph_adjacency(sbl_pool *holder, sbl_graph *graph, sbl_adjacency_key key,
                               const sbl_adjacency **result) {
  sbl_form_key words = settle_key(graph, &key);
  return sbl_form_for(holder, &graph->forms, &adjacency_type, words, &(request){graph, key},
                      result);
}

bool sbl_graph_has_adjacency(const sbl_graph *graph, sbl_adjacency_key key) {
  return sbl_graph_has_form(graph, &adjacency_type, settle_key(graph, &key));
}

sbl_status sbl_graph_keep_adjacency(sbl_pool *pool, sbl_graph *graph, sbl_adjacency_key key,
                                    sbl_storage csr) {
  sbl_form_key words = settle_key(graph, &key);
  const sbl_adjacency *kept = NULL;
  return sbl_form_for(pool, &graph->forms, &adjacency_type, words,
                      &(request){graph, key, pool, csr}, &kept);
}
