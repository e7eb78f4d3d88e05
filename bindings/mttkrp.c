// t:mttkrp and t:cpd.
#include "bindings/tensor.h"
#include "core/clock.h"
#include "core/integers.h"
#include "tensor/cpd.h"

#include <math.h>
#include <string.h>

#define MTTKRP_OPTIONS "kernel", "stream", "streams", "max_block_size", "partitions", "verify"

enum { MAX_RANK = 1 << 24 };

static sbl_streaming stream_option(sbl_options given) {
  static const char *const words[] = {"auto", NULL};
  if (!sbl_push_option(given, "stream")) return SBL_RESIDENT;
  if (lua_isboolean(given.L, -1)) return lua_toboolean(given.L, -1) ? SBL_STREAMED : SBL_RESIDENT;
  sbl_check_choice(given.L, -1, "stream, if it is not true or false,", words);
  return SBL_STREAMED_IF_NEEDED;
}

// How a tensor is streamed depends on the free memory, so garbage goes first.
static sbl_mttkrp_options read_options(sbl_options given) {
  const char *const *kernels = sbl_mttkrp_kernel_names();
  sbl_mttkrp_options options = {
      .kernel = kernels[sbl_choice_option(given, "kernel", 0, kernels)],
      .stream = stream_option(given),
      .max_block_size = (uint64_t)sbl_integer_option(given, "max_block_size", 0, 1, 1LL << 48),
      .streams = (int)sbl_integer_option(given, "streams", 0, 1, SBL_MAX_STREAMS),
      .partitions = (int)sbl_integer_option(given, "partitions", 0, 1, 1 << 16)};
  const sbl_tensor *tensor = sbl_check_tensor(given.L);
  if (options.stream != SBL_RESIDENT && tensor->device != SBL_CPU && !tensor->cache)
    sbl_reclaim(given.L);
  sbl_note_cache(given.L, 1);
  return options;
}

// Returns the rank. `factors` is the position of the list.
static uint64_t read_factors(lua_State *L, int list, const char *what, sbl_storage *factors) {
  const sbl_tensor *tensor = sbl_check_tensor(L);
  int order = tensor->blco.order;
  if (!lua_istable(L, list) || sbl_check_list(L, list, what) != (lua_Unsigned)order)
    sbl_argument_error(L, "%s must be a list of %d arrays, one for each mode", what, order);
  for (int mode = 0; mode < order; mode++) {
    lua_rawgeti(L, list, mode + 1);
    factors[mode] = sbl_check_dense(L, lua_gettop(L), what);
    lua_pop(L, 1);
    sbl_storage wanted = sbl_dense_view(
        (sbl_shape){2, tensor->dims[mode], sbl_clamp(factors[0].columns, 1, MAX_RANK)},
        tensor->dtype, tensor->device, NULL);
    if (sbl_check_alike(&factors[mode], &wanted,
                        SBL_SAME_SHAPE | SBL_SAME_TYPE | SBL_SAME_DEVICE) != SBL_OK)
      sbl_argument_error(L, "%s[%d] is %s, but the tensor needs %s", what, mode + 1,
                         sbl_storage_label(&factors[mode]).text, sbl_storage_label(&wanted).text);
  }
  return factors[0].columns; // NOLINT(clang-analyzer-core.*): a tensor has at least two modes
}

static void *check_out(lua_State *L, int index, const sbl_storage *factors, int order, int mode) {
  sbl_storage out = sbl_check_writable(L, index, "out");
  sbl_check(
      L, sbl_check_alike(&out, &factors[mode], SBL_SAME_SHAPE | SBL_SAME_TYPE | SBL_SAME_DEVICE));
  for (int m = 0; m < order; m++)
    if (m != mode && factors[m].values == out.values)
      sbl_argument_error(L, "out cannot be another mode's factor");
  return out.values;
}

static void set_device(lua_State *L, sbl_device device) {
  sbl_set_string(L, "device", sbl_device_backend(device)->label);
}

