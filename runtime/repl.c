#include "runtime/repl.h"

#include "core/cancel.h"
#include "core/version.h"
#include "runtime/signals.h"
#include "runtime/state.h"

#include <editline/readline.h>
#include <lauxlib.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_terminal;

// Returns false at the end of the input, or on Ctrl-C.
static bool push_line(lua_State *L, const char *prompt) {
  char *line = NULL;
  size_t capacity = 0;
  fflush(stdout);
  if (is_terminal) line = readline(prompt);
  bool got = is_terminal ? line != NULL : getline(&line, &capacity, stdin) >= 0;
  if (got && is_terminal && *line) add_history(line);
  if (got) lua_pushlstring(L, line, strcspn(line, "\n"));
  free(line);
  return got;
}

// Compiles the text on top of the stack, as an expression if it is one. Pushes the function or the
// message, and tells whether more lines could complete it.
static bool compile(lua_State *L, bool *incomplete) {
  static const char ended_early[] = "<eof>";
  const char *statement = lua_tostring(L, -1);
  const char *forms[] = {lua_pushfstring(L, "return %s", statement), statement};
  *incomplete = false;
  for (int form = 0; form < 2; form++) {
    if (luaL_loadbufferx(L, forms[form], strlen(forms[form]), "=stdin", "t") == LUA_OK) return true;
    size_t length = 0;
    const char *message = lua_tolstring(L, -1, &length);
    *incomplete |= length >= strlen(ended_early) &&
                   strcmp(message + length - strlen(ended_early), ended_early) == 0;
  }
  return false;
}

// The statement's first line is on top of the stack.
static int run_statement(lua_State *L) {
  int text = lua_gettop(L);
  bool incomplete = false;
  while (!compile(L, &incomplete)) {
    if (!incomplete || !push_line(L, "...> ")) {
      if (!sbl_cancelled()) sbl_print_error(L);
      return SBL_EXIT_ERROR;
    }
    lua_pushfstring(L, "%s\n%s", lua_tostring(L, text), lua_tostring(L, -1));
    lua_replace(L, text);
    lua_settop(L, text);
  }
  lua_replace(L, text);
  lua_settop(L, text);
  int status = sbl_call(L, 0, LUA_MULTRET);
  int values = lua_gettop(L) - text + 1;
  if (status != 0 || values == 0) return status;
  luaL_checkstack(L, 4, "too many results to print");
  lua_pushvalue(L, text - 1);
  lua_insert(L, text);
  return sbl_call(L, values, 0);
}

int sbl_repl(lua_State *L) {
  is_terminal = isatty(STDIN_FILENO);
  if (is_terminal) {
    setlocale(LC_CTYPE, ""); // or the editor drops what is not ASCII
    puts("sbl " SBL_VERSION " (" LUA_VERSION "). Ctrl-C stops a computation, and Ctrl-D leaves.");
  }
  sbl_push_library_function(L, "sbl.display", "print");
  int base = lua_gettop(L);
  int last_failure = 0;
  for (;;) {
    bool got = push_line(L, "sbl> ");
    int status = got ? run_statement(L) : 0;
    if (status) last_failure = status;
    lua_settop(L, base);
    if (!is_terminal && sbl_cancelled()) return SBL_EXIT_INTERRUPT;
    if (is_terminal && status != SBL_EXIT_INTERRUPT && (!got || sbl_cancelled())) putchar('\n');
    if (!got && !sbl_cancelled()) return is_terminal ? 0 : last_failure;
    sbl_forget_interrupt();
  }
}
