// The oracle: the definition, written out serially in f64. It shares no arithmetic with the
// kernels.
#include "core/cancel.h"
#include "cuda/stopwatch.h"
#include "graph/pagerank_job.h"

#include <float.h>
#include <string.h>

static double sum_of(const double *values, uint32_t n) {
  double sum = 0;
  for (uint32_t v = 0; v < n; v++)
    sum += values[v];
  return sum;
}

static void divide(double *values, uint32_t n, double divisor) {
  for (uint32_t v = 0; v < n; v++)
    values[v] /= divisor;
}

static void rescale(double *ranks, uint32_t n, sbl_scaling scaling) {
  double squares = 0;
  for (uint32_t v = 0; scaling == SBL_SCALING_L2 && v < n; v++)
    squares += ranks[v] * ranks[v];
  if (scaling == SBL_SCALING_L1) divide(ranks, n, sum_of(ranks, n));
  if (scaling == SBL_SCALING_L2) divide(ranks, n, sqrt(squares));
}

static double distance(const double *a, const double *b, uint32_t n, sbl_norm norm) {
  double a_sum = sum_of(a, n);
  double b_sum = sum_of(b, n);
  double total = 0;
  for (uint32_t v = 0; v < n; v++) {
    double gap = fabs(a[v] / a_sum - b[v] / b_sum);
    if (norm == SBL_NORM_L1) total += gap;
    if (norm == SBL_NORM_L2) total += gap * gap;
    if (norm == SBL_NORM_LINF && gap > total) total = gap;
  }
  return norm == SBL_NORM_L2 ? sqrt(total) : total;
}

static void iterate(const sbl_graph *graph, const sbl_pagerank_options *options,
                    const double *ranks, double *per_edge, double *next) {
  uint32_t n = graph->vertices;
  double d = options->damping;
  double held_by_dead_ends = 0;
  for (uint32_t u = 0; u < n; u++) {
    if (graph->weights ? graph->out_weights[u] == 0 : graph->out_degrees[u] == 0)
      held_by_dead_ends += ranks[u];
    else
      per_edge[u] = ranks[u] / graph->out_degrees[u];
  }
  double teleported = (1 - d) * sum_of(ranks, n) + d * held_by_dead_ends;
  for (uint32_t v = 0; v < n && !sbl_cancelled(); v++) {
    double incoming = 0;
    for (uint64_t e = graph->offsets[v]; e < graph->offsets[v + 1]; e++) {
      uint32_t u = graph->sources[e];
      if (!graph->weights)
        incoming += per_edge[u];
      else if (graph->weights[e] > 0)
        incoming += ranks[u] * (graph->weights[e] / graph->out_weights[u]);
    }
    next[v] = teleported * (options->personalization ? options->personalization[v] : 1.0 / n) +
              d * incoming;
  }
}

sbl_status sbl_pagerank_reference(const sbl_graph *graph, const sbl_pagerank_options *options,
                                  double *ranks, sbl_pagerank_result *result) {
  uint32_t n = graph->vertices;
  sbl_pool pool = {0};
  double *next = NULL;
  SBL_TRY(SBL_NEW(&pool, next, 2 * (size_t)n));
  double *per_edge = next + n;

  sbl_stopwatch watch;
  sbl_stopwatch_start(&watch, SBL_CPU);
  for (uint32_t v = 0; v < n; v++)
    ranks[v] = 1.0 / n;
  result->iterations = 0;
  result->converged = false;
  while (!result->converged && result->iterations < options->max_iterations && !sbl_cancelled()) {
    iterate(graph, options, ranks, per_edge, next);
    rescale(next, n, options->scaling);
    result->residual = distance(next, ranks, n, options->norm);
    result->converged = result->residual < options->tolerance;
    result->iterations++;
    memcpy(ranks, next, n * sizeof *ranks);
  }
  divide(ranks, n, sum_of(ranks, n));
  sbl_stopwatch_stop(&watch, &result->seconds);
  sbl_pool_free(&pool);
  return sbl_cancel_status();
}

static sbl_status find_answer(sbl_pagerank_job *job, int64_t iterations) {
  sbl_pagerank_answer *answer = &job->layout->answer;
  sbl_pagerank_options options = *job->options;
  if (!options.personalization && answer->iterations == iterations &&
      answer->damping == options.damping && answer->norm == options.norm)
    return SBL_OK;
  answer->iterations = 0;
  if (!answer->ranks) SBL_TRY(SBL_NEW(&job->layout->pool, answer->ranks, job->graph->vertices));
  options.tolerance = 0;
  options.max_iterations = iterations;
  sbl_pagerank_result reference = {0};
  SBL_TRY(sbl_pagerank_reference(job->graph, &options, answer->ranks, &reference));
  *answer = (sbl_pagerank_answer){answer->ranks, options.damping, reference.residual, options.norm,
                                  options.personalization ? 0 : iterations};
  return SBL_OK;
}

sbl_status sbl_pagerank_verify(sbl_pagerank_job *job, const sbl_storage *ranks,
                               sbl_pagerank_result *result) {
  const sbl_pagerank_answer *answer = &job->layout->answer;
  sbl_storage found;
  SBL_TRY(find_answer(job, result->iterations));
  SBL_TRY(sbl_storage_on(&job->pool, *ranks, SBL_CPU, &found));
  result->error = 0;
  for (uint32_t v = 0; v < job->graph->vertices; v++)
    result->error += fabs(sbl_element_real(found.values, ranks->dtype, v) - answer->ranks[v]);

  // Each iteration adds its own rounding, and damps what came before. In f64 the allowance is for
  // the reference's plain sums over all vertices.
  double rounding =
      ranks->dtype == SBL_F32 ? 16 * FLT_EPSILON : (1024.0 + job->graph->vertices) * DBL_EPSILON;
  double allowed = rounding * fmin((double)result->iterations + 1, 1 / (1 - job->options->damping));
  if (!(result->error <= allowed))
    return sbl_fail(SBL_VERIFY, "kernel %s is %.3g (L1) from the reference; %.3g is allowed",
                    result->kernel_used, result->error, allowed);
  if (!(fabs(result->residual - answer->residual) <= 2 * allowed))
    return sbl_fail(SBL_VERIFY, "kernel %s reports a residual of %.3g, but the reference's is %.3g",
                    result->kernel_used, result->residual, answer->residual);
  return SBL_OK;
}
