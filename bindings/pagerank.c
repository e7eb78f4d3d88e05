// g:pagerank.
#include "graph/pagerank.h"

#include "bindings/pagerank_product.h"
#include "core/threads.h"
#include "cuda/launch.h"

#include <float.h>
#include <string.h>

// clang-format off
static const char *const option_names[] = {
  "damping", "tolerance", "norm", "scaling", "max_iterations", "dtype", "kernel", "device",
  "verify", "personalization", "spmv", SBL_PAGERANK_TUNING_NAMES, NULL};
// clang-format on

static sbl_launch_shape launch_option(sbl_options given, const char *name) {
  static const char *const names[] = {"grid", "block", NULL};
  static const char *const unlimited[] = {"max", NULL};
  sbl_launch_shape shape = {0};
  lua_State *L = given.L;
  int top = lua_gettop(L);
  if (!sbl_push_option(given, name)) return shape;
  sbl_options launch = sbl_check_options(L, -1, name, names);
  shape.block = (uint32_t)sbl_integer_option(launch, "block", 0, 1, SBL_MAX_BLOCK);
  if (sbl_push_option(launch, "grid") && lua_type(L, -1) == LUA_TSTRING)
    sbl_check_choice(L, -1, "grid, if it is not a number,", unlimited);
  else
    shape.grid_limit = (uint32_t)sbl_integer_option(launch, "grid", 0, 1, SBL_MAX_GRID);
  lua_settop(L, top);
  return shape;
}

static void read_tunings(sbl_options given, sbl_pagerank_options *options) {
  static const char *const orders[] = {"none", "asc", "desc", NULL};
  for (int tuning = 0; tuning < SBL_PAGERANK_TUNINGS; tuning++)
    if (sbl_push_option(given, sbl_pagerank_tuning_names[tuning])) {
      options->tunings_given |= 1U << tuning;
      lua_pop(given.L, 1);
    }
  options->switch_degree = (uint64_t)sbl_integer_option(
      given, "switch_degree", (int64_t)options->switch_degree, 0, INT64_MAX);
  options->switch_limit = (uint64_t)sbl_integer_option(
      given, "switch_limit", (int64_t)options->switch_limit, 0, INT64_MAX);
  options->hub_degree = (uint64_t)sbl_integer_option(
      given, "hub_degree", (int64_t)options->hub_degree, 1, SBL_MAX_HUB_DEGREE);
  options->sort_vertices = sbl_choice_option(given, "sort_vertices", SBL_UNSORTED, orders);
  options->sort_edges = sbl_choice_option(given, "sort_edges", SBL_UNSORTED, orders);
  options->thread_launch = launch_option(given, "thread_launch");
  options->block_launch = launch_option(given, "block_launch");
  options->threads = (int)sbl_integer_option(given, "threads", 0, 1, SBL_MAX_THREADS);
  options->chunk = (uint32_t)sbl_integer_option(given, "chunk", 0, 1, INT32_MAX);
}

static sbl_pagerank_options read_options(sbl_options given, sbl_device device) {
  static const char *const norms[] = {"l1", "l2", "linf", NULL};
  static const char *const scalings[] = {"none", "l1", "l2", NULL};
  const char *const *kernels = sbl_pagerank_kernel_names();
  sbl_pagerank_options options = sbl_pagerank_defaults;
  options.kernel = kernels[sbl_choice_option(given, "kernel", 0, kernels)];
  options.device = sbl_push_option(given, "device") ? sbl_check_device(given.L, -1) : device;
  bool is_reference = strcmp(options.kernel, "reference") == 0;
  options.dtype = sbl_real_dtype_option(given, is_reference ? SBL_F64 : SBL_F32);
  options.damping = sbl_number_option(given, "damping", options.damping, 0, 1);
  options.tolerance = sbl_number_option(given, "tolerance", options.tolerance, 0, INFINITY);
  options.norm = sbl_choice_option(given, "norm", SBL_NORM_L1, norms);
  options.scaling = sbl_choice_option(given, "scaling", SBL_SCALING_NONE, scalings);
  options.max_iterations =
      sbl_integer_option(given, "max_iterations", options.max_iterations, 1, INT64_MAX);
  options.verify = sbl_boolean_option(given, "verify", false);
  read_tunings(given, &options);
  return options;
}

