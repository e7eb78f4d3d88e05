// The table of kernels, and all that they have in common.
#include "core/cancel.h"
#include "core/integers.h"
#include "core/kernel_table.h"
#include "core/threads.h"
#include "cuda/cusparse.h"
#include "graph/pagerank_job.h"

#include <string.h>

const char *const sbl_pagerank_tuning_names[] = {SBL_PAGERANK_TUNING_NAMES, NULL};

const sbl_pagerank_options sbl_pagerank_defaults = {.kernel = "auto",
                                                    .dtype = SBL_F32,
                                                    .damping = 0.85,
                                                    .tolerance = 1e-6,
                                                    .max_iterations = 500,
                                                    .switch_degree = 64,
                                                    .switch_limit = 32,
                                                    .hub_degree = 1024};

enum {
  SWITCH = 1U << SBL_SWITCH_DEGREE | 1U << SBL_SWITCH_LIMIT,
  CLASSES = 1U << SBL_SWITCH_DEGREE | 1U << SBL_HUB_DEGREE,
  SORTING = 1U << SBL_SORT_VERTICES | 1U << SBL_SORT_EDGES,
  TEAM = 1U << SBL_THREADS | 1U << SBL_CHUNK,
  THREAD_SHAPE = 1U << SBL_THREAD_LAUNCH,
  BLOCK_SHAPE = 1U << SBL_BLOCK_LAUNCH,
};

// How a kernel shares the rows between the `thread` and the `block` code.
typedef enum { NO_SPLIT, ALL_THREAD, ALL_BLOCK, BY_DEGREE } split;

typedef struct {
  const char *name;
  sbl_device device;
  unsigned tunings;
  split split;
  sbl_pagerank_prepare *prepare;
  sbl_pagerank_solve *solve;
} kernel;

// clang-format off
static const kernel kernels[] = {
  {"thread",   SBL_CPU,  SORTING | TEAM,          ALL_THREAD, sbl_pagerank_prepare_rows,   sbl_pagerank_cpu_rows},
  {"block",    SBL_CPU,  SORTING | TEAM,          ALL_BLOCK,  sbl_pagerank_prepare_rows,   sbl_pagerank_cpu_rows},
  {"switched", SBL_CPU,  SORTING | TEAM | SWITCH, BY_DEGREE,  sbl_pagerank_prepare_rows,   sbl_pagerank_cpu_rows},
  {"direct",   SBL_CPU,  TEAM,                    NO_SPLIT,   sbl_pagerank_prepare_direct, sbl_pagerank_cpu_direct},
  {"tiled",    SBL_CPU,  TEAM,                    NO_SPLIT,   sbl_pagerank_prepare_tiles,  sbl_pagerank_cpu_tiled},
  {"thread",   SBL_CUDA, SORTING | THREAD_SHAPE,  ALL_THREAD, sbl_pagerank_prepare_rows,   sbl_pagerank_cuda_rows},
  {"block",    SBL_CUDA, SORTING | BLOCK_SHAPE,   ALL_BLOCK,  sbl_pagerank_prepare_rows,   sbl_pagerank_cuda_rows},
  {"switched", SBL_CUDA, SORTING | THREAD_SHAPE | BLOCK_SHAPE | SWITCH,
                                                  BY_DEGREE,  sbl_pagerank_prepare_rows,   sbl_pagerank_cuda_rows},
  {"classes",  SBL_CUDA, CLASSES,                 NO_SPLIT,   sbl_pagerank_prepare_classes,  sbl_pagerank_cuda_classes},
  {"cusparse", SBL_CUDA, 0,                       NO_SPLIT,   sbl_pagerank_prepare_cusparse, sbl_pagerank_cusparse},
};

static const kernel around_products[] = {
  {"spmv",     SBL_CPU,  0, NO_SPLIT, sbl_pagerank_prepare_product, sbl_pagerank_cpu_product},
  {"spmv",     SBL_CUDA, 0, NO_SPLIT, sbl_pagerank_prepare_product, sbl_pagerank_cuda_product},
};
// clang-format on

const char *const *sbl_pagerank_kernel_names(void) {
  static const char *names[SBL_COUNT(kernels) + 3];
  return sbl_list_kernels(SBL_KERNEL_TABLE(kernels), names);
}

