#include "runtime/ordered_pairs.h"

#include "bindings/object.h"
#include "runtime/state.h"
#include "runtime/timed_call.h"

enum { FEW_KEYS = 256 };

// 0 unless the caller is a script.
static int calling_line(lua_State *L) {
  lua_Debug frame;
  bool is_script =
      lua_getstack(L, 1, &frame) && lua_getinfo(L, "Sl", &frame) && sbl_is_script_frame(&frame);
  return is_script ? frame.currentline : 0;
}

static bool has_own_pairs(lua_State *L) {
  if (luaL_getmetafield(L, 1, "__pairs") == LUA_TNIL) return false;
  lua_pop(L, 1);
  return true;
}

// A line looks through a large table only once, or a loop that takes one key would be quadratic.
// Upvalue 2 holds, for each such table, that line: negated if it found no string.
static bool has_string_key(lua_State *L, int line) {
  lua_pushvalue(L, 1);
  lua_rawget(L, lua_upvalueindex(2));
  lua_Integer known = lua_tointeger(L, -1);
  lua_pop(L, 1);
  if (known == line || known == -line) return known > 0;
  int top = lua_gettop(L);
  lua_Integer keys = 0;
  bool found = false;
  for (lua_pushnil(L); !found && lua_next(L, 1); lua_pop(L, 1), keys++)
    found = lua_type(L, -2) == LUA_TSTRING;
  lua_settop(L, top);
  if (keys <= FEW_KEYS && !found) return false;
  lua_pushvalue(L, 1);
  lua_pushinteger(L, found ? line : -line);
  lua_rawset(L, lua_upvalueindex(2));
  return found;
}

// A measured function is replayed whole or not at all, so it need not pay for the sorting.
static int pairs(lua_State *L) {
  int line = sbl_in_timed_call() || !lua_istable(L, 1) ? 0 : calling_line(L);
  if (!line || has_own_pairs(L) || !has_string_key(L, line))
    return lua_tocfunction(L, lua_upvalueindex(1))(L);
  sbl_push_library_function(L, "sbl.run.ordered_pairs", "iterate");
  lua_pushvalue(L, 1);
  lua_pushinteger(L, line);
  lua_call(L, 2, 3);
  return 3;
}

void sbl_order_pairs(lua_State *L) {
  lua_getglobal(L, "pairs");
  sbl_push_weak_keys(L);
  lua_pushcclosure(L, pairs, 2);
  lua_setglobal(L, "pairs");
}
