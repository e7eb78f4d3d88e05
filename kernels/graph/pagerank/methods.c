// Which method a job uses, and what it starts from.
#include "array/fold.h"
#include "core/integers.h"
#include "core/threads.h"
#include "graph/matrix.h"
#include "graph/pagerank/kernels.h"

#include <string.h>

const char *const sbl_pagerank_methods[] = {"power", "gauss_seidel", "fastest", NULL};

static bool is_kernel(const sbl_pagerank_job *job, const char *name) {
  return strcmp(job->base.kernel->name, name) == 0;
}

// The other kernels find all the sums before they update a rank.
static bool can_sweep(const sbl_pagerank_job *job) {
  return is_kernel(job, "auto") || is_kernel(job, "direct") || is_kernel(job, "tiled") ||
         is_kernel(job, "classes");
}

// An edge of the frontier is a scattered write by one thread, so this takes about as long as a few
// sweeps. A small graph still gets a useful amount.
uint64_t sbl_pagerank_frontier_budget(const sbl_pagerank_job *job) {
  return (job->graph->edges + 4ULL * job->graph->vertices) / (uint64_t)sbl_threads() + 4096;
}

sbl_edge_sample sbl_pagerank_sample_edges(const sbl_graph *graph) {
  enum { SAMPLES = 256, FAR = 1 << 16 };
  sbl_storage in_edges = sbl_graph_in_edges(graph);
  sbl_edge_sample shares = {0};
  for (uint64_t nth = 0; nth < SAMPLES && graph->edges; nth++) {
    uint64_t edge = nth * graph->edges / SAMPLES;
    int64_t gap = graph->sources[edge] - (int64_t)sbl_entry_line(&in_edges, 0, edge);
    shares.backward += (gap > 0) / (double)SAMPLES;
    shares.far += (gap > FAR || gap < -FAR) / (double)SAMPLES;
  }
  return shares;
}

// Whether the sources of the rows are scattered both ways, as with shuffled ids.
static bool is_scattered(const sbl_graph *graph) {
  sbl_edge_sample shares = sbl_pagerank_sample_edges(graph);
  return shares.far > 0.75 && fabs(shares.backward - 0.5) < 0.4;
}

static bool is_like_a_social_network(const sbl_graph *graph) {
  return graph->edges >= 8ULL * graph->vertices && is_scattered(graph);
}

// About the least that the frontier of one changed edge takes. A social network's is soon all of
// it.
static uint64_t edges_per_change(const sbl_graph *graph) {
  return is_like_a_social_network(graph) ? 500000 : 1000;
}

static sbl_status check_init(sbl_pagerank_job *job) {
  sbl_storage *init = &job->options.init;
  if (init->dimensions != 1 || init->rows != job->graph->vertices)
    return sbl_fail(SBL_ARGUMENT, "init needs a rank for each of the %u vertices, not %s",
                    job->graph->vertices, sbl_storage_label(init).text);
  if (sbl_is_integer(init->dtype))
    SBL_TRY(sbl_storage_astype(job->base.pool, *init, SBL_F64, init));
  sbl_scalar least;
  sbl_scalar sum;
  SBL_TRY(sbl_array_fold(init, SBL_FOLD_MIN, &least));
  SBL_TRY(sbl_array_fold(init, SBL_FOLD_SUM, &sum));
  job->options.init_sum = sum.real;
  if (least.real >= 0 && sum.real > 0 && isfinite(sum.real)) return SBL_OK;
  return sbl_fail(SBL_ARGUMENT, "init must be finite, not negative, and not all zero");
}

sbl_status sbl_pagerank_begin(void *context) {
  sbl_pagerank_job *job = context;
  const sbl_pagerank_options *options = &job->options;
  if (options->init.values) SBL_TRY(check_init(job));
  // Without damping, the ranks that an iteration ends with depend on its path.
  bool is_plain = options->scaling == SBL_SCALING_NONE && options->damping < 1;
  job->method = options->method;
  if (job->method == SBL_FASTEST)
    job->method = is_plain && can_sweep(job) && job->base.device == SBL_CPU ? SBL_GAUSS_SEIDEL
                                                                            : SBL_POWER_ITERATION;
  if (job->method == SBL_GAUSS_SEIDEL && !can_sweep(job))
    return sbl_fail(SBL_UNSUPPORTED, "kernel \"%s\" has no gauss_seidel; kernel \"%s\" has it",
                    job->base.kernel->name, job->base.device == SBL_CPU ? "direct" : "classes");
  if (!is_plain && (job->method == SBL_GAUSS_SEIDEL || options->has_changed))
    return sbl_fail(SBL_UNSUPPORTED, "%s needs a damping below 1, and no scaling",
                    options->has_changed ? "changed" : "gauss_seidel");
  if (!options->has_changed) return SBL_OK;
  if (!options->init.values)
    return sbl_fail(SBL_ARGUMENT, "changed needs init, the ranks from before the change");
  if (options->product || sbl_is_reference(&job->base))
    return sbl_fail(SBL_UNSUPPORTED, "changed has no effect on kernel \"%s\"",
                    job->base.kernel->name);
  job->pushes =
      job->base.device == SBL_CPU && options->tolerance > 0 &&
      options->changed_edges * edges_per_change(job->graph) <= sbl_pagerank_frontier_budget(job);
  return SBL_OK;
}

// On a scattered graph, making tiles takes about as long as three iterations without them, and then
// halves each.
static bool tiles_repay(const sbl_pagerank_job *job) {
  enum { LEAST_ITERATIONS = 6 };
  const sbl_pagerank_options *options = &job->options;
  const double usual_fall = fmin(0.2, options->damping); // in one iteration on such a graph
  double iterations =
      fmin((double)options->max_iterations, log(options->tolerance) / log(usual_fall));
  return !options->init.values && iterations >= LEAST_ITERATIONS && is_scattered(job->graph);
}

sbl_status sbl_pagerank_choose(void *context) {
  sbl_pagerank_job *job = context;
  bool counts_set_up = job->options.method == SBL_FASTEST || job->pushes;
  sbl_storage in_edges = sbl_graph_in_edges(job->graph);
  const char *name = "direct";
  // The host takes far longer to lay out classes than a GPU takes to solve.
  if (job->base.device != SBL_CPU)
    name = !counts_set_up || sbl_pagerank_has_layout(job, sbl_pagerank_classes_key(job))
               ? "classes"
               : "switched";
  else if ((!counts_set_up || tiles_repay(job) ||
            sbl_pagerank_has_layout(job, sbl_pagerank_tiles_key(job, sbl_pagerank_build_tiles))) &&
           sbl_tiles_pay(&in_edges, job->options.dtype))
    name = "tiled";
  job->base.kernel = sbl_find_kernel(&sbl_pagerank, name, job->base.device);
  return SBL_OK;
}
