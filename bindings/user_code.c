// Compiling, loading and running a script's kernels and methods. lib/sbl/user/ checks their
// arguments.
#include "bindings/array.h"
#include "core/embedded.h"
#include "cuda/driver.h"
#include "cuda/nvrtc.h"
#include "user/program.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { MAX_OPTIONS = 64 };

extern const sbl_embedded sbl_headers[];

static const char metatable[] = "sbl.program";
static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};

static volatile sig_atomic_t is_running;
static struct sigaction earlier_actions[NSIG];

// The fault comes again when this returns, and then takes its usual course.
static void on_crash(int number) {
  static const char text[] =
      "sbl: a kernel of the script crashed; check its indices and references\n";
  if (is_running && write(STDERR_FILENO, text, sizeof text - 1)) is_running = false;
  sigaction(number, &earlier_actions[number], NULL);
}

static void explain_crashes(void) {
  static bool is_done;
  for (int i = 0; !is_done && i < 4; i++)
    sigaction(crashes[i], &(struct sigaction){.sa_handler = on_crash},
              &earlier_actions[crashes[i]]);
  is_done = true;
}

static int header_text(lua_State *L) {
  const sbl_embedded *header = sbl_embedded_find(sbl_headers, luaL_checkstring(L, 1));
  if (header) lua_pushlstring(L, header->begin, (size_t)(header->end - header->begin));
  return header != NULL;
}

static int gpu_target(lua_State *L) {
  int version = 0;
  lua_pushliteral(L, "cuda");
  sbl_check_device(L, -1);
  sbl_check(L, sbl_nvrtc_version(&version));
  lua_pushinteger(L, sbl_cuda_gpu()->generation);
  lua_pushfstring(L, "NVRTC %d for the %s", version, sbl_cuda_gpu()->name);
  return 2;
}

static int compile_for_gpu(lua_State *L) {
  const char *source = luaL_checkstring(L, 1);
  luaL_checktype(L, 2, LUA_TTABLE);
  const char *options[MAX_OPTIONS];
  int count = 0;
  for (; lua_rawgeti(L, 2, count + 1) != LUA_TNIL; lua_pop(L, 1)) {
    if (count == MAX_OPTIONS) sbl_argument_error(L, "a kernel has at most %d flags", MAX_OPTIONS);
    options[count++] = sbl_check_string(L, -1, "a flag");
  }
  sbl_compiled compiled;
  sbl_check(L, sbl_nvrtc_compile(sbl_push_scratch(L), source, options, count, &compiled));
  if (compiled.image)
    lua_pushlstring(L, compiled.image, compiled.bytes);
  else
    lua_pushnil(L);
  lua_pushstring(L, compiled.log);
  return 2;
}

// Takes a library's path for the CPU, and an image for a GPU.
static int load_program(lua_State *L) {
  sbl_device device = sbl_check_device(L, 1);
  const char *code = luaL_checkstring(L, 2);
  sbl_program *program = lua_newuserdatauv(L, sizeof *program, 0);
  sbl_check(L, device == SBL_CPU ? sbl_program_open_library(code, program)
                                 : sbl_program_load_image(code, program));
  luaL_setmetatable(L, metatable);
  explain_crashes();
  if (device == SBL_CPU) return 1;
  lua_pushinteger(L, program->registers);
  lua_pushinteger(L, program->local_bytes);
  return 3;
}

// Each value is an array, or a float or an integer as its parameter is. A sum's is 0.0 or 0.
static void read_call(lua_State *L, sbl_options given, sbl_user_call *call) {
  call->args.over = sbl_integer_option(given, "over", 0, 0, INT64_MAX / 2);
  int values = sbl_push_required(given, "a call", "values");
  int sums = sbl_push_required(given, "a call", "sums");
  for (int i = 0; i < SBL_MAX_PARAMETERS && lua_rawgeti(L, values, i + 1) != LUA_TNIL; i++) {
    if (lua_isinteger(L, -1))
      call->args.values[i].integer = lua_tointeger(L, -1);
    else if (lua_isnumber(L, -1))
      call->args.values[i].real = lua_tonumber(L, -1);
    else
      call->args.values[i].address = sbl_check_dense(L, -1, "a kernel").values;
    lua_pop(L, 1);
  }
  for (; call->sum_count < SBL_MAX_PARAMETERS &&
         lua_rawgeti(L, sums, call->sum_count + 1) != LUA_TNIL;
       lua_pop(L, 1))
    call->is_integer[call->sum_count++] = lua_isinteger(L, -1);
}

