#include "bindings/errors.h"

#include <stdlib.h>
#include <string.h>

static const char metatable[] = "sbl.error";

bool sbl_is_script_frame(const lua_Debug *frame) {
  return frame->currentline > 0 &&
         strncmp(frame->source, SBL_LIBRARY_CHUNK, strlen(SBL_LIBRARY_CHUNK)) != 0;
}

// Keeps the function in its own first slot, where a tail call cannot remove it.
static int call_and_keep(lua_State *L) {
  lua_pushvalue(L, 1);
  lua_insert(L, 1);
  lua_call(L, lua_gettop(L) - 2, LUA_MULTRET);
  return lua_gettop(L) - 1;
}

int sbl_pcall_script(lua_State *L, int arguments, int results) {
  lua_pushcfunction(L, call_and_keep);
  lua_insert(L, -arguments - 2);
  return lua_pcall(L, arguments + 1, results, 0);
}

// Makes a frame of call_and_keep describe the function that it keeps.
static void look_through(lua_State *L, lua_Debug *frame) {
  lua_getinfo(L, "f", frame);
  bool keeps_function = lua_tocfunction(L, -1) == call_and_keep;
  lua_pop(L, 1);
  if (!keeps_function || !lua_getlocal(L, frame, 1)) return;
  lua_getinfo(L, ">S", frame);
  frame->currentline = frame->linedefined;
}

static void push_script_line(lua_State *L) {
  lua_Debug frame;
  for (int level = 0; lua_getstack(L, level, &frame); level++) {
    lua_getinfo(L, "Sl", &frame);
    look_through(L, &frame);
    if (!sbl_is_script_frame(&frame)) continue;
    lua_pushfstring(L, "%s:%d", frame.source[0] == '@' ? frame.source + 1 : frame.short_src,
                    frame.currentline);
    return;
  }
  lua_pushnil(L);
}

// The message is on top of the stack.
_Noreturn static void raise_pushed(lua_State *L, sbl_status status) {
  lua_createtable(L, 0, 3);
  lua_insert(L, -2);
  lua_setfield(L, -2, "message");
  lua_pushstring(L, sbl_status_names[status]);
  lua_setfield(L, -2, "kind");
  push_script_line(L);
  lua_setfield(L, -2, "where");
  luaL_setmetatable(L, metatable);
  lua_error(L);
  abort(); // lua_error does not return, but is not declared so
}

void sbl_raise(lua_State *L, sbl_status status) {
  luaL_checkstack(L, 4, NULL);
  lua_pushstring(L, sbl_message());
  raise_pushed(L, status);
}

int sbl_lua_raise(lua_State *L) {
  sbl_status status = luaL_checkoption(L, 1, NULL, sbl_status_names);
  luaL_checkstring(L, 2);
  lua_settop(L, 2);
  raise_pushed(L, status);
}

sbl_status sbl_error_kind(lua_State *L, int index) {
  int top = lua_gettop(L);
  index = lua_absindex(L, index);
  sbl_status kind = SBL_OK;
  if (lua_getmetatable(L, index) && luaL_getmetatable(L, metatable) && lua_rawequal(L, -1, -2) &&
      lua_getfield(L, index, "kind") == LUA_TSTRING)
    for (int status = 0; sbl_status_names[status]; status++)
      if (strcmp(lua_tostring(L, -1), sbl_status_names[status]) == 0) kind = status;
  lua_settop(L, top);
  return kind;
}

int sbl_lua_error_kind(lua_State *L) {
  luaL_checkany(L, 1);
  sbl_status kind = sbl_error_kind(L, 1);
  lua_pushstring(L, kind == SBL_OK ? NULL : sbl_status_names[kind]);
  return 1;
}

static int to_string(lua_State *L) {
  lua_getfield(L, 1, "message");
  return 1;
}

static int concatenate(lua_State *L) {
  luaL_tolstring(L, 1, NULL);
  luaL_tolstring(L, 2, NULL);
  lua_concat(L, 2);
  return 1;
}

static int call_on_message(lua_State *L) {
  luaL_tolstring(L, 1, NULL);
  lua_replace(L, 1);
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_insert(L, 1);
  lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
  return lua_gettop(L);
}

// So that err:find("...") and the like work, as they do on Lua's own errors.
static int string_method(lua_State *L) {
  lua_pushliteral(L, "");
  lua_pushvalue(L, 2);
  if (lua_gettable(L, -2) != LUA_TFUNCTION) return 0;
  lua_pushcclosure(L, call_on_message, 1);
  return 1;
}

void sbl_open_errors(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"__tostring", to_string}, {"__concat", concatenate}, {"__index", string_method}, {0}};
  luaL_newmetatable(L, metatable);
  luaL_setfuncs(L, methods, 0);
  lua_pop(L, 1);
}

void sbl_raise_io(lua_State *L, const char *action, const char *path, int error) {
  sbl_raise(L, sbl_fail(SBL_IO, "cannot %s %s: %s", action, path, strerror(error)));
}
