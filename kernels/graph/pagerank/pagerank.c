// The operation, and what its kernels have in common.
#include "core/clock.h"
#include "core/integers.h"
#include "core/threads.h"
#include "cuda/launch.h"
#include "graph/pagerank/kernels.h"
#include "sparse/product/product.h"

enum { MAX_HUB_DEGREE = 1 << 20 }; // so that a slice of shorter rows has under 2^32 edges

static const char *const norms[] = {"l1", "l2", "linf", NULL};
static const char *const scalings[] = {"none", "l1", "l2", NULL};
static const char *const orders[] = {"none", "asc", "desc", NULL};

#define OPTION(name) #name, SBL_PLACE(sbl_pagerank_job, options.name)
#define FIELD(name) SBL_FIELD_OF(sbl_pagerank_job, name)
#define PLACE(member) SBL_PLACE(sbl_pagerank_job, member)

static const sbl_named_field launch_options[] = {
    {SBL_FIELD_OF(sbl_launch_shape, grid), SBL_AN_INTEGER(0, 1, SBL_MAX_GRID), .word = "max"},
    {SBL_FIELD_OF(sbl_launch_shape, block), SBL_AN_INTEGER(0, 1, SBL_MAX_BLOCK)},
    {0}};

static const sbl_named_field option_table[] = {
    {OPTION(damping), SBL_A_NUMBER(0.85, 0, 1)},
    {OPTION(tolerance), SBL_A_NUMBER(1e-6, 0, INFINITY)},
    {OPTION(norm), SBL_A_CHOICE(SBL_NORM_L1, norms)},
    {OPTION(scaling), SBL_A_CHOICE(SBL_SCALING_NONE, scalings)},
    {OPTION(max_iterations), SBL_AN_INTEGER(500, 1, INT64_MAX)},
    {OPTION(dtype), SBL_A_CHOICE(SBL_F32, sbl_real_dtype_names)},
    {OPTION(method), SBL_A_CHOICE(SBL_POWER_ITERATION, sbl_pagerank_methods)},
    {OPTION(history), SBL_A_BOOLEAN(false)},
    {"init"},
    {"changed"},
    {"device"},
    {"personalization"},
    {"spmv"},
    {OPTION(switch_degree), SBL_AN_INTEGER(64, 0, INT64_MAX)},
    {OPTION(switch_limit), SBL_AN_INTEGER(32, 0, INT64_MAX)},
    {OPTION(hub_degree), SBL_AN_INTEGER(1024, 1, MAX_HUB_DEGREE)},
    {OPTION(hub_piece), SBL_AN_INTEGER(4096, 32, INT32_MAX)},
    {OPTION(column_block), SBL_AN_INTEGER(0, 1, INT32_MAX)},
    {OPTION(sort_vertices), SBL_A_CHOICE(SBL_UNSORTED, orders)},
    {OPTION(sort_edges), SBL_A_CHOICE(SBL_UNSORTED, orders)},
    {OPTION(thread_launch), SBL_NESTED, .fields = launch_options},
    {OPTION(block_launch), SBL_NESTED, .fields = launch_options},
    {OPTION(chunk), SBL_AN_INTEGER(0, 1, INT32_MAX)},
    {0}};

static const sbl_named_field result_table[] = {
    {FIELD(ranks), SBL_ARRAY},
    {"iterations", PLACE(state.iterations), SBL_INTEGER},
    {"converged", PLACE(state.converged), SBL_BOOLEAN},
    {"residual", PLACE(state.residual), SBL_NUMBER},
    {"method_used", PLACE(method), SBL_CHOICE, .choices = sbl_pagerank_methods},
    {FIELD(frontier_edges), SBL_INTEGER, SBL_ONLY_IF(sbl_pagerank_job, options.has_changed)},
    {"edges_per_second", PLACE(base.rate), SBL_NUMBER},
    SBL_TRAFFIC_RESULTS,
    {FIELD(thread_vertices), SBL_INTEGER, SBL_ONLY_IF(sbl_pagerank_job, is_split)},
    {FIELD(block_vertices), SBL_INTEGER, SBL_ONLY_IF(sbl_pagerank_job, is_split)},
    {0}};

#define SORTING "sort_vertices sort_edges "
#define SWITCHING SORTING "switch_degree switch_limit "

