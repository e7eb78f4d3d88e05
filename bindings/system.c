// The machine and the run: memory, threads, the clock and sbl.info.
#include "bindings/fields.h"
#include "bindings/native.h"
#include "bindings/object.h"
#include "bindings/run.h"
#include "core/cache_flush.h"
#include "core/clock.h"
#include "core/host_memory.h"
#include "core/machine.h"
#include "core/simd.h"
#include "core/size.h"
#include "core/threads.h"
#include "core/version.h"
#include "cuda/driver.h"
#include "cuda/nvml.h"

#include <unistd.h>

static sbl_device optional_device(lua_State *L, int index) {
  return lua_isnoneornil(L, index) ? sbl_run_device(L) : sbl_check_device(L, index);
}

static int memory_live(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)sbl_memory_live(optional_device(L, 1)));
  return 1;
}

// Calls may nest, so the outer peak is put back afterwards.
static int memory_peak(lua_State *L) {
  if (!lua_isfunction(L, 1))
    sbl_argument_error(L, "sbl.memory.peak takes a function, got %s", sbl_show_value(L, 1));
  sbl_device device = optional_device(L, 2);
  lua_settop(L, 1);
  sbl_reclaim(L);
  size_t outer_peak = sbl_memory_peak(device);
  size_t level = sbl_memory_live(device);
  sbl_memory_reset_peak(device, 0);
  int outcome = lua_pcall(L, 0, LUA_MULTRET, 0);
  size_t peak = sbl_memory_peak(device);
  if (outer_peak > peak) sbl_memory_reset_peak(device, outer_peak);
  if (outcome != LUA_OK) return lua_error(L);
  luaL_checkstack(L, 1, NULL);
  lua_pushinteger(L, (lua_Integer)(peak - level));
  lua_insert(L, 1);
  return lua_gettop(L);
}

static int memory_limit(lua_State *L) {
  sbl_device device = optional_device(L, 2);
  if (!lua_isnone(L, 1))
    sbl_memory_set_limit(device,
                         lua_isnil(L, 1) ? SBL_DEFAULT_LIMIT : sbl_check_size(L, 1, "the limit"));
  lua_pushinteger(L, (lua_Integer)sbl_memory_limit(device));
  return 1;
}

static int fail_allocation(lua_State *L) {
  lua_pushboolean(L, sbl_memory_fail_nth((uint64_t)luaL_checkinteger(L, 1)) == 0);
  return 1;
}

static int bytes(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)sbl_check_size(L, 1, "a size"));
  return 1;
}

static int size_text(lua_State *L) {
  lua_pushstring(L, sbl_size_text((size_t)luaL_checkinteger(L, 1)).text);
  return 1;
}

static int threads(lua_State *L) {
  if (!lua_isnoneornil(L, 1))
    sbl_set_threads((int)sbl_check_integer(L, 1, "the thread count", 1, SBL_MAX_THREADS));
  lua_pushinteger(L, sbl_threads());
  return 1;
}

// The time once the GPU has done all that was queued.
static int now(lua_State *L) {
  sbl_check(L, sbl_synchronize());
  lua_pushnumber(L, sbl_now());
  return 1;
}

// Unlike `now`, it works after a fault on the GPU.
static int clock_seconds(lua_State *L) {
  lua_pushnumber(L, sbl_now());
  return 1;
}

static int flush_caches(lua_State *L) {
  sbl_check(L, sbl_flush_host_caches());
  const sbl_gpu *gpu = sbl_cuda_gpu();
  if (gpu) sbl_check(L, sbl_flush_device_cache(SBL_CUDA, gpu->cache_bytes));
  return 0;
}

static int gpu_state(lua_State *L) {
  sbl_gpu_state state;
  if (!sbl_read_gpu_state(&state)) return 0;
  lua_createtable(L, 0, 4);
  sbl_set_integer(L, "sm_mhz", state.sm_megahertz);
  sbl_set_integer(L, "memory_mhz", state.memory_megahertz);
  sbl_set_boolean(L, "is_throttled", state.is_throttled);
  if (state.joules >= 0) sbl_set_number(L, "joules", state.joules);
  return 1;
}

static int reclaim(lua_State *L) {
  sbl_reclaim(L);
  return 0;
}

static int request_device(lua_State *L) {
  sbl_check(L, sbl_request_device(sbl_check_string(L, 1, "the device")));
  return 0;
}

static int device_label(lua_State *L) {
  lua_pushstring(L, sbl_device_backend(sbl_run_device(L))->label);
  return 1;
}

static int stderr_is_terminal(lua_State *L) {
  lua_pushboolean(L, isatty(STDERR_FILENO));
  return 1;
}

static void describe_gpu(lua_State *L, const sbl_gpu *gpu) {
  sbl_set_string(L, "gpu", gpu->name);
  lua_pushfstring(L, "%d.%d", gpu->driver_version / 1000, gpu->driver_version % 1000 / 10);
  lua_setfield(L, -2, "driver");
  sbl_set_integer(L, "gpu_memory", sbl_device_backend(SBL_CUDA)->capacity);
  sbl_set_integer(L, "gpu_cache", gpu->cache_bytes);
  sbl_set_number(L, "peak_bandwidth", gpu->peak_bandwidth);
}

static int info(lua_State *L) {
  sbl_device device = sbl_run_device(L);
  char processor[128];
  sbl_machine_processor(processor, sizeof processor);
  lua_newtable(L);
  sbl_set_string(L, "version", SBL_VERSION);
  sbl_set_string(L, "device", sbl_device_backend(device)->label);
  sbl_set_string(L, "processor", processor);
  sbl_set_integer(L, "threads", (uint64_t)sbl_threads());
  sbl_set_string(L, "simd", sbl_simd_names[sbl_simd_level()]);
  sbl_set_string(L, "compiler", SBL_COMPILER);
  sbl_set_integer(L, "memory", sbl_device_backend(SBL_CPU)->capacity);
  sbl_set_integer(L, "seed", (uint64_t)sbl_run.seed);
  sbl_set_boolean(L, "bind", sbl_run.bind);
  sbl_set_boolean(L, "huge_pages", sbl_huge_pages);
  if (device == SBL_CUDA) describe_gpu(L, sbl_cuda_gpu());
  return 1;
}

static int set_seed(lua_State *L) {
  sbl_run.seed = sbl_check_integer(L, 1, "the seed", 0, INT64_MAX);
  return 0;
}

void sbl_open_system(lua_State *L) {
  static const luaL_Reg functions[] = {{"memory_live", memory_live},
                                       {"memory_peak", memory_peak},
                                       {"memory_limit", memory_limit},
                                       {"fail_allocation", fail_allocation},
                                       {"bytes", bytes},
                                       {"size_text", size_text},
                                       {"threads", threads},
                                       {"now", now},
                                       {"clock", clock_seconds},
                                       {"flush_caches", flush_caches},
                                       {"gpu_state", gpu_state},
                                       {"reclaim", reclaim},
                                       {"request_device", request_device},
                                       {"device_label", device_label},
                                       {"stderr_is_terminal", stderr_is_terminal},
                                       {"info", info},
                                       {"set_seed", set_seed},
                                       {0}};
  luaL_setfuncs(L, functions, 0);
}
