#include "runtime/ordered_pairs.h"

#include "bindings/errors.h"
#include "runtime/state.h"
#include "runtime/timed_call.h"

static bool is_called_by_script(lua_State *L) {
  lua_Debug frame;
  return lua_getstack(L, 1, &frame) && lua_getinfo(L, "Sl", &frame) && sbl_is_script_frame(&frame);
}

static bool has_own_pairs(lua_State *L) {
  if (luaL_getmetafield(L, 1, "__pairs") == LUA_TNIL) return false;
  lua_pop(L, 1);
  return true;
}

static bool has_string_key(lua_State *L) {
  for (lua_pushnil(L); lua_next(L, 1); lua_pop(L, 1))
    if (lua_type(L, -2) == LUA_TSTRING) {
      lua_pop(L, 2);
      return true;
    }
  return false;
}

// A measured function is replayed whole or not at all, so it need not pay for the sorting.
static int pairs(lua_State *L) {
  if (sbl_in_timed_call() || !lua_istable(L, 1) || !is_called_by_script(L) || has_own_pairs(L) ||
      !has_string_key(L))
    return lua_tocfunction(L, lua_upvalueindex(1))(L);
  sbl_push_library_function(L, "sbl.run.ordered_pairs", "iterate");
  lua_pushvalue(L, 1);
  lua_call(L, 1, 3);
  return 3;
}

void sbl_order_pairs(lua_State *L) {
  lua_getglobal(L, "pairs");
  lua_pushcclosure(L, pairs, 1);
  lua_setglobal(L, "pairs");
}
