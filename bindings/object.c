#include "bindings/object.h"

#include "bindings/options.h"
#include "core/cancel.h"
#include "core/forms.h"
#include "core/integers.h"

#include <limits.h>
#include <stdalign.h>
#include <string.h>
#include <sys/stat.h>

typedef struct object {
  const sbl_type *type;
  const struct object *owner; // of a view, which keeps it from the collector
  bool is_closed, is_pinned;
  alignas(8) char payload[];
} object;

// No other userdata starts with the address of a type. That is quicker to check than a metatable.
static object *object_of_type(lua_State *L, int index, const sbl_type *type) {
  object *found = lua_touserdata(L, index);
  return found && lua_rawlen(L, index) == sizeof *found + type->size && found->type == type ? found
                                                                                            : NULL;
}

void *sbl_test_object(lua_State *L, int index, const sbl_type *type) {
  object *found = object_of_type(L, index, type);
  if (found && found->is_closed) sbl_argument_error(L, "the %s is closed", type->name);
  if (found && found->owner && found->owner->is_closed)
    sbl_argument_error(L, "this is a view of a closed %s", found->owner->type->name);
  return found ? found->payload : NULL;
}

void *sbl_check_object(lua_State *L, int index, const sbl_type *type) {
  void *payload = sbl_test_object(L, index, type);
  if (payload) return payload;
  sbl_argument_error(L, "expected an sbl %s, got %s%s", type->name, sbl_show_value(L, index),
                     index == 1 ? " (a method is called with a colon, as in x:method())" : "");
}

static const sbl_type *own_type(lua_State *L) {
  return lua_touserdata(L, lua_upvalueindex(1));
}

static void close_object(object *closing) {
  if (!closing->is_closed) closing->type->free(closing->payload);
  closing->is_closed = true;
}

static int close_method(lua_State *L) {
  object *found = object_of_type(L, 1, own_type(L));
  if (found && found->is_pinned)
    sbl_argument_error(L, "the %s is in use, and cannot be closed", found->type->name);
  if (found)
    close_object(found);
  else
    sbl_check_object(L, 1, own_type(L));
  return 0;
}

static int index_object(lua_State *L) {
  const sbl_type *type = own_type(L);
  lua_pushvalue(L, 2);
  if (lua_rawget(L, lua_upvalueindex(2)) != LUA_TNIL) return 1;
  void *payload = sbl_check_object(L, 1, type);
  if (sbl_is_key(L, 2, "bytes")) {
    lua_pushinteger(L, (lua_Integer)type->bytes(payload));
    return 1;
  }
  return type->push_field(L, payload);
}

// The summary is written in Lua, as the method `summary`.
static int to_string(lua_State *L) {
  object *found = object_of_type(L, 1, own_type(L));
  if (found && (found->is_closed || (found->owner && found->owner->is_closed))) {
    lua_pushfstring(L, "%s (closed)", found->type->name);
  } else {
    lua_getfield(L, 1, "summary");
    lua_pushvalue(L, 1);
    lua_call(L, 1, 1);
  }
  return 1;
}

void sbl_define_type(lua_State *L, const sbl_type *type) {
  static const luaL_Reg common[] = {{"__gc", close_method},
                                    {"__close", close_method},
                                    {"__index", index_object},
                                    {"__tostring", to_string},
                                    {0}};
  lua_newtable(L);
  if (type->methods) sbl_set_functions(L, type->methods);
  lua_pushlightuserdata(L, (void *)type);
  lua_pushcclosure(L, close_method, 1);
  lua_setfield(L, -2, "close");

  lua_newtable(L);
  if (type->metamethods) sbl_set_functions(L, type->metamethods);
  lua_pushfstring(L, "sbl.%s", type->name);
  lua_setfield(L, -2, "__name");
  lua_pushlightuserdata(L, (void *)type);
  lua_pushvalue(L, -3);
  luaL_setfuncs(L, common, 2);
  lua_rawsetp(L, LUA_REGISTRYINDEX, type);
}

void sbl_push_weak_keys(lua_State *L) {
  lua_newtable(L);
  lua_createtable(L, 0, 1);
  lua_pushliteral(L, "k");
  lua_setfield(L, -2, "__mode");
  lua_setmetatable(L, -2);
}

static object *push_object(lua_State *L, const sbl_type *type, int user_values) {
  object *made = lua_newuserdatauv(L, sizeof *made + type->size, user_values);
  memset(made, 0, sizeof *made + type->size);
  made->type = type;
  lua_rawgetp(L, LUA_REGISTRYINDEX, type);
  lua_setmetatable(L, -2);
  return made;
}

void *sbl_new_object(lua_State *L, const sbl_type *type) {
  return push_object(L, type, 0)->payload;
}

void *sbl_new_view(lua_State *L, const sbl_type *type, int owner) {
  object *made = push_object(L, type, 1);
  made->owner = lua_touserdata(L, owner);
  lua_pushvalue(L, owner);
  lua_setiuservalue(L, -2, 1);
  return made->payload;
}

void sbl_pin(lua_State *L, int index, bool is_pinned) {
  ((object *)lua_touserdata(L, index))->is_pinned = is_pinned;
}

void sbl_set_closer(lua_State *L, const char *type, lua_CFunction closer) {
  luaL_newmetatable(L, type);
  lua_pushcfunction(L, closer);
  lua_setfield(L, -2, "__close");
  lua_setmetatable(L, -2);
}

static size_t all_live_bytes(void) {
  return sbl_memory_live(SBL_CPU) + sbl_memory_live(SBL_CUDA);
}

// A step is a minor collection, which frees temporaries while they are still in the cache. An
// object that has outlived two of those waits for a full one, which comes when the buffers have
// grown by 3%, and by enough to repay going through Lua's own memory.
void sbl_report_bytes(lua_State *L, size_t bytes) {
  enum { BYTES_A_LUA_BYTE = 16, LEAST_REPORT = 8192 };
  static size_t least_live; // since the last full collection
  static size_t unreported;
  unreported += bytes;
  if (unreported < LEAST_REPORT) return;
  int kibibytes = (int)sbl_min(unreported / 1024, INT_MAX);
  unreported = 0;
  if (lua_gc(L, LUA_GCISRUNNING) != 1) return;
  lua_gc(L, LUA_GCSTEP, kibibytes);
  size_t live = all_live_bytes();
  least_live = sbl_min(least_live, live);
  if (live - least_live <
      sbl_max(least_live / 32, (size_t)lua_gc(L, LUA_GCCOUNT) * 1024 * BYTES_A_LUA_BYTE))
    return;
  lua_gc(L, LUA_GCCOLLECT);
  least_live = all_live_bytes();
}

void sbl_finish_object(lua_State *L, sbl_status status) {
  object *made = lua_touserdata(L, -1);
  if (status == SBL_OK) status = sbl_cancel_status();
  if (status != SBL_OK) close_object(made);
  sbl_check(L, status);
  sbl_report_bytes(L, made->type->bytes(made->payload));
}

bool sbl_reclaim(lua_State *L) {
  size_t before = all_live_bytes();
  lua_gc(L, LUA_GCCOLLECT);
  sbl_forms_drop(NULL);
  return all_live_bytes() < before;
}

void sbl_reclaim_before_reading(lua_State *L, const char *path) {
  struct stat facts;
  if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode)) sbl_reclaim(L);
}
