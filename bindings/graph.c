// Graphs.
#include "bindings/graph.h"

#include "core/integers.h"
#include "graph/load.h"
#include "graph/matrix.h"
#include "graph/reorder.h"

uint32_t sbl_check_vertex(lua_State *L, int index, const sbl_graph *graph, const char *what) {
  uint32_t vertex = 0;
  int is_integer = 0;
  int64_t id = lua_type(L, index) == LUA_TNUMBER ? lua_tointegerx(L, index, &is_integer) : 0;
  if (!is_integer)
    sbl_argument_error(L, "%s names a vertex by its id, an integer, got %s%s", what,
                       sbl_show_value(L, index),
                       graph->names ? "; a name's id is its position in g:names()" : "");
  if (!sbl_graph_find(graph, id, &vertex))
    sbl_argument_error(L, "%s names the id %ld, which is not in the graph", what, id);
  return vertex;
}

static int load(lua_State *L) {
  static const char *const names[] = {"undirected",          "weighted", "format", "seed", "device",
                                      SBL_EDGE_LIST_OPTIONS, NULL};
  const char *path = sbl_check_string(L, 1, "the graph's path");
  sbl_options given = sbl_check_options(L, 2, "sbl.graph.load", names);
  sbl_reading_options reading = sbl_reading_option_values(given);
  bool picks_weight = reading.weight_name || reading.weight_column;
  sbl_graph_options options = {.undirected = sbl_boolean_option(given, "undirected", false),
                               .weighted = sbl_boolean_option(given, "weighted", picks_weight),
                               .seed = sbl_seed_option(given)};
  if (picks_weight && !options.weighted)
    sbl_argument_error(L, "weight picks a column, so it cannot go with weighted = false");
  if (!sbl_graph_is_generated(path))
    sbl_refuse_options(given, "a file", (const char *[]){"seed", NULL});
  else if (!sbl_graph_generates_directed(path) && !sbl_boolean_option(given, "undirected", true))
    sbl_argument_error(L, "%s is always undirected, so it cannot have undirected = false", path);
  else
    sbl_refuse_options(given, "a generator",
                       (const char *[]){"format", SBL_EDGE_LIST_OPTIONS, NULL});
  sbl_device device = sbl_device_option(given);

  sbl_reclaim_before_reading(L, path);
  reading.undirected = options.undirected;
  reading.use = options.weighted ? SBL_AS_WEIGHTS : SBL_POSITIONS_ONLY;
  sbl_graph *graph = sbl_new_object(L, &sbl_graph_type);
  sbl_status status = sbl_graph_is_generated(path) ? sbl_graph_generate(graph, path, &options)
                                                   : sbl_graph_read(graph, path, reading);
  graph->device = device;
  sbl_finish_object(L, status);
  return 1;
}

// It works on a copy, since making strings may run a finalizer that closes the graph.
static int vertex_names(lua_State *L) {
  sbl_check_graph(L);
  sbl_pool *pool = sbl_push_scratch(L);
  sbl_graph named = *sbl_check_graph(L);
  if (!named.names) {
    lua_pushnil(L);
    return 1;
  }
  sbl_check(L, sbl_clone(pool, SBL_CPU, named.names, SBL_CPU, named.name_ends[named.vertices - 1],
                         &named.names));
  sbl_check(L, sbl_clone(pool, SBL_CPU, named.name_ends, SBL_CPU,
                         named.vertices * sizeof *named.name_ends, &named.name_ends));
  lua_createtable(L, (int)named.vertices, 0);
  for (uint32_t v = 0; v < named.vertices; v++) {
    uint64_t start = sbl_graph_name_start(&named, v);
    lua_pushlstring(L, named.names + start, named.name_ends[v] - start);
    lua_rawseti(L, -2, (lua_Integer)v + 1);
  }
  return 1;
}

