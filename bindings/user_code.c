// Compiling, loading and running a script's kernels and methods.
#include "bindings/array.h"
#include "bindings/signature.h"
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

// The table at `index` is an sbl.Program.
static sbl_program *check_program(lua_State *L, int index) {
  lua_getfield(L, index, "code");
  return luaL_checkudata(L, -1, metatable);
}

static int push_outcome(lua_State *L, const sbl_signature *signature, const sbl_user_call *call,
                        int program_at, sbl_device device) {
  lua_createtable(L, 0, 4);
  sbl_set_reductions(L, signature, call);
  sbl_set_number(L, "seconds", call->seconds);
  sbl_set_counts(L, &call->counts);
  sbl_set_string(L, "device", sbl_device_backend(device)->label);
  lua_getfield(L, program_at, "setup_seconds");
  lua_setfield(L, -2, "setup_seconds");
  return 1;
}

// A number, or a list of up to three.
static void read_shape(sbl_options given, const char *name, const int64_t *most, bool is_each,
                       uint32_t *shape) {
  lua_State *L = given.L;
  shape[1] = shape[2] = 1;
  if (!sbl_push_option(given, name)) return;
  int at = lua_gettop(L);
  if (is_each && lua_istable(L, at))
    sbl_argument_error(L, "the each form's grid and block are numbers, since it has one index");
  size_t count = lua_istable(L, at) ? sbl_check_list(L, at, name) : 1;
  if (count < 1 || count > 3)
    sbl_argument_error(L, "%s is a number, or a list of up to three", name);
  for (size_t axis = 0; axis < count; axis++) {
    if (lua_istable(L, at)) lua_rawgeti(L, at, (lua_Integer)axis + 1);
    shape[axis] = (uint32_t)sbl_check_integer(L, -1, name, 1, most[axis]);
  }
}

static void refuse_idle(sbl_options given, const char *name, sbl_device device) {
  if (sbl_push_option(given, name))
    sbl_raise(given.L, sbl_fail(SBL_UNSUPPORTED, "%s has no effect on this kernel on %s", name,
                                sbl_device_names[device]));
}

static sbl_user_launch read_launch(sbl_options given, sbl_device device, bool is_each,
                                   bool has_over) {
  sbl_user_launch launch = {is_each, sbl_run.is_in_product};
  launch.shared_bytes = (uint32_t)sbl_integer_option(given, "shared", 0, 0, INT32_MAX);
  if (device == SBL_CPU && is_each)
    launch.chunk = (uint64_t)sbl_integer_option(given, "chunk", 0, 1, INT32_MAX);
  else
    refuse_idle(given, "chunk", device);
  if (device == SBL_CPU) {
    refuse_idle(given, "grid", device);
    refuse_idle(given, "block", device);
    if (launch.shared_bytes) refuse_idle(given, "shared", device);
  } else {
    read_shape(given, "grid", (const int64_t[]){INT32_MAX, 65535, 65535}, is_each, launch.grid);
    read_shape(given, "block", (const int64_t[]){1 << 20, 1 << 20, 64}, is_each, launch.block);
  }
  if (!has_over && is_each)
    sbl_argument_error(given.L, "the kernel needs over, the number of items");
  if (!has_over && device == SBL_CUDA && !launch.grid[0])
    sbl_argument_error(given.L, "the kernel needs grid or over");
  return launch;
}

// run_kernel(signature, programs by device, arguments). Indexing `programs` compiles, which may run
// a finalizer, so the arrays are looked at again afterwards.
static int run_kernel(lua_State *L) {
  lua_settop(L, 3);
  const sbl_signature *signature = sbl_check_signature(L, 1);
  sbl_options given = sbl_check_argument_names(L, signature, 3, true);
  int device = sbl_choice_option(given, "device", -1, sbl_device_names);
  int64_t over = sbl_integer_option(given, "over", -1, 0, INT64_MAX / 2);
  sbl_user_call call = {.args.over = over < 0 ? 0 : over};
  sbl_bind_arguments(signature, given, NULL, &device, &call);
  if (device < 0) device = (int)sbl_run_device(L);
  lua_getfield(L, 2, sbl_device_names[device]);
  sbl_program *program = check_program(L, 4);
  sbl_user_launch launch = read_launch(
      given, device, sbl_boolean_option((sbl_options){L, 4}, "is_each", false), over >= 0);
  sbl_bind_arguments(signature, given, launch.is_each ? "over" : NULL, &device, &call);
  sbl_pool pool = {0};
  is_running = true;
  sbl_status status = sbl_program_run(&pool, program, launch, &call);
  is_running = false;
  sbl_pool_free(&pool);
  sbl_check(L, status);
  return push_outcome(L, signature, &call, 4, device);
}

// run_method(signature, program, arguments, heap, classes, count). With no count it is a do-all.
static int run_method(lua_State *L) {
  lua_settop(L, 6);
  const sbl_signature *signature = sbl_check_signature(L, 1);
  const sbl_program *program = check_program(L, 2);
  sbl_method_launch launch = {
      (unsigned)sbl_check_integer(L, 5, "the classes", 0, INT32_MAX), lua_isnil(L, 6),
      (unsigned)sbl_integer_option((sbl_options){L, 2}, "looped", 0, 0, INT32_MAX)};
  sbl_user_call call = {
      .args.over = launch.is_do_all
                       ? 0
                       : sbl_check_integer(L, 6, "the number of objects", 0, INT64_MAX / 2)};
  int device = (int)program->device;
  sbl_bind_arguments(signature, sbl_check_argument_names(L, signature, 3, false),
                     "the number of objects", &device, &call);
  sbl_heap *heap = sbl_check_object(L, 4, &sbl_heap_type);
  is_running = true;
  sbl_status status = sbl_method_run(heap, program, launch, &call);
  is_running = false;
  sbl_check(L, status);
  push_outcome(L, signature, &call, 2, program->device);
  sbl_set_number(L, "enumerate_seconds", call.enumerate_seconds);
  return 1;
}

void sbl_open_user_code(lua_State *L) {
  static const luaL_Reg functions[] = {{"header_text", header_text},
                                       {"gpu_target", gpu_target},
                                       {"compile_for_gpu", compile_for_gpu},
                                       {"load_program", load_program},
                                       {"signature", sbl_lua_signature},
                                       {"run_kernel", run_kernel},
                                       {0}};
  luaL_newmetatable(L, metatable);
  lua_pop(L, 1);
  sbl_set_functions(L, functions);
  lua_pushcfunction(L, run_method); // never tried again, since it may have changed the heap
  lua_setfield(L, -2, "run_method");
}