static const double *read_personalization(lua_State *L, int table, const sbl_graph *graph,
                                          sbl_pool *scratch) {
  if (!lua_istable(L, table))
    sbl_argument_error(L, "personalization is a table of weights by id, got %s",
                       sbl_show_value(L, table));
  double *weights = NULL;
  sbl_check(L, SBL_NEW(scratch, weights, graph->vertices));
  for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
    uint32_t vertex = 0;
    int64_t id = sbl_check_integer(L, -2, "a key of personalization", INT64_MIN, INT64_MAX);
    if (!sbl_graph_find(graph, id, &vertex))
      sbl_argument_error(L, "personalization names the id %ld, which is not in the graph", id);
    weights[vertex] = sbl_check_number(L, -1, "a weight in personalization", 0, DBL_MAX);
  }
  if (!sbl_pagerank_normalize(weights, graph->vertices))
    sbl_argument_error(L, "personalization needs a weight above 0");
  return weights;
}

// The ranks are on top of the stack.
static void push_result(lua_State *L, const sbl_pagerank_result *result, uint64_t edges,
                        size_t bytes, bool verified) {
  lua_createtable(L, 0, 12);
  lua_pushvalue(L, -2);
  lua_setfield(L, -2, "ranks");
  sbl_set_integer(L, "iterations", (uint64_t)result->iterations);
  sbl_set_boolean(L, "converged", result->converged);
  sbl_set_number(L, "residual", result->residual);
  sbl_set_number(L, "seconds", result->seconds);
  sbl_set_number(L, "setup_seconds", result->setup_seconds);
  sbl_set_number(L, "edges_per_second",
                 (double)edges * (double)result->iterations / result->seconds);
  sbl_set_integer(L, "bytes", bytes);
  sbl_set_number(L, "bandwidth", (double)bytes / result->seconds);
  sbl_set_string(L, "kernel_used", result->kernel_used);
  sbl_set_string(L, "device", sbl_device_backend(result->device)->label);
  if (verified) sbl_set_number(L, "error", result->error);
  if (result->is_split) {
    sbl_set_integer(L, "thread_vertices", result->thread_vertices);
    sbl_set_integer(L, "block_vertices", result->block_vertices);
  }
}

int sbl_lua_pagerank(lua_State *L) {
  const sbl_graph *unchanged = sbl_check_object(L, 1, &sbl_graph_type);
  lua_settop(L, 2);
  sbl_options given = sbl_check_options(L, 2, "pagerank", option_names);
  sbl_pagerank_options options = read_options(given, unchanged->device);
  int personalization = sbl_push_option(given, "personalization") ? lua_gettop(L) : 0;
  sbl_script_product script = {0};
  if (sbl_run.is_in_product) sbl_argument_error(L, "pagerank cannot be called inside its own spmv");
  if (sbl_push_option(given, "spmv")) {
    sbl_prepare_product(L, &options, &script);
    if (sbl_push_option(given, "kernel")) sbl_argument_error(L, "give kernel or spmv, not both");
    options.kernel = "spmv";
  }
  sbl_note_cache(L, 1);
  sbl_pool *scratch = sbl_begin_array(L);
  sbl_storage ranks;

  sbl_graph *graph = sbl_check_object(L, 1, &sbl_graph_type); // a finalizer may have run since
  if (personalization)
    options.personalization = read_personalization(L, personalization, graph, scratch);
  size_t bytes_before = sbl_graph_bytes(graph);
  uint64_t edges = graph->edges;
  // An edge's source and weight; a vertex's offset, its inverse degree, and its rank in and out.
  size_t real_bytes = sbl_dtype_bytes(options.dtype);
  size_t iteration_bytes =
      edges * (4 + (graph->weights ? real_bytes : 0)) + graph->vertices * (4 + 3 * real_bytes);
  sbl_pagerank_result result = {0};
  sbl_status status =
      script.L ? sbl_pagerank_with_product(&script, scratch, graph, options, &ranks, &result)
               : sbl_pagerank(scratch, graph, &options, &ranks, &result);
  size_t bytes_after = sbl_graph_bytes(graph);
  sbl_end_array(L, scratch, status, &ranks);
  if (bytes_after > bytes_before) sbl_report_bytes(L, bytes_after - bytes_before);
  push_result(L, &result, edges, iteration_bytes * result.iterations, options.verify);
  return 1;
}
