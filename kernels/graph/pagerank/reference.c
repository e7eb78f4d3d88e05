// The oracle: the definition, written out serially in f64. It shares no arithmetic with the
// kernels.
#include "core/cancel.h"
#include "core/clock.h"
#include "graph/pagerank/kernels.h"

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

// `spare` has room for twice the vertices.
static sbl_status solve(sbl_pagerank_job *job, double *ranks, double *spare) {
  const sbl_graph *graph = job->graph;
  const sbl_pagerank_options *options = &job->options;
  sbl_pagerank_state *state = &job->state;
  uint32_t n = graph->vertices;
  double *next = spare;
  sbl_storage init = options->init;
  job->started = sbl_now();
  if (init.values) SBL_TRY(sbl_storage_on(job->base.scratch, init, SBL_CPU, &init));
  for (uint32_t v = 0; v < n; v++)
    ranks[v] = init.values ? sbl_element_real(init.values, init.dtype, v) : 1;
  divide(ranks, n, sum_of(ranks, n));
  *state = (sbl_pagerank_state){0};
  while (!state->converged && state->iterations < options->max_iterations && !sbl_cancelled()) {
    iterate(graph, options, ranks, spare + n, next);
    rescale(next, n, options->scaling);
    state->residual = distance(next, ranks, n, options->norm);
    state->converged = state->residual < options->tolerance;
    state->iterations++;
    SBL_TRY(sbl_pagerank_record(job));
    memcpy(ranks, next, n * sizeof *ranks);
  }
  divide(ranks, n, sum_of(ranks, n));
  return sbl_cancel_status();
}

sbl_status sbl_pagerank_prepare_reference(void *context) {
  sbl_pagerank_job *job = context;
  size_t n = job->graph->vertices;
  if (!sbl_is_given(&job->base, "dtype")) job->options.dtype = SBL_F64;
  SBL_TRY(sbl_allocate(job->base.scratch, SBL_CPU, 2 * n, sizeof(double), &job->solver));
  return sbl_dense_zeros(job->base.pool, sbl_vector_shape(n), SBL_F64, SBL_CPU, &job->ranks);
}

sbl_status sbl_pagerank_reference(void *context) {
  sbl_pagerank_job *job = context;
  return solve(job, job->ranks.values, job->solver);
}

sbl_status sbl_pagerank_round_reference(void *context) {
  sbl_pagerank_job *job = context;
  SBL_TRY(sbl_storage_astype(job->base.pool, job->ranks, job->options.dtype, &job->ranks));
  return sbl_storage_on(job->base.pool, job->ranks, job->base.device, &job->ranks);
}

// The reference's ranks after as many iterations as a job took.
typedef struct {
  sbl_form form;
  double *ranks, residual;
} answer;

static sbl_status find_answer(const sbl_pagerank_job *job, sbl_pool *pool, sbl_pool *scratch,
                              answer *exact) {
  sbl_pagerank_job again = *job;
  again.options.tolerance = 0;
  again.options.max_iterations = job->state.iterations;
  again.options.history = false;
  double *spare = NULL;
  SBL_TRY(SBL_NEW(pool, exact->ranks, job->graph->vertices));
  SBL_TRY(SBL_NEW(scratch, spare, 2 * (size_t)job->graph->vertices));
  SBL_TRY(solve(&again, exact->ranks, spare));
  exact->residual = again.state.residual;
  return SBL_OK;
}

static sbl_status build_answer(void *form, const void *job, sbl_pool *scratch) {
  return find_answer(job, &((answer *)form)->form.pool, scratch, form);
}

// It is a cached form, so that a sweep with `verify` computes it once.
static sbl_status answer_for(const sbl_pagerank_job *job, answer *exact) {
  static const sbl_form_type type = {sizeof(answer), build_answer};
  sbl_pool *scratch = job->base.scratch;
  if (job->options.personalization || job->options.init.values)
    return find_answer(job, scratch, scratch, exact);
  sbl_form_key key = {{0, job->options.norm, job->options.scaling, job->state.iterations}};
  memcpy(key.words, &job->options.damping, sizeof(double));
  const answer *kept = NULL;
  SBL_TRY(sbl_form_for(scratch, &job->graph->forms, &type, key, job, &kept));
  *exact = *kept;
  return SBL_OK;
}

static double greatest_in_degree(const sbl_graph *graph) {
  double degree = 0;
  for (uint32_t v = 0; v < graph->vertices; v++)
    degree = fmax(degree, sbl_graph_in_degree(graph, v));
  return degree;
}

sbl_status sbl_pagerank_verify(void *context) {
  sbl_pagerank_job *job = context;
  sbl_job *result = &job->base;
  answer exact;
  sbl_storage found;
  bool is_power = job->method == SBL_POWER_ITERATION && !job->pushes;
  sbl_pagerank_job asked = *job;
  if (!is_power) asked.options.init = job->ranks;
  if (!is_power) asked.state.iterations = 1;
  SBL_TRY(answer_for(&asked, &exact));
  SBL_TRY(sbl_storage_on(job->base.scratch, job->ranks, SBL_CPU, &found));
  result->error = 0;
  for (uint32_t v = 0; v < job->graph->vertices; v++)
    result->error += fabs(sbl_element_real(found.values, found.dtype, v) - exact.ranks[v]);

  // Each iteration adds its own rounding, and damps what came before. In f64 the allowance is for
  // the reference's plain sums over all vertices.
  double rounding =
      found.dtype == SBL_F32 ? 16 * FLT_EPSILON : (1024.0 + job->graph->vertices) * DBL_EPSILON;
  if (strcmp(result->kernel_used, "cusparse") == 0 && found.dtype == SBL_F32)
    rounding += sqrt(greatest_in_degree(job->graph)) * FLT_EPSILON; // it adds a row in f32
  double allowed =
      rounding * fmin((double)job->state.iterations + 1, 1 / (1 - job->options.damping));
  if (!is_power) { // an iteration shrinks the L1 residual, which the other norms bound
    double n = job->graph->vertices;
    sbl_norm norm = job->options.norm;
    allowed = rounding + job->options.damping * job->state.residual *
                             (norm == SBL_NORM_L1   ? 1
                              : norm == SBL_NORM_L2 ? sqrt(n)
                                                    : n);
  }
  if (!(result->error <= allowed))
    return sbl_fail(SBL_VERIFY, "kernel %s is %.3g (L1) from the reference; %.3g is allowed",
                    result->kernel_used, result->error, allowed);
  if (is_power && !(fabs(job->state.residual - exact.residual) <= 2 * allowed))
    return sbl_fail(SBL_VERIFY, "kernel %s reports a residual of %.3g, but the reference's is %.3g",
                    result->kernel_used, job->state.residual, exact.residual);
  return SBL_OK;
}
