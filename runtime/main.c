#include "bindings/fields.h"
#include "bindings/native.h"
#include "bindings/run.h"
#include "core/cancel.h"
#include "runtime/repl.h"
#include "runtime/signals.h"
#include "runtime/state.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int run_snippet(lua_State *L, const char *code) {
  if (luaL_loadbufferx(L, code, strlen(code), "=(command line)", "t") == LUA_OK)
    return sbl_call(L, 0, 0);
  sbl_print_error(L);
  return SBL_EXIT_ERROR;
}

static int run_script(lua_State *L) {
  sbl_push_library_function(L, "sbl.commands", "run");
  int status = sbl_call(L, 0, 1);
  return status ? status : (int)lua_tointeger(L, -1);
}

static int run_repl(lua_State *L) {
  lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
  lua_getfield(L, -1, "sbl.host");
  sbl_set_boolean(L, "in_repl", true);
  lua_pop(L, 2);
  return sbl_repl(L);
}

static int run_command(lua_State *L, const sbl_command *command) {
  sbl_device device = SBL_CPU;
  bool settle_now = !sbl_run.device.is_auto || sbl_run.memory_limit != SIZE_MAX;
  if (settle_now) sbl_check(L, sbl_settle_device(&device));
  int status = 0;
  for (int i = 0; i < command->snippet_count && status == 0; i++)
    status = run_snippet(L, command->snippets[i]);
  bool has_script = command->script < command->argc;
  if (has_script && status == 0) status = run_script(L);
  if (!command->interactive) return has_script || command->snippet_count ? status : run_repl(L);
  sbl_forget_interrupt();
  return run_repl(L) == SBL_EXIT_INTERRUPT ? SBL_EXIT_INTERRUPT : status;
}

static int protected_main(lua_State *L) {
  const sbl_command *command = lua_touserdata(L, 1);
  sbl_prepare_state(L, command);
  sbl_install_signals(L);
  lua_pushinteger(L, run_command(L, command));
  return 1;
}

// Otherwise a file opened later would take the place of a closed stream, and get what is printed.
static void occupy_closed_streams(void) {
  int spare = 0;
  do
    spare = open("/dev/null", O_RDONLY);
  while (spare >= 0 && spare <= STDERR_FILENO);
  if (spare >= 0) close(spare);
}

int main(int argc, char **argv) {
  occupy_closed_streams();
  sbl_command command = sbl_parse_command_line(argc, argv);
  lua_State *L = luaL_newstate();
  if (!L) abort();
  lua_pushcfunction(L, protected_main);
  lua_pushlightuserdata(L, &command);
  int status = SBL_EXIT_ERROR;
  if (lua_pcall(L, 1, 1, 0) == LUA_OK) {
    status = (int)lua_tointeger(L, -1);
  } else {
    luaL_tolstring(L, -1, NULL);
    sbl_print_error(L);
  }
  sbl_detach_signals();
  lua_close(L);
  free(command.snippets);
  if (fflush(stdout) != 0 || ferror(stdout)) {
    fputs("sbl: could not write all of the standard output\n", stderr);
    return status ? status : SBL_EXIT_ERROR;
  }
  return status;
}
