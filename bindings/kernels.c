// sbl.kernels.
#include "bindings/native.h"
#include "bindings/run.h"
#include "graph/pagerank.h"
#include "sparse/product.h"
#include "tensor/mttkrp.h"

static bool has_spmv(const char *name, sbl_device device) {
  return sbl_product_has_kernel(name, device, true);
}

static bool has_spmm(const char *name, sbl_device device) {
  return sbl_product_has_kernel(name, device, false);
}

int sbl_lua_kernels(lua_State *L) {
  static const char *const operations[] = {"pagerank", "spmv", "spmm", "mttkrp", NULL};
  const struct {
    const char *const *names;
    bool (*has)(const char *name, sbl_device device);
  } tables[] = {{sbl_pagerank_kernel_names(), sbl_pagerank_has_kernel},
                {sbl_product_kernel_names(), has_spmv},
                {sbl_product_kernel_names(), has_spmm},
                {sbl_mttkrp_kernel_names(), sbl_mttkrp_has_kernel}};
  int operation = sbl_check_choice(L, 1, "the operation", operations);
  sbl_device device = lua_isnoneornil(L, 2) ? sbl_run_device(L) : sbl_check_device(L, 2);
  lua_newtable(L);
  for (const char *const *name = tables[operation].names; *name; name++)
    if (tables[operation].has(*name, device)) {
      lua_pushstring(L, *name);
      lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
    }
  return 1;
}
