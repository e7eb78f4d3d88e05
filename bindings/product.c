// sbl.dot, sbl.spmv and sbl.spmm.
#include "sparse/product.h"

#include "bindings/array.h"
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
  int out_at = sbl_push_option(options, "out") ? lua_gettop(L) : 0;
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

void sbl_push_measured(lua_State *L, double seconds, double setup_seconds, double operations,
                       size_t bytes) {
  lua_createtable(L, 0, 10);
  lua_pushvalue(L, -2);
  lua_setfield(L, -2, "output");
  sbl_set_number(L, "seconds", seconds);
  sbl_set_number(L, "setup_seconds", setup_seconds);
  sbl_set_number(L, "flops", seconds ? operations / seconds : 0);
  sbl_set_integer(L, "bytes", bytes);
  sbl_set_number(L, "bandwidth", seconds ? (double)bytes / seconds : 0);
}

// The bytes are the least that any kernel must move.
static void push_result(lua_State *L, sbl_product_operands on, sbl_product_result result,
                        bool verified) {
  sbl_push_measured(L, result.seconds, result.setup_seconds,
                    2 * (double)on.a.entries * (double)on.b.columns,
                    sbl_storage_bytes(&on.a) + sbl_values_bytes(&on.b) + sbl_values_bytes(&on.out));
  sbl_set_string(L, "kernel_used", result.kernel_used);
  sbl_set_string(L, "device", sbl_device_backend(result.device)->label);
  if (verified) sbl_set_number(L, "error", result.error);
}

static int measure(lua_State *L, const char *call, int dimensions) {
  static const char *const names[] = {"kernel", "out", "verify", NULL};
  check_operands(L, call);
  sbl_options options = sbl_check_options(L, 3, call, names);
  const char *const *kernels = sbl_product_kernel_names();
  const char *kernel = kernels[sbl_choice_option(options, "kernel", 0, kernels)];
  bool verify = sbl_boolean_option(options, "verify", false);
  int out_at = sbl_push_option(options, "out") ? lua_gettop(L) : 0;
  sbl_pool *pool = sbl_begin_array(L);

  sbl_array *matrix = sbl_check_object(L, 1, &sbl_array_type);
  sbl_product_operands on = {matrix->storage, sbl_check_dense(L, 2, call)};
  if (out_at) on.out = sbl_check_writable(L, out_at, "out");
  check_measurable(L, call, dimensions, on);
  sbl_shape shape;
  sbl_check(L, sbl_check_product(&on.a, false, &on.b, out_at ? &on.out : NULL, &shape));
  if (!out_at) sbl_check(L, sbl_dense_zeros(pool, shape, on.a.dtype, on.a.device, &on.out));
  size_t bytes_before = sbl_cache_bytes(matrix->cache);
  sbl_product_result result;
  sbl_status status = sbl_measure_product(on, &matrix->cache, kernel, verify, &result);
  size_t bytes_after = sbl_cache_bytes(matrix->cache);
  if (bytes_after) sbl_note_cache(L, 1);
  sbl_check(L, status);
  if (bytes_after > bytes_before) sbl_report_bytes(L, bytes_after - bytes_before);
  if (out_at)
    lua_pushvalue(L, out_at);
  else
    sbl_end_array(L, pool, SBL_OK, &on.out);
  push_result(L, on, result, verify);
  return 1;
}

static int spmv(lua_State *L) {
  return measure(L, "sbl.spmv", 1);
}

static int spmm(lua_State *L) {
  return measure(L, "sbl.spmm", 2);
}

const luaL_Reg sbl_product_functions[] = {{"dot", dot}, {"spmv", spmv}, {"spmm", spmm}, {0}};
