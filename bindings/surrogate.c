// The model behind sbl.tune. Places on an axis count from 1 in Lua.
#include "tuning/surrogate.h"

#include "bindings/errors.h"
#include "bindings/native.h"
#include "bindings/options.h"

#include <string.h>

static const char metatable[] = "sbl.surrogate";

// Takes a list of axes, each its numbers in ascending order, or else only a count.
static int new_surrogate(lua_State *L) {
  uint64_t axes = sbl_check_list(L, 1, "axes");
  if (axes == 0 || axes > SBL_SURROGATE_AXES)
    sbl_argument_error(L, "sbl.tune takes 1 to %d axes", SBL_SURROGATE_AXES);
  sbl_surrogate *model = lua_newuserdatauv(L, sizeof *model, (int)axes);
  memset(model, 0, sizeof *model);
  luaL_setmetatable(L, metatable);
  int self = lua_gettop(L);
  for (; model->axis_count < (int)axes; lua_settop(L, self)) {
    bool is_ordered = lua_rawgeti(L, 1, model->axis_count + 1) == LUA_TTABLE;
    sbl_tuning_axis axis = {(uint32_t)(is_ordered ? lua_rawlen(L, -1) : lua_tointeger(L, -1)),
                            NULL};
    double *numbers = lua_newuserdatauv(L, axis.count * sizeof *numbers, 0);
    for (uint32_t i = 0; is_ordered && i < axis.count; i++, lua_pop(L, 1)) {
      lua_rawgeti(L, self + 1, i + 1);
      numbers[i] = lua_tonumber(L, -1);
    }
    axis.traits = lua_newuserdatauv(L, axis.count * sizeof *axis.traits, 0);
    sbl_describe_axis(axis, is_ordered ? numbers : NULL);
    model->axes[model->axis_count++] = axis;
    lua_setiuservalue(L, self, model->axis_count);
  }
  return 1;
}

// Takes the choices and their scores, the best first. Those at the end that have none failed.
static int fit(lua_State *L) {
  sbl_surrogate *model = luaL_checkudata(L, 1, metatable);
  lua_Integer count = luaL_len(L, 2);
  lua_Integer scored = luaL_len(L, 3);
  luaL_argcheck(L, 0 < scored && scored <= count && count <= SBL_SURROGATE_POINTS, 2,
                "too few or too many");
  model->point_count = (int)scored;
  model->failure_count = (int)(count - scored);
  for (int i = 0; i < count; i++, lua_settop(L, 3)) {
    lua_geti(L, 3, i + 1);
    model->scores[i] = luaL_optnumber(L, 4, 0);
    lua_geti(L, 2, i + 1);
    for (int axis = 0; axis < model->axis_count; axis++, lua_pop(L, 1)) {
      lua_geti(L, 5, axis + 1);
      model->points[i].value[axis] =
          (uint32_t)sbl_check_integer(L, -1, "a place", 1, model->axes[axis].count) - 1;
    }
  }
  sbl_surrogate_fit(model);
  return 0;
}

static int next_candidate(lua_State *L) {
  const sbl_surrogate *model = lua_touserdata(L, 1);
  lua_Integer index = lua_tointeger(L, 2);
  if (index >= SBL_SURROGATE_CANDIDATES || model->candidates[index].promise < 0) return 0;
  lua_pushinteger(L, index + 1);
  lua_createtable(L, model->axis_count, 0);
  for (int axis = 0; axis < model->axis_count; axis++) {
    lua_pushinteger(L, model->candidates[index].choice.value[axis] + 1);
    lua_rawseti(L, -2, axis + 1);
  }
  return 2;
}

// An iterator over choices, the most promising first.
static int candidates(lua_State *L) {
  sbl_surrogate *model = luaL_checkudata(L, 1, metatable);
  luaL_argcheck(L, model->point_count > 0, 1, "it has not been fitted");
  sbl_surrogate_propose(model, (uint64_t)luaL_checkinteger(L, 2));
  lua_pushcfunction(L, next_candidate);
  lua_pushvalue(L, 1);
  lua_pushinteger(L, 0);
  return 3;
}

void sbl_open_surrogate(lua_State *L) {
  luaL_newmetatable(L, metatable);
  lua_newtable(L);
  luaL_setfuncs(L, (const luaL_Reg[]){{"fit", fit}, {"candidates", candidates}, {0}}, 0);
  lua_setfield(L, -2, "__index");
  lua_pop(L, 1);
  lua_pushcfunction(L, new_surrogate);
  lua_setfield(L, -2, "surrogate");
  lua_pushinteger(L, SBL_SURROGATE_POINTS);
  lua_setfield(L, -2, "surrogate_points");
}
