#include "bindings/pagerank_product.h"

#include "core/clock.h"

static void *push_operand(lua_State *L, sbl_pool *scratch, sbl_storage storage, bool is_read_only) {
  sbl_array *array = sbl_new_object(L, &sbl_array_type);
  array->is_view = is_read_only;
  sbl_end_array(L, scratch, SBL_OK, &storage);
  return array->storage.values;
}

static int call_product(lua_State *L) {
  lua_pushvalue(L, 4);
  lua_insert(L, 1);
  lua_call(L, 3, 1);
  if (sbl_test_object(L, 2, &sbl_array_type) && !lua_rawequal(L, 1, 2))
    sbl_argument_error(L, "spmv returned a new array, but it must write into y: pass out = y");
  return 0;
}

static sbl_status multiply(void *context) {
  sbl_script_product *script = context;
  lua_State *L = script->L;
  lua_pushcfunction(L, call_product);
  for (int i = 0; i < 4; i++)
    lua_pushvalue(L, script->first + i);
  sbl_run.is_in_product = true;
  script->has_raised = lua_pcall(L, 4, 0, 0) != LUA_OK;
  sbl_run.is_in_product = false;
  return script->has_raised ? SBL_ARGUMENT : SBL_OK;
}

void sbl_prepare_product(lua_State *L, const sbl_pagerank_options *options,
                         sbl_script_product *script) {
  if (!lua_isfunction(L, -1))
    sbl_argument_error(L, "spmv must be a function(in_edges, x, y), got %s", sbl_show_value(L, -1));
  double start = sbl_now();
  sbl_pool *scratch = sbl_push_scratch(L);
  lua_pushvalue(L, -2);
  *script = (sbl_script_product){{multiply, script}, L, lua_gettop(L)};
  sbl_storage matrix;
  sbl_storage vector;
  sbl_check(L, sbl_pagerank_in_edges(scratch, sbl_check_object(L, 1, &sbl_graph_type),
                                     options->dtype, &matrix));
  sbl_check(L, sbl_storage_on(scratch, matrix, options->device, &matrix));
  sbl_array owned = {0}; // the graph may be closed as soon as Lua next allocates
  sbl_status status = sbl_array_take(&owned, scratch, matrix);
  sbl_pool_free(scratch);
  *scratch = owned.pool;
  sbl_check(L, status);
  push_operand(L, scratch, owned.storage, false);
  void **vectors[] = {&script->product.x, &script->product.y};
  for (int i = 0; i < 2; i++) {
    sbl_check(L, sbl_dense_zeros(scratch, sbl_vector_shape(matrix.rows), options->dtype,
                                 options->device, &vector));
    *vectors[i] = push_operand(L, scratch, vector, i == 0);
  }
  script->setup_seconds = sbl_now() - start;
}

// A first call, on zeros, lets the product compile and lay out what it needs.
sbl_status sbl_pagerank_with_product(sbl_script_product *script, sbl_pool *scratch,
                                     sbl_graph *graph, sbl_pagerank_options options,
                                     sbl_storage *ranks, sbl_pagerank_result *result) {
  const int pinned[] = {1, script->first + 1, script->first + 2, script->first + 3};
  for (int i = 0; i < 4; i++)
    sbl_pin(script->L, pinned[i], true);
  double start = sbl_now();
  options.product = &script->product;
  sbl_status status = multiply(script);
  if (status == SBL_OK)
    status = sbl_zero(script->product.y, options.device,
                      graph->vertices * sbl_dtype_bytes(options.dtype));
  double warm_up = sbl_now() - start;
  double untimed = sbl_run.untimed_seconds;
  if (status == SBL_OK) status = sbl_pagerank(scratch, graph, &options, ranks, result);
  result->seconds -= sbl_run.untimed_seconds - untimed;
  result->setup_seconds += script->setup_seconds + warm_up;
  for (int i = 0; i < 4; i++)
    sbl_pin(script->L, pinned[i], false);
  if (script->has_raised) lua_error(script->L);
  return status;
}
