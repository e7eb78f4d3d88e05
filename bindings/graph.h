// What the bindings of graphs share.
#pragma once

#include "bindings/operation.h"
#include "graph/update.h"

// The graph that a method was called on. Making a Lua value may run a finalizer that closes it.
static inline sbl_graph *sbl_check_graph(lua_State *L) {
  return sbl_check_object(L, 1, &sbl_graph_type);
}

// The vertex whose id is at `index`. `what` names the argument that has it.
uint32_t sbl_check_vertex(lua_State *L, int index, const sbl_graph *graph, const char *what);

// The batch at `index`, in terms of the graph's vertices.
sbl_batch sbl_check_batch(lua_State *L, int index, const char *what, sbl_pool *pool);

int sbl_lua_random_batch(lua_State *L);
int sbl_lua_update(lua_State *L);
int sbl_lua_reorder(lua_State *L);
int sbl_lua_bfs(lua_State *L);
int sbl_lua_components(lua_State *L);
int sbl_lua_sssp(lua_State *L);