// clang-format off
static const sbl_kernel kernels[] = {
  {"auto",      SBL_CPU,    "chunk"},
  {"auto",      SBL_CUDA,   ""},
  {"reference", SBL_SERIAL, "",                sbl_pagerank_prepare_reference, sbl_pagerank_reference},
  {"thread",    SBL_CPU,    SORTING "chunk",   sbl_pagerank_thread,     sbl_pagerank_cpu_solve},
  {"block",     SBL_CPU,    SORTING "chunk",   sbl_pagerank_block,      sbl_pagerank_cpu_solve},
  {"switched",  SBL_CPU,    SWITCHING "chunk", sbl_pagerank_switched,   sbl_pagerank_cpu_solve},
  {"direct",    SBL_CPU,    "chunk",           sbl_pagerank_cpu_direct, sbl_pagerank_cpu_solve},
  {"tiled",     SBL_CPU,    "chunk",           sbl_pagerank_cpu_tiled,  sbl_pagerank_cpu_solve},
  {"thread",    SBL_CUDA,   SORTING "thread_launch",                sbl_pagerank_thread,       sbl_pagerank_cuda_solve},
  {"block",     SBL_CUDA,   SORTING "block_launch",                 sbl_pagerank_block,        sbl_pagerank_cuda_solve},
  {"switched",  SBL_CUDA,   SWITCHING "thread_launch block_launch", sbl_pagerank_switched,     sbl_pagerank_cuda_solve},
  {"classes",   SBL_CUDA,   "switch_degree hub_degree hub_piece column_block", sbl_pagerank_cuda_classes, sbl_pagerank_cuda_solve},
  {"cusparse",  SBL_CUDA,   "", sbl_pagerank_cusparse, sbl_pagerank_cuda_solve, sbl_has_cusparse},
  {0}};

const sbl_kernel sbl_pagerank_around_product[] = {
  {"spmv", SBL_CPU,  "", sbl_pagerank_cpu_product,  sbl_pagerank_cpu_solve},
  {"spmv", SBL_CUDA, "", sbl_pagerank_cuda_product, sbl_pagerank_cuda_solve}};
// clang-format on

bool sbl_pagerank_normalize(double *weights, uint32_t count) {
  double largest = 0; // dividing by it first keeps the total finite
  double total = 0;
  for (uint32_t v = 0; v < count; v++)
    if (weights[v] > largest) largest = weights[v];
  for (uint32_t v = 0; largest > 0 && v < count; v++)
    total += weights[v] /= largest;
  for (uint32_t v = 0; largest > 0 && v < count; v++)
    weights[v] /= total;
  return largest > 0;
}

// Gives values by vertex, over their sum, as the kernel wants them: by row, in its type and on its
// device.
static sbl_status place_by_row(sbl_pagerank_job *job, sbl_storage values, double sum,
                               const void **placed) {
  sbl_dtype dtype = job->options.dtype;
  size_t n = job->graph->vertices;
  *placed = values.values;
  if (!job->layout->order && values.dtype == dtype && values.device == (int)job->base.device &&
      fabs(sum - 1) < 0.5)
    return SBL_OK;
  void *by_row = NULL;
  SBL_TRY(sbl_storage_on(job->base.scratch, values, SBL_CPU, &values));
  SBL_TRY(sbl_allocate_unwritten(job->base.scratch, SBL_CPU, n, sbl_dtype_bytes(dtype), &by_row));
#pragma omp parallel for schedule(static)
  for (uint32_t row = 0; row < n; row++)
    sbl_set_real(by_row, dtype, row,
                 sbl_element_real(values.values, values.dtype, sbl_row_vertex(job->layout, row)) /
                     sum);
  *placed = by_row;
  if (job->base.device == SBL_CPU) return SBL_OK;
  return sbl_clone(job->base.scratch, job->base.device, by_row, SBL_CPU, n * sbl_dtype_bytes(dtype),
                   placed);
}