static const kernel *find_kernel(const char *name, sbl_device device) {
  return sbl_find_kernel(SBL_KERNEL_TABLE(kernels), name, device);
}

bool sbl_pagerank_has_kernel(const char *name, sbl_device device) {
  const kernel *found = find_kernel(name, device);
  if (found && found->solve == sbl_pagerank_cusparse) return sbl_cusparse_open() != SBL_UNSUPPORTED;
  return found || sbl_is_common_kernel(name);
}

// A sweep over an option that changes nothing would plot noise.
static sbl_status check_tunings(const sbl_pagerank_options *options, unsigned available) {
  unsigned useless = options->tunings_given & ~available;
  if (!useless) return SBL_OK;
  int tuning = __builtin_ctz(useless);
  const char *name = sbl_pagerank_tuning_names[tuning];
  const char *device = sbl_device_names[options->device];
  for (size_t k = 0; k < SBL_COUNT(kernels); k++)
    if (kernels[k].device == options->device && kernels[k].tunings >> tuning & 1)
      return sbl_fail(SBL_UNSUPPORTED, "%s has no effect on kernel \"%s\"; kernel \"%s\" has it",
                      name, options->kernel, kernels[k].name);
  return sbl_fail(SBL_UNSUPPORTED, "%s has no effect on %s", name, device);
}

static sbl_status split_rows(sbl_pagerank_job *job, split how, sbl_pagerank_result *result) {
  uint32_t n = job->graph->vertices;
  job->thread_rows = how == ALL_THREAD ? n : 0;
  if (how == BY_DEGREE) {
    const sbl_pagerank_partition *partition = &job->layout->partition;
    SBL_TRY(sbl_pagerank_partition_by(job->layout, job->options->switch_degree));
    result->setup_seconds += partition->seconds;
    uint32_t low = partition->low_count;
    uint64_t limit = job->options->switch_limit;
    job->thread_rows = low < limit ? 0 : n - low < limit ? n : low;
    if (job->thread_rows > 0 && job->thread_rows < n) job->row_list = partition->vertices;
  }
  result->is_split = how != NO_SPLIT;
  result->thread_vertices = job->thread_rows;
  result->block_vertices = n - job->thread_rows;
  return SBL_OK;
}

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

static sbl_status place_teleport(sbl_pagerank_job *job) {
  const sbl_pagerank_options *options = job->options;
  size_t n = job->graph->vertices;
  size_t real_bytes = sbl_dtype_bytes(options->dtype);
  void *by_row = NULL;
  SBL_TRY(sbl_allocate(&job->pool, SBL_CPU, n, real_bytes, &by_row));
#pragma omp parallel for schedule(static)
  for (uint32_t row = 0; row < n; row++)
    sbl_set_real(by_row, options->dtype, row,
                 options->personalization[sbl_row_vertex(job->layout, row)]);
  job->vectors.teleport = by_row;
  if (options->device == SBL_CPU) return SBL_OK;
  return sbl_clone(&job->pool, options->device, by_row, SBL_CPU, n * real_bytes,
                   &job->vectors.teleport);
}

static sbl_status allocate_vectors(sbl_pagerank_job *job) {
  const sbl_pagerank_options *options = job->options;
  sbl_pagerank_vectors *vectors = &job->vectors;
  *vectors = (sbl_pagerank_vectors){.vertices = job->graph->vertices,
                                    .inverse_degrees = job->layout->inverse_degrees};
  void **wanted[] = {&vectors->ranks, &vectors->contributions, &vectors->next_contributions};
  size_t count = options->product ? 1 : SBL_COUNT(wanted);
  if (options->product) vectors->contributions = vectors->next_contributions = options->product->x;
  for (size_t i = 0; i < count; i++) // one more, a zero for padding to point at
    SBL_TRY(sbl_allocate_zeroed(&job->pool, options->device, (size_t)vectors->vertices + 1,
                                sbl_dtype_bytes(options->dtype), wanted[i]));
  return options->personalization ? place_teleport(job) : SBL_OK;
}