int sbl_lua_mttkrp(lua_State *L) {
  static const char *const names[] = {MTTKRP_OPTIONS, "out", NULL};
  int order = sbl_check_tensor(L)->blco.order;
  lua_settop(L, 4);
  sbl_options given = sbl_check_options(L, 4, "mttkrp", names);
  sbl_mttkrp_job job = {.mode = (int)sbl_check_integer(L, 3, "the mode", 1, order) - 1};
  bool verify = sbl_boolean_option(given, "verify", false);
  job.options = read_options(given);
  int out_at = sbl_push_option(given, "out") ? lua_gettop(L) : 0;
  job.pool = sbl_begin_array(L);

  sbl_storage factors[SBL_MAX_ORDER];
  job.rank = read_factors(L, 2, "factors", factors);
  job.tensor = sbl_check_tensor(L);
  const sbl_tensor tensor = *job.tensor;
  size_t bytes = tensor.blco_bytes; // the least that any kernel must move
  for (int m = 0; m < order; m++) {
    job.factors[m] = factors[m].values;
    bytes += sbl_values_bytes(&factors[m]);
  }
  sbl_storage out = factors[job.mode];
  if (!out_at)
    sbl_check(L, sbl_dense_zeros(job.pool, sbl_shape_of(&out), out.dtype, out.device, &out));
  job.out = out_at ? check_out(L, out_at, factors, order, job.mode) : out.values;
  double seconds = 0;
  double error = 0;
  sbl_check(L, sbl_mttkrp_prepare(&job));
  sbl_check(L, sbl_mttkrp_time(&job, &seconds));
  if (verify) sbl_check(L, sbl_mttkrp_verify(&job, &error));
  if (out_at)
    lua_pushvalue(L, out_at);
  else
    sbl_end_array(L, job.pool, SBL_OK, &out);

  sbl_push_measured(L, seconds, job.setup_seconds,
                    (double)tensor.blco.count * order * (double)job.rank, bytes);
  sbl_set_string(L, "kernel_used", job.kernel_used);
  set_device(L, job.kernel ? tensor.device : SBL_CPU);
  sbl_set_integer(L, "bytes_streamed", job.bytes_streamed);
  if (job.bytes_streamed) sbl_set_integer(L, "block_size", job.block_size);
  if (verify) sbl_set_number(L, "error", error);
  return 1;
}

// Lua is not called while the solver runs, since a finalizer could close the tensor under it.
typedef struct {
  sbl_pool *pool;
  struct {
    double fit, seconds;
  } * iterations;
  uint64_t capacity, most;
  bool shows_progress;
  double shown;
} history;

static sbl_status record_iteration(void *context, uint64_t iteration, double fit, double seconds) {
  history *kept = context;
  if (iteration > kept->capacity) {
    void *shorter = kept->iterations;
    SBL_TRY(SBL_NEW(kept->pool, kept->iterations, 2 * iteration));
    if (shorter) memcpy(kept->iterations, shorter, kept->capacity * sizeof *kept->iterations);
    sbl_release(kept->pool, shorter);
    kept->capacity = 2 * iteration;
  }
  kept->iterations[iteration - 1].fit = fit;
  kept->iterations[iteration - 1].seconds = seconds;
  if (kept->shows_progress && sbl_now() - kept->shown > 0.1) {
    fprintf(stderr, "\r\033[Kcpd: iteration %lu of at most %lu, fit %.6f", iteration, kept->most,
            fit);
    kept->shown = sbl_now();
  }
  return SBL_OK;
}

static void push_made_array(lua_State *L, sbl_pool *pool, const sbl_storage *made) {
  sbl_new_object(L, &sbl_array_type);
  sbl_end_array(L, pool, SBL_OK, made);
}

