// The cached forms in which the kernels want a graph.
#pragma once

#include "cuda/cusparse.h"
#include "graph/pagerank/args.h"
#include "graph/pagerank/pagerank.h"
#include "sparse/tiles.h"

typedef struct sbl_pagerank_layout sbl_pagerank_layout;

// `scratch` is freed when it returns.
typedef sbl_status sbl_pagerank_builder(sbl_pagerank_layout *layout, sbl_pool *scratch);

// All that a layout depends on.
typedef struct {
  sbl_pagerank_builder *build;
  sbl_device device;
  sbl_dtype dtype;
  sbl_order sort_vertices, sort_edges;
  int threads;                      // 0 where the form does not depend on it
  uint32_t chunk;                   // the same
  uint32_t warp_degree, hub_degree; // `classes`: the least in-degrees that get a warp, and blocks
  uint32_t hub_piece, column_block;
} sbl_pagerank_layout_key;

struct sbl_pagerank_layout {
  sbl_form form;
  sbl_graph *graph;
  sbl_pagerank_layout_key key;

  // Row r of the layout is vertex order[r], and vertex v is row position[v]. Both are on the host,
  // and NULL when the rows are in the graph's order.
  const uint32_t *order, *position;
  const uint32_t *device_position;
  const void *inverse_degrees;

  // Each kernel has the one or two of these that it needs.
  sbl_pagerank_rows rows;
  sbl_tiles tiles;
  sbl_pagerank_classes *classes;
  uint32_t column_blocks;
  sbl_cusparse_product cusparse;
};

sbl_status sbl_pagerank_find_layout(sbl_pagerank_job *job, sbl_pagerank_layout_key key);
bool sbl_pagerank_has_layout(const sbl_pagerank_job *job, sbl_pagerank_layout_key key);

// The plain form: rows, in the order and on the device that the key asks for.
sbl_pagerank_builder sbl_pagerank_build_rows;

// The sources in a block of columns for a GPU with this much L2, or all if blocks would not pay. It
// needs the layout's order.
uint32_t sbl_pagerank_column_block(const sbl_pagerank_layout *layout, size_t cache_bytes);

// Parts for building a form.

static inline uint32_t sbl_row_vertex(const sbl_pagerank_layout *layout, uint32_t row) {
  return layout->order ? layout->order[row] : row;
}

static inline uint32_t sbl_vertex_row(const sbl_pagerank_layout *layout, uint32_t vertex) {
  return layout->position ? layout->position[vertex] : vertex;
}

static inline uint32_t sbl_row_degree(const sbl_pagerank_layout *layout, uint32_t row) {
  return sbl_graph_in_degree(layout->graph, sbl_row_vertex(layout, row));
}

static inline double sbl_weight_share(const sbl_graph *graph, uint32_t source, double weight) {
  return weight > 0 ? weight / graph->out_weights[source] : 0;
}

// The part of its source's rank that an edge carries.
static inline double sbl_edge_share(const sbl_graph *graph, uint64_t edge) {
  uint32_t source = graph->sources[edge];
  return graph->weights ? sbl_weight_share(graph, source, graph->weights[edge])
                        : 1.0 / graph->out_degrees[source];
}

sbl_status sbl_pagerank_order_rows(sbl_pagerank_layout *layout, sbl_order order);

// Where each row's edges would begin, in the layout's order. On the host.
sbl_status sbl_pagerank_row_offsets(const sbl_pagerank_layout *layout, sbl_pool *pool,
                                    const uint64_t **offsets);

// Sets inverse_degrees and device_position, once the order is settled.
sbl_status sbl_pagerank_prepare_vertices(sbl_pagerank_layout *layout, sbl_pool *scratch,
                                         bool with_shares);

// A buffer is built in the pool that this gives, and then handed to sbl_pagerank_publish, which
// stores the address that the kernel will use.
static inline sbl_pool *sbl_pagerank_staging(sbl_pagerank_layout *layout, sbl_pool *scratch) {
  return layout->key.device == SBL_CPU ? &layout->form.pool : scratch;
}
sbl_status sbl_pagerank_publish(sbl_pagerank_layout *layout, const void *on_host, size_t bytes,
                                void *result);
