// The operations that have named kernels. sbl.kernels lists them, and the fault tests and the
// benchmarks go by that.
#include "bindings/native.h"
#include "bindings/run.h"
#include "core/integers.h"
#include "graph/bfs/bfs.h"
#include "graph/components/components.h"
#include "graph/pagerank/pagerank.h"
#include "graph/sssp/sssp.h"
#include "sparse/product/product.h"
#include "sparse/sddmm/sddmm.h"
#include "sparse/spgemm/spgemm.h"
#include "tensor/mttkrp/mttkrp.h"

static const sbl_operation *const operations[] = {
    &sbl_pagerank, &sbl_bfs,    &sbl_components, &sbl_sssp,   &sbl_spmv,
    &sbl_spmm,     &sbl_spgemm, &sbl_sddmm,      &sbl_mttkrp,
};

static void append(lua_State *L, const char *name) {
  lua_pushstring(L, name);
  lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
}

static int kernels(lua_State *L) {
  const char *names[SBL_COUNT(operations) + 1] = {NULL};
  for (size_t i = 0; i < SBL_COUNT(operations); i++)
    names[i] = operations[i]->name;
  const sbl_operation *operation = operations[sbl_check_choice(L, 1, "the operation", names)];
  sbl_device device = lua_isnoneornil(L, 2) ? sbl_run_device(L) : sbl_check_device(L, 2);
  lua_newtable(L);
  for (const sbl_kernel *kernel = operation->kernels; kernel->name; kernel++)
    if (sbl_can_run(operation, kernel, device)) append(L, kernel->name);
  return 1;
}

void sbl_open_registry(lua_State *L) {
  lua_pushcfunction(L, kernels);
  lua_setfield(L, -2, "kernels");
  lua_newtable(L);
  for (size_t i = 0; i < SBL_COUNT(operations); i++)
    append(L, operations[i]->name);
  lua_setfield(L, -2, "operations");
}