static int save(lua_State *L) {
  sbl_check_graph(L);
  const char *path = sbl_check_string(L, 2, "the file's path");
  sbl_pool *pool = sbl_push_scratch(L);
  sbl_check(L, sbl_graph_write(pool, sbl_check_graph(L), path));
  lua_pushvalue(L, 2);
  return 1;
}

static int to(lua_State *L) {
  sbl_device device = sbl_check_device(L, 2);
  sbl_graph *copy = sbl_new_object(L, &sbl_graph_type);
  sbl_status status = sbl_graph_copy(copy, sbl_check_graph(L));
  copy->device = device;
  sbl_finish_object(L, status);
  return 1;
}

static int push_by_vertex(lua_State *L, sbl_vertex_lister *list) {
  sbl_pool *pool = sbl_begin_array(L);
  const sbl_graph *graph = sbl_check_graph(L);
  sbl_storage made;
  sbl_check(L, sbl_dense_new(pool, sbl_vector_shape(graph->vertices), SBL_I64, SBL_CPU, &made));
  list(graph, made.values);
  return sbl_end_array_on(L, pool, SBL_OK, &made, graph->device);
}

static int matrix(lua_State *L) {
  static const char *const names[] = {"transpose", "dtype", "device", NULL};
  sbl_device device = sbl_check_graph(L)->device;
  sbl_options options = sbl_check_options(L, 2, "matrix", names);
  bool transpose = sbl_boolean_option(options, "transpose", false);
  sbl_dtype dtype = sbl_real_dtype_option(options, SBL_F64);
  if (sbl_push_option(options, "device")) device = sbl_check_device(L, -1);
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage made;
  return sbl_end_array_on(
      L, pool, sbl_graph_matrix(pool, sbl_check_graph(L), transpose, dtype, &made), &made, device);
}

static int from_matrix(lua_State *L) {
  static const char *const names[] = {"undirected", "weighted", "ids", "device", NULL};
  if (!sbl_test_object(L, 1, &sbl_array_type))
    sbl_argument_error(L, "sbl.graph.from takes an array, got %s", sbl_show_value(L, 1));
  sbl_device device = sbl_check_array(L, 1).device;
  sbl_options options = sbl_check_options(L, 2, "sbl.graph.from", names);
  bool undirected = sbl_boolean_option(options, "undirected", false);
  bool weighted = sbl_boolean_option(options, "weighted", false);
  if (sbl_push_option(options, "device")) device = sbl_check_device(L, -1);
  int ids_at = sbl_operand_option(options, "ids");
  sbl_pool *pool = sbl_push_scratch(L);
  sbl_graph *graph = sbl_new_object(L, &sbl_graph_type);
  sbl_storage ids = ids_at ? sbl_check_numbers(L, ids_at, "ids", pool) : (sbl_storage){0};
  sbl_status status =
      sbl_graph_from_matrix(graph, pool, sbl_check_array(L, 1), undirected, weighted);
  if (status == SBL_OK && ids_at) status = sbl_graph_set_ids(graph, pool, ids);
  graph->device = device;
  sbl_finish_object(L, status);
  return 1;
}

static int ids(lua_State *L) {
  sbl_check_graph(L);
  return push_by_vertex(L, sbl_graph_list_ids);
}

static int degrees(lua_State *L) {
  static const char *const directions[] = {"in", "out", NULL};
  sbl_check_graph(L);
  bool is_out = sbl_check_choice(L, 2, "the direction", directions);
  return push_by_vertex(L, is_out ? sbl_graph_list_out_degrees : sbl_graph_list_in_degrees);
}