static sbl_status allocate_vectors(sbl_pagerank_job *job) {
  const sbl_pagerank_options *options = &job->options;
  sbl_pagerank_vectors *vectors = &job->vectors;
  *vectors = (sbl_pagerank_vectors){.vertices = job->graph->vertices,
                                    .inverse_degrees = job->layout->inverse_degrees};
  void **wanted[] = {&vectors->ranks, &vectors->contributions, &vectors->next_contributions};
  size_t count = options->product ? 1 : SBL_COUNT(wanted);
  if (options->product) vectors->contributions = vectors->next_contributions = options->product->x;
  for (size_t i = 0; i < count; i++) // one more, a zero for padding to point at
    SBL_TRY(sbl_allocate_zeroed(job->base.scratch, job->base.device, (size_t)vectors->vertices + 1,
                                sbl_dtype_bytes(options->dtype), wanted[i]));
  if (options->init.values)
    SBL_TRY(place_by_row(job, options->init, options->init_sum, &job->start));
  if (!options->personalization) return SBL_OK;
  sbl_storage teleport = sbl_dense_view(sbl_vector_shape(vectors->vertices), SBL_F64, SBL_CPU,
                                        (void *)options->personalization);
  return place_by_row(job, teleport, 1, &vectors->teleport);
}

sbl_status sbl_pagerank_set_up(sbl_pagerank_job *job, sbl_pagerank_layout_key key) {
  const sbl_pagerank_options *options = &job->options;
  SBL_TRY(sbl_pagerank_find_layout(job, key));
  SBL_TRY(allocate_vectors(job));
  if (job->pushes) {
    SBL_TRY(sbl_graph_adjacency(job->base.scratch, job->graph,
                                (sbl_adjacency_key){SBL_OUT_EDGES, .with_weights = true},
                                &job->out_edges));
    job->base.setup_seconds += job->out_edges->form.seconds;
  }
  job->state = (sbl_pagerank_state){.damping = options->damping,
                                    .tolerance = options->tolerance,
                                    .uniform_share = 1.0 / job->graph->vertices,
                                    .norm = options->norm,
                                    .scaling = options->scaling,
                                    .scale = 1,
                                    .teleported = !job->start,
                                    .iterations = -1};
  return sbl_dense_new(job->base.pool, sbl_vector_shape(job->graph->vertices), options->dtype,
                       job->base.device, &job->ranks);
}

sbl_status sbl_pagerank_record(sbl_pagerank_job *job) {
  if (!job->options.history) return SBL_OK;
  size_t count = (size_t)job->state.iterations;
  if ((count & (count - 1)) == 0) // it doubles
    SBL_TRY(sbl_enlarge(job->base.pool, &job->history, (count - 1) * sizeof *job->history,
                        2 * count * sizeof *job->history));
  job->history[count - 1] = (sbl_pagerank_moment){job->state.residual, sbl_now() - job->started};
  return SBL_OK;
}

// An edge's source and weight; a vertex's offset, its inverse degree, and its rank in and out.
static sbl_cost cost(const void *context) {
  const sbl_pagerank_job *job = context;
  const sbl_graph *graph = job->graph;
  size_t real_bytes = sbl_dtype_bytes(job->options.dtype);
  return (sbl_cost){graph->edges + graph->vertices, (double)graph->edges,
                    graph->edges * (4 + (graph->weights ? real_bytes : 0)) +
                        graph->vertices * (4 + 3 * real_bytes)};
}

static const sbl_kernel *leanest(const void *context) {
  const sbl_pagerank_job *job = context;
  const char *on_gpu = job->method == SBL_POWER_ITERATION ? "switched" : "classes";
  return sbl_find_kernel(&sbl_pagerank, job->base.device == SBL_CPU ? "direct" : on_gpu,
                         job->base.device);
}

static sbl_status finish(void *context) {
  sbl_pagerank_job *job = context;
  if (sbl_is_reference(&job->base))
    SBL_TRY(sbl_pagerank_round_reference(job));
  else if (job->base.device != SBL_CPU)
    SBL_TRY(sbl_pagerank_fetch_state(job));
  job->base.passes = (uint64_t)job->state.iterations;
  return SBL_OK;
}

const sbl_operation sbl_pagerank = {.name = "pagerank",
                                    .options = option_table,
                                    .results = result_table,
                                    .kernels = kernels,
                                    .cost = cost,
                                    .begin = sbl_pagerank_begin,
                                    .choose = sbl_pagerank_choose,
                                    .leanest = leanest,
                                    .finish = finish,
                                    .verify = sbl_pagerank_verify};