static sbl_status run_kernel(sbl_pool *pool, sbl_graph *graph, const kernel *chosen,
                             sbl_pagerank_job *job, sbl_storage *ranks,
                             sbl_pagerank_result *result) {
  const sbl_pagerank_options *options = job->options;
  bool cut_for_team = options->device == SBL_CPU && chosen->split == NO_SPLIT;
  sbl_pagerank_layout_key key = {chosen->prepare,
                                 options->device,
                                 options->dtype,
                                 options->sort_vertices,
                                 options->sort_edges,
                                 cut_for_team ? sbl_threads() : 0,
                                 cut_for_team ? options->chunk : 0};
  if (chosen->tunings == CLASSES) {
    key.hub_degree = (uint32_t)options->hub_degree;
    key.warp_degree = (uint32_t)sbl_min(options->switch_degree, options->hub_degree);
  }
  SBL_TRY(sbl_pagerank_layout_for(graph, key, &job->layout));
  *result = (sbl_pagerank_result){.kernel_used = chosen->name,
                                  .device = options->device,
                                  .setup_seconds = job->layout->seconds};
  SBL_TRY(split_rows(job, chosen->split, result));
  SBL_TRY(allocate_vectors(job));
  SBL_TRY(sbl_dense_zeros(pool, sbl_vector_shape(graph->vertices), options->dtype, options->device,
                          ranks));
  job->output = ranks->values;
  job->state = (sbl_pagerank_state){.damping = options->damping,
                                    .tolerance = options->tolerance,
                                    .uniform_share = 1.0 / graph->vertices,
                                    .norm = options->norm,
                                    .scaling = options->scaling,
                                    .scale = 1,
                                    .teleported = 1,
                                    .iterations = -1};
  SBL_TRY(chosen->solve(job));

  result->iterations = job->state.iterations;
  result->converged = job->state.converged;
  result->residual = job->state.residual;
  result->seconds = job->seconds;
  return options->verify ? sbl_pagerank_verify(job, ranks, result) : SBL_OK;
}

static sbl_status run_reference(sbl_pool *pool, const sbl_graph *graph,
                                const sbl_pagerank_options *options, sbl_storage *ranks,
                                sbl_pagerank_result *result) {
  SBL_TRY(check_tunings(options, options->threads == 1 ? 1U << SBL_THREADS : 0));
  *result = (sbl_pagerank_result){.kernel_used = "reference", .device = SBL_CPU};
  sbl_storage exact;
  SBL_TRY(sbl_dense_zeros(pool, sbl_vector_shape(graph->vertices), SBL_F64, SBL_CPU, &exact));
  SBL_TRY(sbl_pagerank_reference(graph, options, exact.values, result));
  SBL_TRY(sbl_storage_astype(pool, exact, options->dtype, ranks));
  for (uint32_t v = 0; options->verify && v < graph->vertices; v++)
    result->error +=
        fabs(sbl_element_real(ranks->values, ranks->dtype, v) - ((double *)exact.values)[v]);
  return sbl_storage_on(pool, *ranks, options->device, ranks);
}

sbl_status sbl_pagerank(sbl_pool *pool, sbl_graph *graph, const sbl_pagerank_options *options,
                        sbl_storage *ranks, sbl_pagerank_result *result) {
  const char *name = options->kernel;
  if (strcmp(name, "reference") == 0) return run_reference(pool, graph, options, ranks, result);
  bool is_auto = strcmp(name, "auto") == 0;
  if (is_auto)
    name = options->device == SBL_CPU ? sbl_pagerank_cpu_choice(graph, options->dtype) : "classes";
  const kernel *chosen =
      options->product ? &around_products[options->device] : find_kernel(name, options->device);
  if (!chosen)
    return sbl_fail(SBL_UNSUPPORTED, "there is no kernel \"%s\" on %s", options->kernel,
                    sbl_device_names[options->device]);
  SBL_TRY(check_tunings(options, is_auto ? chosen->tunings & TEAM : chosen->tunings));
  if (chosen->solve == sbl_pagerank_cusparse) SBL_TRY(sbl_cusparse_open()); // no part of the set-up

  int team = sbl_threads();
  sbl_set_threads(options->threads ? options->threads
                                   : sbl_team_for(graph->edges + graph->vertices));
  sbl_pagerank_job job = {.graph = graph, .options = options};
  sbl_status status = run_kernel(pool, graph, chosen, &job, ranks, result);
  sbl_pool_free(&job.pool);
  sbl_set_threads(team);
  return status;
}
