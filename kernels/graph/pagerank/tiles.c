// The layouts of the CPU's `direct` and `tiled` kernels. The first cuts the rows alike, but has no
// cells.
#include "sparse/tiles.h"
#include "core/integers.h"
#include "graph/matrix.h"
#include "graph/pagerank/kernels.h"

static sbl_status describe_source(sbl_pagerank_layout *layout, sbl_pool *scratch,
                                  sbl_tile_source *source) {
  *source = (sbl_tile_source){.csr = sbl_graph_in_edges(layout->graph),
                              .order = layout->order,
                              .position = layout->position,
                              .divisors = layout->graph->out_weights,
                              .dtype = layout->key.dtype,
                              .threads = layout->key.threads};
  return sbl_pagerank_row_offsets(layout, scratch, &source->offsets);
}

sbl_status sbl_pagerank_build_direct(sbl_pagerank_layout *layout, sbl_pool *scratch) {
  sbl_tile_source source;
  SBL_TRY(sbl_pagerank_build_rows(layout, scratch));
  SBL_TRY(describe_source(layout, scratch, &source));
  // Long stretches keep the hardware's prefetchers going.
  uint64_t rows = sbl_clamp(layout->graph->vertices / SBL_TILES_PER_THREAD / layout->key.threads,
                            1024, sbl_usual_tile_rows());
  return sbl_cut_rows(&layout->form.pool, &source,
                      layout->key.chunk ? layout->key.chunk : (uint32_t)rows, 4096, &layout->tiles);
}

sbl_status sbl_pagerank_build_tiles(sbl_pagerank_layout *layout, sbl_pool *scratch) {
  const sbl_graph *graph = layout->graph;
  if (layout->key.chunk > SBL_MAX_TILE_ROWS)
    return sbl_fail(SBL_UNSUPPORTED, "kernel \"tiled\" takes a chunk of at most %d",
                    SBL_MAX_TILE_ROWS);
  sbl_storage in_edges = sbl_graph_in_edges(graph);
  if (sbl_is_skewed(&in_edges, graph->out_degrees))
    SBL_TRY(sbl_pagerank_order_rows(layout, SBL_MOST_READ_FIRST));
  sbl_tile_source source;
  SBL_TRY(sbl_pagerank_prepare_vertices(layout, scratch, graph->weights));
  SBL_TRY(describe_source(layout, scratch, &source));
  return sbl_make_tiles(&layout->form.pool, &source,
                        layout->key.chunk ? layout->key.chunk : sbl_usual_tile_rows(),
                        &layout->tiles);
}
