// g:random_batch, g:update and g:reorder.
#include "bindings/graph.h"
#include "graph/reorder.h"

#include <float.h>

static sbl_edge check_edge(lua_State *L, const char *list, uint64_t nth, bool may_have_weight) {
  const sbl_graph *graph = sbl_check_graph(L);
  size_t length = lua_istable(L, -1) ? lua_rawlen(L, -1) : 0;
  if (length != 2 && !(length == 3 && may_have_weight))
    sbl_argument_error(L, "%s[%lu] must be {source, target}%s", list, nth,
                       may_have_weight ? " or {source, target, weight}" : ", with no weight");
  for (int i = 1; i <= 3; i++)
    lua_rawgeti(L, -i, i);
  sbl_edge edge = {sbl_check_vertex(L, -3, graph, list), sbl_check_vertex(L, -2, graph, list),
                   length == 3 ? sbl_check_number(L, -1, "an edge's weight", 0, DBL_MAX) : 1};
  lua_pop(L, 3);
  return edge;
}

sbl_batch sbl_check_batch(lua_State *L, int index, const char *what, sbl_pool *pool) {
  static const char *const names[] = {"delete", "insert", NULL};
  if (!lua_istable(L, index))
    sbl_argument_error(L, "%s takes a batch, {insert = edges, delete = edges}, got %s", what,
                       sbl_show_value(L, index));
  sbl_options given = sbl_check_options(L, index, "a batch", names);
  int lists[2];
  uint64_t counts[2];
  for (int i = 0; i < 2; i++) {
    lists[i] = sbl_operand_option(given, names[i]);
    counts[i] = lists[i] ? sbl_check_list(L, lists[i], names[i]) : 0;
  }
  sbl_batch batch = {.deletions = counts[0]};
  sbl_check(L, SBL_NEW(pool, batch.edges, counts[0] + counts[1] + 1));
  for (int i = 0; i < 2; i++)
    for (uint64_t nth = 1; nth <= counts[i]; nth++) {
      lua_rawgeti(L, lists[i], (lua_Integer)nth);
      batch.edges[batch.count++] = check_edge(L, names[i], nth, i && sbl_check_graph(L)->weights);
      lua_pop(L, 1);
    }
  return batch;
}

static void set_edges(lua_State *L, const char *name, const sbl_edge *edges, uint64_t count,
                      bool with_weights) {
  lua_newtable(L);
  for (uint64_t i = 0; i < count; i++) {
    lua_createtable(L, 2 + with_weights, 0);
    const sbl_graph *graph = sbl_check_graph(L);
    lua_pushinteger(L, sbl_graph_id(graph, edges[i].source));
    lua_rawseti(L, -2, 1);
    lua_pushinteger(L, sbl_graph_id(graph, edges[i].target));
    lua_rawseti(L, -2, 2);
    if (with_weights) {
      lua_pushnumber(L, edges[i].weight);
      lua_rawseti(L, -2, 3);
    }
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  lua_setfield(L, -2, name);
}

int sbl_lua_random_batch(lua_State *L) {
  static const char *const names[] = {"fraction", "insert", "seed", NULL};
  bool is_weighted = sbl_check_graph(L)->weights;
  sbl_options given = sbl_check_options(L, 2, "random_batch", names);
  double fraction = sbl_number_option(given, "fraction", 1e-4, 0, 1);
  double inserted = sbl_number_option(given, "insert", 0.8, 0, 1);
  uint64_t seed = sbl_seed_option(given);
  sbl_pool *pool = sbl_push_scratch(L);
  sbl_batch batch;
  sbl_check(L, sbl_graph_random_batch(pool, sbl_check_graph(L), fraction, inserted, seed, &batch));
  lua_newtable(L);
  set_edges(L, "delete", batch.edges, batch.deletions, false);
  set_edges(L, "insert", batch.edges + batch.deletions, batch.count - batch.deletions, is_weighted);
  return 1;
}

int sbl_lua_update(lua_State *L) {
  sbl_check_graph(L);
  lua_settop(L, 2);
  sbl_pool *pool = sbl_push_scratch(L);
  sbl_batch batch = sbl_check_batch(L, 2, "update", pool);
  sbl_graph *updated = sbl_new_object(L, &sbl_graph_type);
  sbl_status status = sbl_graph_update(updated, pool, sbl_check_graph(L), batch);
  sbl_pool_free(pool); // it pins forms of both graphs, which may now be closed
  sbl_finish_object(L, status);
  return 1;
}

static const uint32_t *check_order(lua_State *L, sbl_pool *pool) {
  static const char *const kinds[] = {"degree", "rcm", "random", NULL};
  static const char *const names[] = {"seed", NULL};
  sbl_options given = sbl_check_options(L, 3, "reorder", names);
  bool is_given = lua_istable(L, 2) || lua_isuserdata(L, 2);
  int kind = is_given ? -1 : sbl_check_choice(L, 2, "the order", kinds);
  if (kind != SBL_REORDER_RANDOM) sbl_refuse_options(given, "an order that is not random", names);
  uint64_t seed = sbl_seed_option(given);
  const uint32_t *order = NULL;
  if (is_given) {
    sbl_storage positions = sbl_check_positions(L, 2, "positions", pool);
    sbl_check(L, sbl_graph_given_order(pool, sbl_check_graph(L), positions, &order));
  } else {
    sbl_check(L, sbl_graph_find_order(pool, sbl_check_graph(L), kind, seed, &order));
  }
  return order;
}

static sbl_status reorder(sbl_graph *ordered, const sbl_graph *graph, const uint32_t *order,
                          sbl_pool *scratch, sbl_pool *pool, sbl_storage *old_ids) {
  SBL_TRY(sbl_dense_new(pool, sbl_vector_shape(graph->vertices), SBL_I64, SBL_CPU, old_ids));
  for (uint32_t v = 0; v < graph->vertices; v++)
    ((int64_t *)old_ids->values)[v] = sbl_graph_id(graph, order[v]);
  SBL_TRY(sbl_storage_on(pool, *old_ids, graph->device, old_ids));
  return sbl_graph_reorder(ordered, scratch, graph, order);
}

int sbl_lua_reorder(lua_State *L) {
  sbl_check_graph(L);
  lua_settop(L, 3);
  sbl_pool *pool = sbl_push_scratch(L);
  sbl_pool *scratch = sbl_push_scratch(L);
  sbl_graph *ordered = sbl_new_object(L, &sbl_graph_type);
  const uint32_t *order = check_order(L, scratch);
  sbl_storage old_ids;
  sbl_status status = reorder(ordered, sbl_check_graph(L), order, scratch, pool, &old_ids);
  sbl_pool_free(scratch); // it pins forms, and a finalizer may now close their graph
  sbl_finish_object(L, status);
  sbl_push_array(L, pool, &old_ids);
  return 2;
}
