// The vendor baseline: cuSPARSE multiplies the ranks by the matrix of shares, and one kernel of
// ours does the rest of the iteration.
#include "graph/pagerank/cuda.h"
#include "sparse/product/product.h"

static sbl_status build_product(sbl_pagerank_layout *layout, sbl_pool *scratch) {
  const sbl_graph *graph = layout->graph;
  sbl_dtype dtype = layout->key.dtype;
  sbl_storage matrix;
  sbl_storage y;
  SBL_TRY(sbl_pagerank_prepare_vertices(layout, scratch, true));
  SBL_TRY(sbl_pagerank_in_edges(scratch, graph, dtype, true, &matrix));
  SBL_TRY(sbl_storage_on(&layout->form.pool, matrix, SBL_CUDA, &matrix));
  SBL_TRY(sbl_dense_zeros(scratch, sbl_vector_shape(graph->vertices), dtype, SBL_CUDA, &y));
  return sbl_plan_cusparse(&layout->form.pool, scratch, matrix, y, &layout->cusparse);
}

static sbl_status queue_iteration(const sbl_pagerank_gpu *run) {
  SBL_TRY(sbl_cusparse_multiply(&run->job->layout->cusparse, run->job->vectors.ranks, run->sums));
  return sbl_launch_planned(run->updating, &run->update);
}

sbl_status sbl_pagerank_cusparse(void *context) {
  sbl_pagerank_job *job = context;
  SBL_TRY(sbl_pagerank_set_up(job, (sbl_pagerank_layout_key){build_product}));
  sbl_release(job->base.scratch, job->vectors.contributions);
  sbl_release(job->base.scratch, job->vectors.next_contributions);
  job->vectors.contributions = job->vectors.next_contributions = NULL;
  return sbl_pagerank_gpu_prepare(
      job, (sbl_pagerank_gpu){.queue_iteration = queue_iteration, .is_blind = true}, true, 0);
}
