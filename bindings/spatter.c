// Gathers, scatters and ceilings. lib/sbl/spatter/ turns a user's config into what is read here.
#include "spatter/spatter.h"

#include "bindings/array.h"
#include "core/integers.h"
#include "core/machine.h"
#include "core/threads.h"
#include "cuda/launch.h"

static const uint64_t *read_offsets(sbl_options side, const char *name, uint64_t bound,
                                    sbl_pool *pool, uint64_t *count) {
  lua_State *L = side.L;
  uint64_t *offsets = NULL;
  if (!sbl_push_option(side, name)) return NULL;
  luaL_checktype(L, -1, LUA_TTABLE);
  *count = lua_rawlen(L, -1);
  sbl_check(L, SBL_NEW(pool, offsets, *count));
  for (uint64_t j = 0; j < *count; j++) {
    lua_rawgeti(L, -1, (lua_Integer)j + 1);
    offsets[j] = (uint64_t)sbl_check_integer(L, -1, "an offset", 0, (int64_t)bound - 1);
    lua_pop(L, 1);
  }
  return offsets;
}

// Sets the length to that of its innermost pattern.
static sbl_pattern read_side(sbl_options plan, const char *name, sbl_pool *pool, uint64_t *length) {
  sbl_pattern pattern = {0};
  if (!sbl_push_option(plan, name)) return pattern;
  luaL_checktype(plan.L, -1, LUA_TTABLE);
  sbl_options side = {plan.L, lua_gettop(plan.L)};
  pattern.delta = (uint64_t)sbl_integer_option(side, "delta", 0, 0, INT64_MAX);
  pattern.offsets = read_offsets(side, "offsets", INT64_MAX, pool, &pattern.offset_count);
  uint64_t own_length = pattern.offset_count;
  pattern.inner = read_offsets(side, "inner", pattern.offset_count, pool, &own_length);
  luaL_argcheck(plan.L, own_length && (!*length || *length == own_length), 1, "lengths");
  *length = own_length;
  return pattern;
}

static sbl_spatter_config read_plan(lua_State *L, sbl_pool *pool) {
  luaL_checktype(L, 1, LUA_TTABLE);
  sbl_options plan = {L, 1};
  sbl_spatter_config config = {
      .device = sbl_device_option(plan),
      .runs = (uint64_t)sbl_integer_option(plan, "nruns", 10, 1, INT32_MAX),
      .is_atomic = sbl_boolean_option(plan, "atomic", false),
      .verify = sbl_boolean_option(plan, "verify", false),
      .method = sbl_choice_option(plan, "method", SBL_ANY_METHOD, sbl_spatter_method_names),
      .block = (uint32_t)sbl_integer_option(plan, "local_work_size", SBL_MAX_BLOCK, 1, INT32_MAX),
      .count = (uint64_t)sbl_integer_option(plan, "count", 1024, 1, INT64_MAX),
      .wrap = (uint64_t)sbl_integer_option(plan, "wrap", 1, 1, INT64_MAX),
      .sparsity = (uint64_t)sbl_integer_option(plan, "sparsity", 0, 1, INT64_MAX),
      .scatters = sbl_boolean_option(plan, "scatters", false)};
  if (config.device == SBL_CUDA && config.block > SBL_MAX_BLOCK)
    sbl_argument_error(L, "local_work_size must be at most %d on a GPU", SBL_MAX_BLOCK);
  if (config.sparsity) {
    config.passes = (uint64_t)sbl_integer_option(plan, "passes", 1, 1, INT64_MAX);
    if (config.passes > config.sparsity)
      sbl_argument_error(L, "passes must be at most the sparsity, %lu, got %lu", config.sparsity,
                         config.passes);
    config.length = (uint64_t)sbl_check_integer(L, sbl_push_required(plan, "sparsity", "length"),
                                                "length", 1, INT64_MAX);
    return config;
  }
  config.from = read_side(plan, "from", pool, &config.length);
  config.to = read_side(plan, "to", pool, &config.length);
  luaL_argcheck(L, config.length, 1, "patterns");
  return config;
}

static void push_sizes(lua_State *L, const sbl_spatter_config *config) {
  sbl_spatter_sizes sizes;
  sbl_check(L, sbl_spatter_measure_sizes(config, &sizes));
  bool moves_twice = config->sparsity || (config->from.offsets && config->to.offsets);
  lua_newtable(L);
  sbl_set_integer(L, "bytes",
                  (moves_twice ? 16 : 8) * config->length * (config->sparsity ? 1 : config->count));
  sbl_set_integer(L, "source_bytes", sizes.source_bytes);
  sbl_set_integer(L, "target_bytes", sizes.target_bytes);
  sbl_set_integer(L, "index_bytes", sizes.index_bytes);
}

static int sizes(lua_State *L) {
  sbl_spatter_config config = read_plan(L, sbl_push_scratch(L));
  push_sizes(L, &config);
  return 1;
}

static int run(lua_State *L) {
  sbl_pool *pool = sbl_push_scratch(L);
  sbl_spatter_config config = read_plan(L, pool);
  sbl_spatter_result result = {0};
  sbl_check(L, sbl_spatter_run(pool, &config, &result));
  push_sizes(L, &config);
  sbl_push_list(L, result.seconds, SBL_F64, 0, config.runs);
  lua_setfield(L, -2, "runs");
  sbl_set_string(L, "kernel_used", result.kernel_used);
  sbl_set_string(L, "device", sbl_device_backend(config.device)->label);
  if (config.verify) sbl_set_integer(L, "bytes_written", result.bytes_written);
  return 1;
}

// Within a quarter of the free memory, but never so small that the caches would be measured.
static size_t usual_ceiling_bytes(sbl_device device) {
  size_t cache = device == SBL_CPU
                     ? sbl_machine_last_cache() + sbl_machine_core_cache() * sbl_threads()
                     : sbl_cuda_gpu()->cache_bytes;
  size_t limit = sbl_memory_limit(device);
  size_t room = (limit - sbl_min(limit, sbl_memory_live(device))) / 4;
  return sbl_max(4 * cache, sbl_min(sbl_min(16 * cache, 512 << 20), room));
}

static int bandwidth(lua_State *L) {
  static const char *const names[] = {"kind", "bytes", "nruns", "device", NULL};
  static const char *const kinds[] = {"read", "write", "copy", "triad", "upload", NULL};
  sbl_options options = sbl_check_options(L, 1, "sbl.bandwidth", names);
  sbl_ceiling_kind kind = sbl_choice_option(options, "kind", SBL_READ, kinds);
  uint64_t runs = (uint64_t)sbl_integer_option(options, "nruns", 5, 1, INT32_MAX);
  sbl_device device = sbl_device_option(options);
  size_t bytes = sbl_push_option(options, "bytes") ? sbl_check_size(L, -1, "bytes")
                                                   : usual_ceiling_bytes(device);
  double seconds = 0;
  size_t moved = 0;
  sbl_check(L,
            sbl_measure_ceiling(sbl_push_scratch(L), device, kind, bytes, runs, &seconds, &moved));
  lua_newtable(L);
  sbl_set_number(L, "seconds", seconds);
  sbl_set_integer(L, "bytes", moved);
  sbl_set_number(L, "bandwidth", (double)moved / seconds);
  sbl_set_string(L, "device", sbl_device_backend(device)->label);
  return 1;
}

void sbl_open_spatter(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"spatter_sizes", sizes}, {"spatter_run", run}, {"bandwidth", bandwidth}, {0}};
  sbl_set_functions(L, functions);
}