static int top(lua_State *L) {
  uint64_t vertices = sbl_check_graph(L)->vertices;
  sbl_storage values = sbl_check_array(L, 2);
  if (values.dimensions != 1 || values.rows != vertices)
    sbl_argument_error(L, "top needs a 1-D array with a value for each of the %lu vertices",
                       vertices);
  int64_t wanted = lua_isnoneornil(L, 3) ? 10 : sbl_check_integer(L, 3, "the count", 0, INT64_MAX);
  uint64_t count = sbl_min((uint64_t)wanted, vertices);
  uint64_t *chosen = NULL;
  sbl_pool *pool = sbl_push_scratch(L);
  sbl_check(L, sbl_storage_top(pool, sbl_check_array(L, 2), count, &chosen));

  lua_createtable(L, (int)count, 0);
  for (uint64_t i = 0; i < count; i++) {
    lua_createtable(L, 0, 2); // which may run a finalizer, so both objects are checked again
    sbl_set_integer(L, "id", (uint64_t)sbl_graph_id(sbl_check_graph(L), (uint32_t)chosen[i]));
    sbl_scalar value;
    values = sbl_check_array(L, 2);
    sbl_check(L, sbl_storage_get(&values, chosen[i], &value));
    sbl_push_scalar(L, value, values.dtype);
    lua_setfield(L, -2, "value");
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

static int describe(lua_State *L) {
  const sbl_graph graph = *sbl_check_graph(L);
  sbl_graph_facts facts;
  sbl_check(L, sbl_graph_describe(&graph, &facts));
  lua_newtable(L);
  sbl_set_integer(L, "vertices", graph.vertices);
  sbl_set_integer(L, "edges", graph.edges);
  sbl_set_number(L, "mean_degree", (double)graph.edges / graph.vertices);
  sbl_set_integer(L, "max_in_degree", facts.max_in_degree);
  sbl_set_integer(L, "max_out_degree", facts.max_out_degree);
  sbl_set_integer(L, "self_loops", facts.self_loops);
  sbl_set_integer(L, "dead_ends", facts.dead_ends);
  sbl_set_integer(L, "isolated", facts.isolated);
  sbl_set_boolean(L, "symmetric", facts.symmetric);
  sbl_set_boolean(L, "weighted", graph.weights);
  return 1;
}

static bool push_field(lua_State *L, void *payload) {
  const sbl_graph *graph = payload;
  if (sbl_is_key(L, 2, "vertices"))
    lua_pushinteger(L, graph->vertices);
  else if (sbl_is_key(L, 2, "edges"))
    lua_pushinteger(L, (lua_Integer)graph->edges);
  else if (sbl_is_key(L, 2, "weighted"))
    lua_pushboolean(L, graph->weights != NULL);
  else if (sbl_is_key(L, 2, "device"))
    lua_pushstring(L, sbl_device_names[graph->device]);
  else
    return false;
  return true;
}

static void free_graph(void *payload) {
  sbl_graph_free(payload);
}

static size_t graph_bytes(const void *payload) {
  return sbl_graph_bytes(payload);
}

static const luaL_Reg methods[] = {{"to", to},
                                   {"ids", ids},
                                   {"names", vertex_names},
                                   {"save", save},
                                   {"degrees", degrees},
                                   {"top", top},
                                   {"matrix", matrix},
                                   {"describe", describe},
                                   {"random_batch", sbl_lua_random_batch},
                                   {"update", sbl_lua_update},
                                   {"reorder", sbl_lua_reorder},
                                   {"pagerank", sbl_lua_pagerank},
                                   {"bfs", sbl_lua_bfs},
                                   {"components", sbl_lua_components},
                                   {"sssp", sbl_lua_sssp},
                                   {0}};

const sbl_type sbl_graph_type = {.name = "graph",
                                 .size = sizeof(sbl_graph),
                                 .free = free_graph,
                                 .bytes = graph_bytes,
                                 .push_field = push_field,
                                 .methods = methods};

void sbl_open_graphs(lua_State *L) {
  static const luaL_Reg functions[] = {{"load_graph", load}, {"graph_from", from_matrix}, {0}};
  sbl_set_functions(L, functions);
  sbl_define_type(L, &sbl_graph_type);
  lua_setfield(L, -2, "graph_methods");
}
