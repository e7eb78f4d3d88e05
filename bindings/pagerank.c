// g:pagerank.
#include "graph/pagerank/pagerank.h"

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
    uint32_t vertex = 0;
    int64_t id = sbl_check_integer(L, -2, "a key of personalization", INT64_MIN, INT64_MAX);
    if (!sbl_graph_find(graph, id, &vertex))
      sbl_argument_error(L, "personalization names the id %ld, which is not in the graph", id);
    weights[vertex] = sbl_check_number(L, -1, "a weight in personalization", 0, DBL_MAX);
  }
  if (!sbl_pagerank_normalize(weights, graph->vertices))
    sbl_argument_error(L, "personalization needs a weight above 0");
  return weights;
}

int sbl_lua_pagerank(lua_State *L) {
  sbl_device device = ((const sbl_graph *)sbl_check_object(L, 1, &sbl_graph_type))->device;
  lua_settop(L, 2);
  if (sbl_run.is_in_product) sbl_argument_error(L, "pagerank cannot be called inside its own spmv");
  sbl_pagerank_job job = {0};
  sbl_options given = sbl_read_job(L, 2, "pagerank", &sbl_pagerank, &job.base);
  job.base.device = sbl_push_option(given, "device") ? sbl_check_device(L, -1) : device;
  int personalization = sbl_operand_option(given, "personalization");
  sbl_script_product script = {0};
  if (sbl_push_option(given, "spmv")) sbl_prepare_product(L, &job, &script);

  job.graph = sbl_check_object(L, 1, &sbl_graph_type);
  job.base.forms = &job.graph->forms;
  if (personalization)
    job.options.personalization =
        read_personalization(L, personalization, job.graph, job.base.pool);
  return script.L ? sbl_run_with_product(&script, &job) : sbl_run_job(L, &job.base, 0);
}
