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
static lua_State *editing; // for the editor's calls, which have no argument for it

// Calls a function of lib/sbl/repl with the text on top of the stack, and leaves its results there.
static int call_library(lua_State *L, const char *module, const char *name, int results) {
  sbl_push_library_function(L, module, name);
  lua_insert(L, -2);
  return sbl_call(L, 1, results);
}

// The list of matches is on top of the stack.
static char *next_match(const char *word, int number) {
  (void)word;
  char *match = lua_rawgeti(editing, -1, number + 1) == LUA_TSTRING
                    ? strdup(lua_tostring(editing, -1))
                    : NULL;
  lua_pop(editing, 1);
  return match;
}

// Inside a string there is no list, and the editor completes a file's name.
static char **complete(const char *word, int start, int end) {
  lua_State *L = editing;
  int top = lua_gettop(L);
  (void)start;
  lua_pushlstring(L, rl_line_buffer, strnlen(rl_line_buffer, (size_t)end));
  bool has_list = call_library(L, "sbl.repl.complete", "matches", 1) == 0 && lua_istable(L, -1);
  char **matches = has_list ? rl_completion_matches(word, next_match) : NULL;
  rl_attempted_completion_over = has_list;
  rl_completion_append_character = '\0';
  lua_settop(L, top);
  return matches;
}

static void start_editor(lua_State *L) {
  static char word_breaks[] = " \t\n\"'`@$><=;|&{}()[],+*^%#~";
  int top = lua_gettop(L);
  editing = L;
  setlocale(LC_CTYPE, ""); // or the editor drops what is not ASCII
  rl_readline_name = "sbl";
  rl_basic_word_break_characters = rl_completer_word_break_characters = word_breaks;
  rl_attempted_completion_function = complete;
  lua_pushnil(L);
  if (call_library(L, "sbl.repl.history", "earlier", 1) == 0)
    for (int i = 1; lua_rawgeti(L, -1, i) == LUA_TSTRING; i++, lua_pop(L, 1))
      add_history(lua_tostring(L, -1));
  lua_settop(L, top);
  puts("sbl " SBL_VERSION
       ". help() lists the functions, Tab completes, Ctrl-C stops and Ctrl-D leaves.");
}

// Returns false at the end of the input, or on Ctrl-C.
static bool push_line(lua_State *L, const char *prompt) {
  char *line = NULL;
  size_t capacity = 0;
  fflush(stdout);
  if (is_terminal) line = readline(prompt);
  bool got = is_terminal ? line != NULL : getline(&line, &capacity, stdin) >= 0;
  if (got) lua_pushlstring(L, line, strcspn(line, "\n"));
  if (got && is_terminal && *line) {
    add_history(line);
    lua_pushvalue(L, -1);
    call_library(L, "sbl.repl.history", "keep", 0);
  }
  free(line);
  return got;
}

// The statement's first line is on top of the stack.
static int run_statement(lua_State *L) {
  int text = lua_gettop(L);
  for (;;) {
    lua_pushvalue(L, text);
    int status = call_library(L, "sbl.repl", "compile", 2);
    if (status != 0) return status;
    if (lua_isfunction(L, -2)) break;
    if (!lua_toboolean(L, -1) || !push_line(L, "...> ")) {
      lua_pop(L, 1);
      if (!sbl_cancelled()) sbl_print_error(L);
      return SBL_EXIT_ERROR;
    }
    lua_pushfstring(L, "%s\n%s", lua_tostring(L, text), lua_tostring(L, -1));
    lua_replace(L, text);
    lua_settop(L, text);
  }
  lua_pop(L, 1);
  return sbl_call(L, 0, 0);
}

int sbl_repl(lua_State *L) {
  is_terminal = isatty(STDIN_FILENO);
  if (is_terminal) start_editor(L);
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