// One name if every mode had the same kernel, and otherwise each mode's.
static void set_kernels_used(lua_State *L, const sbl_cpd_result *result, int order) {
  bool differ = false;
  for (int mode = 1; mode < order; mode++)
    differ |= result->kernels_used[mode] != result->kernels_used[0];
  lua_pushstring(L, result->kernels_used[0]);
  for (int mode = 1; differ && mode < order; mode++) {
    lua_pushfstring(L, ",%s", result->kernels_used[mode]);
    lua_concat(L, 2);
  }
  lua_setfield(L, -2, "kernel_used");
}

static void push_decomposition(lua_State *L, const history *kept, const sbl_cpd_result *result,
                               int order) {
  lua_newtable(L);
  sbl_set_number(L, "fit", result->fit);
  sbl_set_integer(L, "iterations", result->iterations);
  sbl_set_boolean(L, "converged", result->converged);
  sbl_set_number(L, "seconds", result->seconds);
  sbl_set_number(L, "mttkrp_seconds", result->mttkrp_seconds);
  sbl_set_number(L, "setup_seconds", result->setup_seconds);
  sbl_set_integer(L, "bytes_streamed", result->bytes_streamed);
  set_kernels_used(L, result, order);
  set_device(L, result->weights.device);
  push_made_array(L, kept->pool, &result->weights);
  lua_setfield(L, -2, "weights");
  lua_newtable(L);
  for (int mode = 0; mode < order; mode++) {
    push_made_array(L, kept->pool, &result->factors[mode]);
    lua_rawseti(L, -2, mode + 1);
  }
  lua_setfield(L, -2, "factors");
  lua_newtable(L);
  for (uint64_t i = 0; i < result->iterations; i++) {
    lua_createtable(L, 0, 3);
    sbl_set_integer(L, "iteration", i + 1);
    sbl_set_number(L, "fit", kept->iterations[i].fit);
    sbl_set_number(L, "seconds", kept->iterations[i].seconds);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  lua_setfield(L, -2, "history");
}

// cpd(tensor, options, whether progress may be shown)
int sbl_lua_cpd(lua_State *L) {
  static const char *const names[] = {MTTKRP_OPTIONS, "rank", "max_iterations", "tolerance",
                                      "seed",         "init", "progress",       NULL};
  int order = sbl_check_tensor(L)->blco.order;
  lua_settop(L, 3);
  sbl_options given = sbl_check_options(L, 2, "cpd", names);
  history kept = {.most = (uint64_t)sbl_integer_option(given, "max_iterations", 50, 1, INT32_MAX),
                  .shows_progress =
                      sbl_boolean_option(given, "progress", true) && lua_toboolean(L, 3)};
  sbl_cpd_options options = {.rank = (uint64_t)sbl_integer_option(given, "rank", 0, 1, MAX_RANK),
                             .max_iterations = kept.most,
                             .seed = sbl_seed_option(given),
                             .tolerance = sbl_number_option(given, "tolerance", 1e-5, 0, INFINITY),
                             .verify = sbl_boolean_option(given, "verify", false),
                             .observe = record_iteration,
                             .context = &kept};
  options.mttkrp = read_options(given);
  int init_at = sbl_push_option(given, "init") ? lua_gettop(L) : 0;
  if (init_at) sbl_refuse_options(given, "a start from init", (const char *[]){"seed", NULL});
  kept.pool = sbl_push_scratch(L);

  sbl_storage init[SBL_MAX_ORDER];
  uint64_t rank = init_at        ? read_factors(L, init_at, "init", init)
                  : options.rank ? options.rank
                                 : 16;
  if (options.rank && options.rank != rank)
    sbl_argument_error(L, "rank is %lu, but init has %lu columns", options.rank, rank);
  options.rank = rank;
  options.init = init_at ? init : NULL;
  sbl_cpd_result result;
  sbl_status status = sbl_cpd(kept.pool, sbl_check_tensor(L), &options, &result);
  if (kept.shown) fputs("\r\033[K", stderr);
  sbl_check(L, status);
  push_decomposition(L, &kept, &result, order);
  if (options.verify) sbl_set_number(L, "error", result.error);
  return 1;
}
