// libFuzzer's entry. It runs the target of targets.lua that SBL_FUZZ_TARGET names, inside a whole
// sbl.
#include "bindings/errors.h"
#include "core/threads.h"
#include "runtime/state.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LINE_COUNTERS = 1 << 14 };

// Some parsers are in Lua, where the compiler sees no branches. So their lines are counted here.
__attribute__((section("__libfuzzer_extra_counters"))) static uint8_t lines_run[LINE_COUNTERS];

static lua_State *state;
static int input;

static void count_line(lua_State *L, lua_Debug *frame) {
  lua_getinfo(L, "S", frame);
  lines_run[(frame->srclen * 997 + frame->lastlinedefined * 31 + frame->currentline) %
            LINE_COUNTERS]++;
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  static sbl_command command;
  command = (sbl_command){.argc = *argc, .argv = *argv, .script = *argc, .quiet = true};
  input = memfd_create("input", 0);
  state = luaL_newstate();
  sbl_set_threads(1);
  sbl_prepare_state(state, &command);
  if (luaL_loadfile(state, "tests/fuzz/targets.lua") != LUA_OK) {
    sbl_print_error(state);
    abort();
  }
  lua_pushfstring(state, "/proc/self/fd/%d", input);
  if (sbl_call(state, 1, 2) != 0) abort();
  if (lua_toboolean(state, -1)) lua_sethook(state, count_line, LUA_MASKLINE, 0);
  lua_pop(state, 1);
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
  if (ftruncate(input, 0) != 0 || pwrite(input, bytes, length, 0) != (ssize_t)length) abort();
  lua_pushvalue(state, -1);
  lua_pushlstring(state, (const char *)bytes, length);
  if (sbl_call(state, 1, 0) != 0) abort();
  return 0;
}
