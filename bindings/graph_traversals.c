// g:bfs, g:components and g:sssp.
#include "bindings/graph.h"
#include "graph/bfs/bfs.h"
#include "graph/components/components.h"
#include "graph/sssp/sssp.h"

static int traverse(lua_State *L, const sbl_operation *operation, sbl_traversal *job) {
  sbl_device device = sbl_check_graph(L)->device;
  lua_settop(L, 2);
  sbl_options given = sbl_read_job(L, 2, operation->name, operation, &job->base);
  job->base.device = sbl_push_option(given, "device") ? sbl_check_device(L, -1) : device;
  int source =
      operation == &sbl_components ? 0 : sbl_push_required(given, operation->name, "source");
  job->graph = sbl_check_graph(L);
  job->base.forms = &job->graph->forms;
  if (source) job->source = sbl_check_vertex(L, source, job->graph, "source");
  return sbl_run_job(L, &job->base, 0);
}

int sbl_lua_bfs(lua_State *L) {
  sbl_bfs_job job = {0};
  return traverse(L, &sbl_bfs, &job.on);
}

int sbl_lua_components(lua_State *L) {
  sbl_components_job job = {0};
  return traverse(L, &sbl_components, &job.on);
}

int sbl_lua_sssp(lua_State *L) {
  sbl_sssp_job job = {0};
  return traverse(L, &sbl_sssp, &job.on);
}
