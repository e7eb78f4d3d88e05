// The plain layout: each vertex's in-edges in a row.
#include "core/cancel.h"
#include "core/integers.h"
#include "graph/pagerank/layout.h"
#include "parallel/sort.h"

typedef struct {
  const sbl_pagerank_layout *layout;
  const uint64_t *offsets;
  uint32_t *sources; // NULL where the graph's own will do
  void *shares;
} row_builder;

// Leaves in the low half of each key the place, within the row, of the edge that comes next.
static sbl_status sort_row(const sbl_pagerank_layout *layout, uint32_t vertex, sbl_pool *pool,
                           sbl_sortable *items) {
  const sbl_graph *graph = layout->graph;
  const uint32_t *sources = graph->sources + graph->offsets[vertex];
  SBL_TRY(sbl_sortable_resize(items, pool, sbl_graph_in_degree(graph, vertex), false));
  for (uint32_t i = 0; i < items->count; i++) {
    uint64_t key = sbl_graph_in_degree(graph, sources[i]);
    if (layout->key.sort_edges == SBL_DESCENDING) key = graph->vertices - key;
    items->keys[i] = key << 32 | i;
  }
  return sbl_radix_sort(items, 32, sbl_bit_width(graph->vertices));
}

static sbl_status fill_row(const row_builder *job, uint32_t row, sbl_pool *pool,
                           sbl_sortable *items) {
  const sbl_pagerank_layout *layout = job->layout;
  const sbl_graph *graph = layout->graph;
  uint32_t vertex = sbl_row_vertex(layout, row);
  bool sorted = layout->key.sort_edges != SBL_UNSORTED;
  if (sorted) SBL_TRY(sort_row(layout, vertex, pool, items));
  for (uint32_t i = 0, degree = sbl_graph_in_degree(graph, vertex); i < degree; i++) {
    uint64_t edge = graph->offsets[vertex] + (sorted ? (uint32_t)items->keys[i] : i);
    uint64_t to = job->offsets[row] + i;
    if (job->sources) job->sources[to] = sbl_vertex_row(layout, graph->sources[edge]);
    if (job->shares) sbl_set_real(job->shares, layout->key.dtype, to, sbl_edge_share(graph, edge));
  }
  return SBL_OK;
}

static sbl_status fill_rows(const row_builder *job) {
  _Atomic sbl_status status = SBL_OK;
#pragma omp parallel
  {
    sbl_pool pool = {0};
    sbl_sortable items = {0};
#pragma omp for schedule(dynamic, 64)
    for (uint32_t row = 0; row < job->layout->graph->vertices; row++)
      if (status == SBL_OK && !sbl_cancelled())
        sbl_keep_failure(&status, fill_row(job, row, &pool, &items));
    sbl_pool_free(&pool);
  }
  return status;
}

sbl_status sbl_pagerank_build_rows(sbl_pagerank_layout *layout, sbl_pool *scratch) {
  const sbl_graph *graph = layout->graph;
  size_t real_bytes = sbl_dtype_bytes(layout->key.dtype);
  sbl_pool *staging = sbl_pagerank_staging(layout, scratch);
  row_builder job = {.layout = layout};
  SBL_TRY(sbl_pagerank_order_rows(layout, layout->key.sort_vertices));
  SBL_TRY(sbl_pagerank_prepare_vertices(layout, scratch, graph->weights));
  SBL_TRY(sbl_pagerank_row_offsets(layout, staging, &job.offsets));
  if (layout->order || layout->key.sort_edges != SBL_UNSORTED)
    SBL_TRY(SBL_NEW(staging, job.sources, graph->edges));
  if (graph->weights)
    SBL_TRY(sbl_allocate(staging, SBL_CPU, graph->edges, real_bytes, &job.shares));
  if (job.sources || job.shares) SBL_TRY(fill_rows(&job));

  sbl_pagerank_rows *rows = &layout->rows;
  if (job.sources) {
    SBL_TRY(sbl_pagerank_publish(
        layout, job.offsets, ((size_t)graph->vertices + 1) * sizeof *job.offsets, &rows->offsets));
    SBL_TRY(sbl_pagerank_publish(layout, job.sources, graph->edges * sizeof *job.sources,
                                 &rows->sources));
  } else {
    const sbl_adjacency *own = NULL;
    SBL_TRY(sbl_graph_adjacency(&layout->form.pool, layout->graph,
                                (sbl_adjacency_key){.device = layout->key.device}, &own));
    *rows = (sbl_pagerank_rows){own->csr.offsets, own->csr.indices};
  }
  return sbl_pagerank_publish(layout, job.shares, graph->edges * real_bytes, &rows->shares);
}
