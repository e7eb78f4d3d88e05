#include "runtime/state.h"

#include "bindings/fields.h"
#include "bindings/native.h"
#include "bindings/run.h"
#include "core/cancel.h"
#include "core/embedded.h"
#include "cuda/driver.h"
#include "runtime/ordered_pairs.h"
#include "runtime/timed_call.h"
#include "runtime/worker.h"

#include <lualib.h>

enum { MAX_TRACED_FRAMES = 12 };

extern const sbl_embedded sbl_modules[], sbl_recipes[], sbl_reference[];

static int search_embedded(lua_State *L) {
  const char *name = luaL_checkstring(L, 1);
  const sbl_embedded *module = sbl_embedded_find(sbl_modules, name);
  if (!module) return 0;
  const char *chunk = lua_pushfstring(L, SBL_LIBRARY_CHUNK "%s", name);
  if (luaL_loadbuffer(L, module->begin, (size_t)(module->end - module->begin), chunk)) lua_error(L);
  return 1;
}

// Ahead of the file system, so that a user's sbl.lua does not replace the library.
static void add_searcher(lua_State *L) {
  lua_getglobal(L, "package");
  lua_getfield(L, -1, "searchers");
  for (lua_Integer i = luaL_len(L, -1); i >= 2; i--) {
    lua_rawgeti(L, -1, i);
    lua_rawseti(L, -2, i + 1);
  }
  lua_pushcfunction(L, search_embedded);
  lua_rawseti(L, -2, 2);
  lua_pop(L, 2);
}

static void set_list(lua_State *L, const char *name, const char *const *words, int count) {
  lua_createtable(L, count, 0);
  for (int i = 0; i < count; i++) {
    lua_pushstring(L, words[i]);
    lua_rawseti(L, -2, i + 1);
  }
  lua_setfield(L, -2, name);
}

static void set_files(lua_State *L, const char *name, const sbl_embedded *files) {
  lua_newtable(L);
  for (; files->name; files++) {
    lua_pushlstring(L, files->begin, (size_t)(files->end - files->begin));
    lua_setfield(L, -2, files->name);
  }
  lua_setfield(L, -2, name);
}

static void set_shard(lua_State *L, const sbl_command *command) {
  lua_pushfstring(L, "%s/shard-%d", command->out, (int)command->shard);
  lua_setfield(L, -2, "out");
  lua_newtable(L);
  sbl_set_integer(L, "index", (uint64_t)command->shard);
  sbl_set_integer(L, "count", (uint64_t)command->shards);
  lua_setfield(L, -2, "shard");
}

// The module sbl.host: the command line and the recipes.
static void preload_host(lua_State *L, const sbl_command *command) {
  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
  lua_newtable(L);
  sbl_set_string(L, "out", command->out);
  sbl_set_boolean(L, "quiet", command->quiet);
  sbl_set_boolean(L, "asks_for_emulator", sbl_run.device.ordinal == SBL_EMULATOR);
  sbl_set_boolean(L, "has_seed", command->has_seed);
  sbl_set_boolean(L, "resume", command->resume);
  sbl_set_boolean(L, "allow_edit", command->allow_edit);
  sbl_set_boolean(L, "is_worker", sbl_become_worker());
  sbl_set_boolean(L, "is_catching_up", sbl_is_worker());
  set_list(L, "words", (const char *const *)command->argv, command->argc);
  set_list(L, "snippets", command->snippets, command->snippet_count);
  sbl_set_integer(L, "seed", (uint64_t)sbl_run.seed);
  if (sbl_run.memory_limit != SBL_DEFAULT_LIMIT)
    sbl_set_integer(L, "memory_limit", sbl_run.memory_limit);
  set_files(L, "recipes", sbl_recipes);
  set_files(L, "reference", sbl_reference);
  if (command->shards) set_shard(L, command);
  lua_setfield(L, -2, "sbl.host");
  lua_pop(L, 1);
}

// As in Lua's own host: the script is at 0, with its arguments above and the options below.
static void set_arg(lua_State *L, const sbl_command *command) {
  int zero = command->script < command->argc ? command->script : 0;
  lua_newtable(L);
  for (int i = 0; i < command->argc; i++) {
    lua_pushstring(L, command->argv[i]);
    lua_rawseti(L, -2, zero || !i ? i - zero : i - command->argc);
  }
  lua_setglobal(L, "arg");
}

static void require(lua_State *L, const char *module) {
  lua_getglobal(L, "require");
  lua_pushstring(L, module);
  lua_call(L, 1, 1);
}

void sbl_prepare_state(lua_State *L, const sbl_command *command) {
  luaL_openlibs(L);
  sbl_order_pairs(L);
  add_searcher(L);
  preload_host(L, command);
  set_arg(L, command);
  luaL_requiref(L, "sbl.native", sbl_open_native, false);
  sbl_open_timed_call(L);
  sbl_open_worker(L);
  lua_pop(L, 1);
  require(L, "sbl");
  lua_setglobal(L, "sbl");
}

void sbl_push_library_function(lua_State *L, const char *module, const char *name) {
  require(L, module);
  lua_getfield(L, -1, name);
  lua_remove(L, -2);
}

// Pushes the calls in the user's own code that led here, but for the one that `text` names.
static void push_trace(lua_State *L, const char *text) {
  lua_Debug frame;
  int lines = 0;
  for (int level = 1; lines < MAX_TRACED_FRAMES && lua_getstack(L, level, &frame); level++) {
    if (!lua_getinfo(L, "Sl", &frame) || !sbl_is_script_frame(&frame)) continue;
    luaL_checkstack(L, 2, NULL);
    const char *line = lua_pushfstring(L, "\n  from %s:%d",
                                       frame.source[0] == '@' ? frame.source + 1 : frame.short_src,
                                       frame.currentline);
    const char *place = line + strlen("\n  from ");
    if (strncmp(text, place, strlen(place)) == 0 && text[strlen(place)] == ':')
      lua_pop(L, 1);
    else
      lines++;
  }
  lua_concat(L, lines);
}

static int describe_error(lua_State *L) {
  const char *text = NULL;
  if (sbl_error_kind(L, 1) != SBL_OK && lua_getfield(L, 1, "where") == LUA_TSTRING) {
    const char *where = lua_tostring(L, -1);
    text = lua_pushfstring(L, "%s: %s", where, luaL_tolstring(L, 1, NULL));
  } else {
    text = luaL_tolstring(L, 1, NULL);
  }
  push_trace(L, text);
  lua_concat(L, 2);
  return 1;
}

void sbl_print_error(lua_State *L) {
  fflush(stdout);
  fprintf(stderr, "sbl: %s\n", lua_isstring(L, -1) ? lua_tostring(L, -1) : "unknown error");
  lua_pop(L, 1);
}

int sbl_call(lua_State *L, int arguments, int results) {
  int handler = lua_gettop(L) - arguments;
  lua_pushcfunction(L, describe_error);
  lua_insert(L, handler);
  int outcome = lua_pcall(L, arguments, results, handler);
  lua_remove(L, handler);
  if (sbl_cancel_reason == SBL_INTERRUPT) {
    lua_settop(L, handler - 1);
    if (sbl_is_worker()) return SBL_EXIT_INTERRUPT; // its parent says so
    lua_pushliteral(L, "interrupted");
    sbl_print_error(L);
    return SBL_EXIT_INTERRUPT;
  }
  if (outcome == LUA_OK) return 0;
  sbl_print_error(L);
  return SBL_EXIT_ERROR;
}
