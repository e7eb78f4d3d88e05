// The module sbl.native: all that C offers to lib/. lib/meta/native.lua describes it.
#pragma once

#include "bindings/object.h"
#include "bindings/options.h"
#include "formats/edge_list.h"

int sbl_open_native(lua_State *L);

// Each adds its part to the module's table, which is on top of the stack.
void sbl_open_arrays(lua_State *L);
void sbl_open_graphs(lua_State *L);
void sbl_open_tensors(lua_State *L);
void sbl_open_spatter(lua_State *L);
void sbl_open_heaps(lua_State *L);
void sbl_open_workloads(lua_State *L);
void sbl_open_user_code(lua_State *L);
void sbl_open_system(lua_State *L);
void sbl_open_files(lua_State *L);
void sbl_open_checksums(lua_State *L);
void sbl_open_unpacking(lua_State *L);
void sbl_open_journal(lua_State *L);
void sbl_open_processes(lua_State *L);

_Noreturn void sbl_raise_io(lua_State *L, const char *action, const char *path, int error);

// Gives the userdata on top of the stack a __close.
void sbl_set_closer(lua_State *L, const char *type, lua_CFunction closer);

extern const sbl_type sbl_array_type, sbl_graph_type, sbl_heap_type;

static inline sbl_header_choice sbl_header_option(sbl_options options) {
  int header = sbl_boolean_option(options, "header", -1);
  return header < 0 ? SBL_HEADER_UNKNOWN : header ? SBL_HEADER_PRESENT : SBL_HEADER_ABSENT;
}

int sbl_lua_pagerank(lua_State *L);
int sbl_lua_kernels(lua_State *L);

// These set a field of the table on top of the stack.

static inline void sbl_set_integer(lua_State *L, const char *name, uint64_t value) {
  lua_pushinteger(L, (lua_Integer)value);
  lua_setfield(L, -2, name);
}

static inline void sbl_set_number(lua_State *L, const char *name, double value) {
  lua_pushnumber(L, value);
  lua_setfield(L, -2, name);
}

static inline void sbl_set_boolean(lua_State *L, const char *name, bool value) {
  lua_pushboolean(L, value);
  lua_setfield(L, -2, name);
}

static inline void sbl_set_string(lua_State *L, const char *name, const char *value) {
  lua_pushstring(L, value);
  lua_setfield(L, -2, name);
}
