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

void sbl_prepare_product(lua_State *L, sbl_pagerank_job *job, sbl_script_product *script) {
  if (!lua_isfunction(L, -1))
    sbl_argument_error(L, "spmv must be a function(in_edges, x, y), got %s", sbl_show_value(L, -1));
  if (sbl_is_given(&job->base, "kernel")) sbl_argument_error(L, "give kernel or spmv, not both");
  double start = sbl_now();
  double untimed = sbl_untimed_seconds;
  sbl_pool *scratch = sbl_push_scratch(L);
  lua_pushvalue(L, -2);
  *script = (sbl_script_product){{multiply, script}, L, lua_gettop(L)};
  sbl_storage matrix;
  sbl_storage vector;
  const sbl_graph *graph = sbl_check_object(L, 1, &sbl_graph_type);
  sbl_check(L, sbl_pagerank_in_edges(scratch, graph, job->options.dtype, graph->weights, &matrix));
  sbl_check(L, sbl_storage_on(scratch, matrix, job->base.device, &matrix));
  sbl_array owned = {0}; // the graph may be closed as soon as Lua next allocates
  sbl_status status = sbl_array_take(&owned, scratch, matrix);
  sbl_pool_free(scratch);
  *scratch = owned.pool;
  sbl_check(L, status);
  push_operand(L, scratch, owned.storage, false);
  void **vectors[] = {&script->product.x, &script->product.y};
  for (int i = 0; i < 2; i++) {
    sbl_check(L, sbl_dense_zeros(scratch, sbl_vector_shape(matrix.rows), job->options.dtype,
                                 job->base.device, &vector));
    *vectors[i] = push_operand(L, scratch, vector, i == 0);
  }
  job->base.setup_seconds = sbl_now() - start;
  sbl_untimed_seconds = untimed + job->base.setup_seconds;
  job->base.kernel = &sbl_pagerank_around_product[job->base.device];
  job->options.product = &script->product;
}

// A first call, on zeros, lets the product compile and lay out what it needs.
static sbl_status warm_up(sbl_script_product *script, sbl_pagerank_job *job) {
  double start = sbl_now();
  SBL_TRY(multiply(script));
  job->base.setup_seconds += sbl_now() - start;
  return sbl_zero(script->product.y, job->base.device,
                  job->graph->vertices * sbl_dtype_bytes(job->options.dtype));
}

int sbl_run_with_product(sbl_script_product *script, sbl_pagerank_job *job) {
  lua_State *L = script->L;
  const int pinned[] = {1, script->first + 1, script->first + 2, script->first + 3};
  for (int i = 0; i < 4; i++)
    sbl_pin(L, pinned[i], true);
  sbl_status status = warm_up(script, job);
  if (status == SBL_OK) status = sbl_measure(&job->base);
  for (int i = 0; i < 4; i++)
    sbl_pin(L, pinned[i], false);
  if (script->has_raised) lua_error(L);
  sbl_check(L, status);
  return sbl_push_result(L, &job->base, 0);
}
