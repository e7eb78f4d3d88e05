// g:pagerank.
#include "graph/pagerank/pagerank.h"

#include "bindings/graph.h"
#include "bindings/pagerank_product.h"

#include <float.h>

static const double *read_personalization(lua_State *L, int table, const sbl_graph *graph,
                                          sbl_pool *scratch) {
  if (!lua_istable(L, table))
    sbl_argument_error(L, "personalization is a table of weights by id, got %s",
                       sbl_show_value(L, table));
  double *weights = NULL;
  sbl_check(L, SBL_NEW(scratch, weights, graph->vertices));
  for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
    sbl_check_integer(L, -2, "a key of personalization", INT64_MIN, INT64_MAX);
    uint32_t vertex = sbl_check_vertex(L, -2, graph, "personalization");
    weights[vertex] = sbl_check_number(L, -1, "a weight in personalization", 0, DBL_MAX);
  }
  if (!sbl_pagerank_normalize(weights, graph->vertices))
    sbl_argument_error(L, "personalization needs a weight above 0");
  return weights;
}

static void set_history(lua_State *L, const sbl_pagerank_job *job) {
  lua_newtable(L);
  for (int64_t i = 0; i < job->state.iterations; i++) {
    lua_createtable(L, 0, 3);
    sbl_set_integer(L, "iteration", (uint64_t)i + 1);
    sbl_set_number(L, "residual", job->history[i].residual);
    sbl_set_number(L, "seconds", job->history[i].seconds);
    lua_rawseti(L, -2, i + 1);
  }
  lua_setfield(L, -2, "history");
}

// A script's product may close the array, so that needs a copy.
static sbl_storage read_init(lua_State *L, int index, sbl_pool *pool, bool copies) {
  sbl_storage init = sbl_check_numbers(L, index, "init", pool);
  if (init.entries == 0) sbl_argument_error(L, "init is empty");
  if (copies)
    sbl_check(L, sbl_clone(pool, init.device, init.values, init.device, sbl_values_bytes(&init),
                           &init.values));
  return init;
}

int sbl_lua_pagerank(lua_State *L) {
  sbl_device device = sbl_check_graph(L)->device;
  lua_settop(L, 2);
  if (sbl_run.is_in_product) sbl_argument_error(L, "pagerank cannot be called inside its own spmv");
  sbl_pagerank_job job = {0};
  sbl_options given = sbl_read_job(L, 2, "pagerank", &sbl_pagerank, &job.base);
  job.base.device = sbl_push_option(given, "device") ? sbl_check_device(L, -1) : device;
  int personalization = sbl_operand_option(given, "personalization");
  int init = sbl_operand_option(given, "init");
  int changed = sbl_operand_option(given, "changed");
  job.options.has_changed = changed;
  if (changed)
    job.options.changed_edges = sbl_check_batch(L, changed, "changed", job.base.pool).count;
  sbl_script_product script = {0};
  if (sbl_push_option(given, "spmv")) sbl_prepare_product(L, &job, &script);

  if (init) job.options.init = read_init(L, init, job.base.pool, script.L);
  job.graph = sbl_check_graph(L);
  job.base.forms = &job.graph->forms;
  if (personalization)
    job.options.personalization =
        read_personalization(L, personalization, job.graph, job.base.pool);
  int results = script.L ? sbl_run_with_product(&script, &job) : sbl_run_job(L, &job.base, 0);
  if (job.options.history) set_history(L, &job);
  return results;
}
