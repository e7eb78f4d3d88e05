// The iteration around a script's product.
#include "core/cancel.h"
#include "graph/matrix.h"
#include "graph/pagerank/cuda.h"
#include "sparse/assemble.h"

sbl_status sbl_pagerank_in_edges(sbl_pool *pool, const sbl_graph *graph, sbl_dtype dtype,
                                 bool with_shares, sbl_storage *matrix) {
  *matrix = sbl_graph_in_edges(graph);
  matrix->dtype = dtype;
  SBL_TRY(sbl_allocate(pool, SBL_CPU, graph->edges, sbl_dtype_bytes(dtype), &matrix->values));
#pragma omp parallel for schedule(static)
  for (uint64_t edge = 0; edge < graph->edges; edge++)
    if (!sbl_cancelled())
      sbl_set_real(matrix->values, dtype, edge, with_shares ? sbl_edge_share(graph, edge) : 1);
  SBL_TRY(sbl_cancel_status());
  return sbl_finish_csr(pool, dtype, matrix);
}

sbl_status sbl_pagerank_build_product(sbl_pagerank_layout *layout, sbl_pool *scratch) {
  return sbl_pagerank_prepare_vertices(layout, scratch, layout->graph->weights != NULL);
}

static sbl_status queue_iteration(const sbl_pagerank_gpu *run) {
  const sbl_pagerank_options *options = &run->job->options;
  const sbl_pagerank_product *product = options->product;
  SBL_TRY(
      sbl_zero(product->y, SBL_CUDA, run->job->vectors.vertices * sbl_dtype_bytes(options->dtype)));
  SBL_TRY(product->multiply(product->context));
  return sbl_launch_planned(run->updating, &run->update);
}

sbl_status sbl_pagerank_cuda_product(void *context) {
  sbl_pagerank_job *job = context;
  SBL_TRY(sbl_pagerank_set_up(job, (sbl_pagerank_layout_key){sbl_pagerank_build_product}));
  sbl_pagerank_gpu run = {
      .sums = job->options.product->y, .queue_iteration = queue_iteration, .is_blind = true};
  return sbl_pagerank_gpu_prepare(job, run, false, 0);
}
