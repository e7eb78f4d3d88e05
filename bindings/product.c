// sbl.dot, sbl.spmv and sbl.spmm.
#include "sparse/product/product.h"

#include "bindings/operation.h"
#include "sparse/sparse.h"

static void check_operands(lua_State *L, const char *call) {
  for (int i = 1; i <= 2; i++)
    if (!sbl_test_object(L, i, &sbl_array_type))
      sbl_argument_error(L, "%s takes two arrays, got %s", call, sbl_show_value(L, i));
}

static int dot(lua_State *L) {
  static const char *const names[] = {"transpose_a", "out", NULL};
  check_operands(L, "sbl.dot");
  sbl_options options = sbl_check_options(L, 3, "sbl.dot", names);
  bool transpose_a = sbl_boolean_option(options, "transpose_a", false);
  int out_at = sbl_operand_option(options, "out");
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage a = sbl_check_array(L, 1);
  sbl_storage b = sbl_check_array(L, 2);
  sbl_storage out = out_at ? sbl_check_writable(L, out_at, "out") : a;
  sbl_storage made;
  sbl_check(L, sbl_dot(pool, a, transpose_a, b, out_at ? &out : NULL, &made));
  if (out_at) {
    lua_pushvalue(L, out_at);
  } else if (a.dimensions == 1 && b.dimensions == 1) {
    sbl_scalar value = {0};
    sbl_check(L, sbl_storage_get(&made, 0, &value));
    lua_pushnumber(L, value.real);
  } else {
    sbl_end_array(L, pool, SBL_OK, &made);
  }
  return 1;
}

static void check_measurable(lua_State *L, const char *call, int dimensions,
                             sbl_product_operands on) {
  if (on.a.stype != SBL_CSR)
    sbl_argument_error(L, "%s needs csr on the left, not %s: convert it with tostype(\"csr\")",
                       call, sbl_storage_label(&on.a).text);
  if (on.b.dimensions != dimensions)
    sbl_argument_error(L, "%s needs a %d-D array on the right, not %s; %s takes that", call,
                       dimensions, sbl_storage_label(&on.b).text,
                       dimensions == 1 ? "sbl.spmm" : "sbl.spmv");
}

static int measure(lua_State *L, const char *call, int dimensions) {
  check_operands(L, call);
  lua_settop(L, 3);
  sbl_product_job job = {0};
  sbl_product_operands *on = &job.on;
  int out_at = sbl_operand_option(sbl_read_job(L, 3, call, &sbl_spmm, &job.base), "out");

  sbl_array *matrix = sbl_check_object(L, 1, &sbl_array_type);
  *on = (sbl_product_operands){matrix->storage, sbl_check_dense(L, 2, call)};
  if (out_at) on->out = sbl_check_writable(L, out_at, "out");
  check_measurable(L, call, dimensions, *on);
  sbl_shape shape;
  sbl_check(L, sbl_check_product(&on->a, false, &on->b, out_at ? &on->out : NULL, &shape));
  if (!out_at)
    sbl_check(L, sbl_dense_zeros(job.base.pool, shape, on->a.dtype, on->a.device, &on->out));
  if (on->b.columns == 1) job.base.operation = &sbl_spmv;
  job.base.device = on->a.device;
  job.base.forms = &matrix->forms;
  return sbl_run_job(L, &job.base, out_at);
}

static int spmv(lua_State *L) {
  return measure(L, "sbl.spmv", 1);
}

static int spmm(lua_State *L) {
  return measure(L, "sbl.spmm", 2);
}

const luaL_Reg sbl_product_functions[] = {{"dot", dot}, {"spmv", spmv}, {"spmm", spmm}, {0}};
