#include "graph/pagerank_layout.h"

#include "core/cancel.h"
#include "core/clock.h"
#include "core/integers.h"
#include "core/sort.h"

#include <string.h>

static size_t layout_bytes(const sbl_cache *cache) {
  return ((const sbl_pagerank_layout *)cache)->pool.bytes;
}

static void release_layout(sbl_cache *cache) {
  sbl_pagerank_layout *layout = (sbl_pagerank_layout *)cache;
  if (layout->release_form) layout->release_form(layout->form);
  sbl_pool pool = layout->pool; // the layout itself is in it
  sbl_pool_free(&pool);
}

static bool has_key(const sbl_cache *cache, sbl_pagerank_layout_key b) {
  if (!cache || cache->release != release_layout) return false;
  sbl_pagerank_layout_key a = ((const sbl_pagerank_layout *)cache)->key;
  return a.prepare == b.prepare && a.device == b.device && a.dtype == b.dtype &&
         a.sort_vertices == b.sort_vertices && a.sort_edges == b.sort_edges &&
         a.threads == b.threads && a.chunk == b.chunk && a.warp_degree == b.warp_degree &&
         a.hub_degree == b.hub_degree;
}

sbl_status sbl_pagerank_layout_for(sbl_graph *graph, sbl_pagerank_layout_key key,
                                   sbl_pagerank_layout **result) {
  *result = (sbl_pagerank_layout *)graph->cache;
  if (has_key(graph->cache, key)) return SBL_OK;
  sbl_cache_drop(&graph->cache);

  double start = sbl_now();
  sbl_pool pool = {0};
  sbl_pagerank_layout *layout = NULL;
  SBL_TRY(SBL_NEW(&pool, layout, 1));
  *layout = (sbl_pagerank_layout){
      .cache = {layout_bytes, release_layout}, .pool = pool, .graph = graph, .key = key};
  sbl_pool scratch = {0};
  sbl_status status = key.prepare(layout, &scratch);
  sbl_pool_free(&scratch);
  if (status == SBL_OK) status = sbl_cancel_status();
  if (status == SBL_OK && key.device != SBL_CPU) status = sbl_synchronize();
  if (status != SBL_OK) {
    release_layout(&layout->cache);
    return status;
  }
  layout->seconds = sbl_now() - start;
  graph->cache = &layout->cache;
  *result = layout;
  return SBL_OK;
}

sbl_status sbl_pagerank_publish(sbl_pagerank_layout *layout, const void *on_host, size_t bytes,
                                void *result) {
  SBL_TRY(sbl_cancel_status());
  if (layout->key.device != SBL_CPU)
    return sbl_clone(&layout->pool, layout->key.device, on_host, SBL_CPU, bytes, result);
  memcpy(result, &on_host, sizeof on_host);
  return SBL_OK;
}

sbl_status sbl_pagerank_order_rows(sbl_pagerank_layout *layout, sbl_pool *scratch,
                                   uint32_t (*key)(const sbl_graph *graph, uint32_t vertex),
                                   int bits) {
  uint32_t n = layout->graph->vertices;
  sbl_sortable items = {0};
  SBL_TRY(sbl_sortable_resize(&items, scratch, n, false));
#pragma omp parallel for schedule(static)
  for (uint32_t v = 0; v < n; v++)
    items.keys[v] = (uint64_t)key(layout->graph, v) << 32 | v;
  SBL_TRY(sbl_radix_sort(&items, 32, bits));
  sbl_release(scratch, items.spare_keys);

  SBL_TRY(SBL_NEW(&layout->pool, layout->order, n));
  SBL_TRY(SBL_NEW(&layout->pool, layout->position, n));
#pragma omp parallel for schedule(static)
  for (uint32_t row = 0; row < n; row++) {
    layout->order[row] = (uint32_t)items.keys[row];
    layout->position[layout->order[row]] = row;
  }
  sbl_release(scratch, items.keys);
  return SBL_OK;
}

static uint32_t missing_in_degree(const sbl_graph *graph, uint32_t vertex) {
  return graph->vertices - sbl_graph_in_degree(graph, vertex);
}

sbl_status sbl_pagerank_order_by_in_degree(sbl_pagerank_layout *layout, sbl_pool *scratch,
                                           sbl_order order) {
  if (order == SBL_UNSORTED) return SBL_OK;
  return sbl_pagerank_order_rows(layout, scratch,
                                 order == SBL_ASCENDING ? sbl_graph_in_degree : missing_in_degree,
                                 sbl_bit_width(layout->graph->vertices));
}

sbl_status sbl_pagerank_row_offsets(const sbl_pagerank_layout *layout, sbl_pool *pool,
                                    const uint64_t **offsets) {
  *offsets = layout->graph->offsets;
  if (!layout->order) return SBL_OK;
  uint32_t n = layout->graph->vertices;
  uint64_t *moved = NULL;
  SBL_TRY(SBL_NEW(pool, moved, (size_t)n + 1));
#pragma omp parallel for schedule(static)
  for (uint32_t row = 0; row < n; row++)
    moved[row] = sbl_row_degree(layout, row);
  sbl_prefix_sum(moved, (size_t)n + 1);
  *offsets = moved;
  return SBL_OK;
}

sbl_status sbl_pagerank_prepare_vertices(sbl_pagerank_layout *layout, sbl_pool *scratch,
                                         bool with_shares) {
  const sbl_graph *graph = layout->graph;
  size_t n = graph->vertices;
  sbl_dtype dtype = layout->key.dtype;
  void *inverses = NULL;
  SBL_TRY(sbl_allocate(sbl_pagerank_staging(layout, scratch), SBL_CPU, n, sbl_dtype_bytes(dtype),
                       &inverses));
#pragma omp parallel for schedule(static)
  for (uint32_t row = 0; row < n; row++) {
    uint32_t v = sbl_row_vertex(layout, row);
    double out = graph->weights ? graph->out_weights[v] : graph->out_degrees[v];
    sbl_set_real(inverses, dtype, row, out == 0 ? 0 : with_shares ? 1 : 1 / out);
  }
  SBL_TRY(
      sbl_pagerank_publish(layout, inverses, n * sbl_dtype_bytes(dtype), &layout->inverse_degrees));
  return sbl_pagerank_publish(layout, layout->position, n * sizeof *layout->position,
                              &layout->device_position);
}