static int push_outcome(lua_State *L, const sbl_user_call *call, sbl_device device) {
  lua_createtable(L, call->sum_count, 4);
  for (int k = 0; k < call->sum_count; k++) {
    sbl_scalar sum;
    memcpy(&sum, &call->sums[k], sizeof sum);
    sbl_push_scalar(L, sum, call->is_integer[k] ? SBL_I64 : SBL_F64);
    lua_rawseti(L, -2, k + 1);
  }
  sbl_set_number(L, "seconds", call->seconds);
  sbl_set_counts(L, &call->counts);
  sbl_set_string(L, "device", sbl_device_backend(device)->label);
  return 1;
}

// A number, or a list of up to three.
static void read_shape(sbl_options given, const char *name, const int64_t *most, uint32_t *shape) {
  lua_State *L = given.L;
  shape[1] = shape[2] = 1;
  if (!sbl_push_option(given, name)) return;
  int at = lua_gettop(L);
  size_t count = lua_istable(L, at) ? sbl_check_list(L, at, name) : 1;
  if (count < 1 || count > 3)
    sbl_argument_error(L, "%s is a number, or a list of up to three", name);
  for (size_t axis = 0; axis < count; axis++) {
    if (lua_istable(L, at)) lua_rawgeti(L, at, (lua_Integer)axis + 1);
    shape[axis] = (uint32_t)sbl_check_integer(L, -1, name, 1, most[axis]);
  }
}

static int run_kernel(lua_State *L) {
  const sbl_program *program = luaL_checkudata(L, 1, metatable);
  luaL_checktype(L, 2, LUA_TTABLE);
  sbl_options given = {L, 2};
  sbl_user_launch launch = {.is_each = sbl_boolean_option(given, "is_each", false),
                            .is_queued = sbl_run.is_in_product,
                            .chunk = (uint64_t)sbl_integer_option(given, "chunk", 0, 1, INT32_MAX),
                            .shared_bytes =
                                (uint32_t)sbl_integer_option(given, "shared", 0, 0, INT32_MAX)};
  read_shape(given, "grid", (const int64_t[]){INT32_MAX, 65535, 65535}, launch.grid);
  read_shape(given, "block", (const int64_t[]){1 << 20, 1 << 20, 64}, launch.block);
  sbl_pool *pool = sbl_push_scratch(L);
  sbl_user_call call = {0};
  read_call(L, given, &call);
  is_running = true;
  sbl_status status = sbl_program_run(pool, program, launch, &call);
  is_running = false;
  sbl_check(L, status);
  return push_outcome(L, &call, program->device);
}

static int run_method(lua_State *L) {
  const sbl_program *program = luaL_checkudata(L, 1, metatable);
  luaL_checktype(L, 2, LUA_TTABLE);
  sbl_options given = {L, 2};
  sbl_method_launch launch = {
      (unsigned)sbl_integer_option(given, "class", 0, 0, SBL_MAX_CLASSES - 1),
      sbl_boolean_option(given, "is_do_all", false),
      (unsigned)sbl_integer_option(given, "looped", 0, 0, INT32_MAX)};
  sbl_user_call call = {0};
  read_call(L, given, &call);
  sbl_heap *heap = sbl_check_object(L, 3, &sbl_heap_type);
  is_running = true;
  sbl_status status = sbl_method_run(heap, program, launch, &call);
  is_running = false;
  sbl_check(L, status);
  push_outcome(L, &call, program->device);
  sbl_set_number(L, "enumerate_seconds", call.enumerate_seconds);
  return 1;
}

void sbl_open_user_code(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"header_text", header_text},         {"gpu_target", gpu_target},
      {"compile_for_gpu", compile_for_gpu}, {"load_program", load_program},
      {"run_kernel", run_kernel},           {0}};
  luaL_newmetatable(L, metatable);
  lua_pop(L, 1);
  sbl_set_functions(L, functions);
  lua_pushcfunction(L, run_method); // never tried again, since it may have changed the heap
  lua_setfield(L, -2, "run_method");
}
