#include "graph/pagerank/layout.h"

#include "core/cancel.h"
#include "parallel/scan.h"

#include <string.h>

static sbl_status build_layout(void *form, const void *context, sbl_pool *scratch) {
  sbl_pagerank_layout *layout = form;
  const sbl_pagerank_layout *wanted = context;
  layout->graph = wanted->graph;
  layout->key = wanted->key;
  return layout->key.build(layout, scratch);
}

static const sbl_form_type layout_type = {sizeof(sbl_pagerank_layout), build_layout};

static sbl_form_key complete_key(const sbl_pagerank_job *job, sbl_pagerank_layout_key *key) {
  key->device = job->base.device;
  key->dtype = job->options.dtype;
  return (sbl_form_key){{(uintptr_t)key->build, key->device, key->dtype, key->sort_vertices,
                         key->sort_edges, key->threads, key->chunk, key->warp_degree,
                         key->hub_degree, key->hub_piece, key->column_block}};
}

bool sbl_pagerank_has_layout(const sbl_pagerank_job *job, sbl_pagerank_layout_key key) {
  return sbl_graph_has_form(job->graph, &layout_type, complete_key(job, &key));
}

sbl_status sbl_pagerank_find_layout(sbl_pagerank_job *job, sbl_pagerank_layout_key key) {
  sbl_form_key words = complete_key(job, &key);
  return sbl_job_form(&job->base, &layout_type, words,
                      &(sbl_pagerank_layout){.graph = job->graph, .key = key}, &job->layout);
}

sbl_status sbl_pagerank_publish(sbl_pagerank_layout *layout, const void *on_host, size_t bytes,
                                void *result) {
  SBL_TRY(sbl_cancel_status());
  if (layout->key.device != SBL_CPU)
    return sbl_clone(&layout->form.pool, layout->key.device, on_host, SBL_CPU, bytes, result);
  memcpy(result, &on_host, sizeof on_host);
  return SBL_OK;
}

sbl_status sbl_pagerank_order_rows(sbl_pagerank_layout *layout, sbl_order order) {
  if (order == SBL_UNSORTED) return SBL_OK;
  const sbl_graph_ordering *ordering = NULL;
  SBL_TRY(sbl_graph_ordering_for(&layout->form.pool, layout->graph, order, &ordering));
  layout->order = ordering->order;
  layout->position = ordering->position;
  return SBL_OK;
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
