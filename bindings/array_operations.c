// Operations on arrays of any storage type.
#include "array/fold.h"
#include "array/npy_file.h"
#include "bindings/array.h"
#include "formats/stream.h"
#include "sparse/files.h"
#include "sparse/inspect.h"
#include "sparse/sparse.h"

#include <float.h>

// Ends a result that has the same values as the first argument.
static int end_copy(lua_State *L, sbl_pool *pool, sbl_status status, const sbl_storage *made) {
  sbl_array *copy = sbl_check_object(L, -1, &sbl_array_type);
  copy->counts_from_zero = ((sbl_array *)sbl_check_object(L, 1, &sbl_array_type))->counts_from_zero;
  return sbl_end_array(L, pool, status, made);
}

static int to(lua_State *L) {
  sbl_device device = sbl_check_device(L, 2);
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage made;
  return end_copy(L, pool, sbl_storage_on(pool, sbl_check_array(L, 1), device, &made), &made);
}

static int astype(lua_State *L) {
  sbl_dtype dtype = sbl_check_choice(L, 2, "dtype", sbl_dtype_names);
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage made;
  return end_copy(L, pool, sbl_storage_astype(pool, sbl_check_array(L, 1), dtype, &made), &made);
}

static int tostype(lua_State *L) {
  sbl_stype stype = sbl_check_choice(L, 2, "stype", sbl_stype_names);
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage made;
  return sbl_end_array(L, pool, sbl_tostype(pool, sbl_check_array(L, 1), stype, &made), &made);
}

static int transpose(lua_State *L) {
  sbl_check_array(L, 1);
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage made;
  return sbl_end_array(L, pool, sbl_transpose(pool, sbl_check_array(L, 1), &made), &made);
}

static int prune(lua_State *L) {
  sbl_check_array(L, 1);
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage made;
  return sbl_end_array(L, pool, sbl_prune(pool, sbl_check_array(L, 1), &made), &made);
}

static int slice(lua_State *L) {
  int64_t rows = (int64_t)sbl_check_array(L, 1).rows;
  int64_t first = sbl_check_integer(L, 2, "the first row", 1, rows + 1);
  int64_t last =
      lua_isnoneornil(L, 3) ? rows : sbl_check_integer(L, 3, "the last row", first - 1, rows);
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage made;
  return end_copy(L, pool, sbl_slice(pool, sbl_check_array(L, 1), first - 1, last, &made), &made);
}

static int retain(lua_State *L) {
  lua_settop(L, 2);
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage a = sbl_check_array(L, 1);
  return sbl_end_array(L, pool, sbl_retain(pool, a, sbl_check_positions(L, 2, "rows", pool), &a),
                       &a);
}

static int reshape(lua_State *L) {
  sbl_check_array(L, 1);
  sbl_shape shape = sbl_check_shape(L, 2);
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage a = sbl_check_dense(L, 1, "reshape");
  if ((double)shape.rows * (double)shape.columns != (double)a.entries)
    sbl_argument_error(L, "%s does not have %lu by %lu elements", sbl_storage_label(&a).text,
                       shape.rows, shape.columns);
  a = sbl_dense_view(shape, a.dtype, a.device, a.values);
  return sbl_end_array(L, pool, SBL_OK, &a);
}

static int save(lua_State *L) {
  sbl_check_array(L, 1);
  const char *path = sbl_check_string(L, 2, "the file's path");
  bool is_npy = sbl_has_extension(path, ".npy");
  if (!is_npy && !sbl_has_extension(path, ".mtx"))
    sbl_argument_error(L, "an array is saved as .npy or .mtx, which %s is not", path);
  sbl_pool *pool = sbl_push_scratch(L);
  sbl_check(L,
            (is_npy ? sbl_write_npy : sbl_write_matrix_market)(pool, sbl_check_array(L, 1), path));
  lua_pushvalue(L, 2);
  return 1;
}

// Arithmetic.

static int combine(lua_State *L, sbl_operator operation) {
  lua_settop(L, 2);
  sbl_pool *pool = sbl_begin_array(L);
  bool number_first = !sbl_test_object(L, 1, &sbl_array_type);
  sbl_storage a = sbl_check_array(L, 1 + number_first);
  if (!number_first && sbl_test_object(L, 2, &sbl_array_type))
    return sbl_end_array(L, pool, sbl_combine(pool, operation, a, sbl_check_array(L, 2), &a), &a);
  sbl_scalar number = {0};
  sbl_check(L, sbl_to_scalar(L, 2 - number_first, a.dtype, &number));
  return sbl_end_array(L, pool, sbl_combine_number(pool, operation, a, number, number_first, &a),
                       &a);
}

static int add(lua_State *L) {
  return combine(L, SBL_ADD);
}

static int subtract(lua_State *L) {
  return combine(L, SBL_SUBTRACT);
}

static int multiply(lua_State *L) {
  return combine(L, SBL_MULTIPLY);
}

static int divide(lua_State *L) {
  return combine(L, SBL_DIVIDE);
}

static int negate(lua_State *L) {
  lua_settop(L, 1);
  lua_pushinteger(L, -1);
  return combine(L, SBL_MULTIPLY);
}

// 0 for none. It is given as a number, or as {axis = number}.
static int optional_axis(lua_State *L, const char *call) {
  static const char *const names[] = {"axis", NULL};
  sbl_check_array(L, 1);
  if (lua_type(L, 2) == LUA_TNUMBER) return (int)sbl_check_integer(L, 2, "axis", 1, 2);
  return (int)sbl_integer_option(sbl_check_options(L, 2, call, names), "axis", 0, 1, 2);
}

static int add_up(lua_State *L, bool as_mean) {
  int axis = optional_axis(L, as_mean ? "mean" : "sum");
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage a = sbl_check_array(L, 1);
  if (axis && (a.dimensions == 2 || axis == 2))
    return sbl_end_array(L, pool, sbl_axis_sums(pool, a, axis, as_mean, &a), &a);
  double count = (double)a.rows * (double)a.columns;
  if (as_mean && count == 0) sbl_argument_error(L, "an empty array has no mean");
  sbl_scalar total = {0};
  sbl_scalar rough = {0};
  sbl_check(L, sbl_array_fold(&a, SBL_FOLD_SUM, &total));
  if (a.dtype == SBL_I64) sbl_check(L, sbl_array_fold(&a, SBL_FOLD_REAL_SUM, &rough));
  bool has_wrapped = a.dtype == SBL_I64 && fabs(rough.real - (double)total.integer) > 0x1p63;
  sbl_push_scalar(L, has_wrapped ? rough : total, has_wrapped ? SBL_F64 : a.dtype);
  if (as_mean) lua_pushnumber(L, lua_tonumber(L, -1) / count);
  return 1;
}

static int sum(lua_State *L) {
  return add_up(L, false);
}

static int mean(lua_State *L) {
  return add_up(L, true);
}

static int extreme(lua_State *L, sbl_fold kind) {
  sbl_storage a = sbl_check_array(L, 1);
  sbl_scalar value = {0};
  sbl_check(L, sbl_array_fold(&a, kind, &value));
  sbl_push_scalar(L, value, a.dtype);
  return 1;
}

static int least(lua_State *L) {
  return extreme(L, SBL_FOLD_MIN);
}

static int greatest(lua_State *L) {
  return extreme(L, SBL_FOLD_MAX);
}

static int norm(lua_State *L) {
  sbl_storage a = sbl_check_array(L, 1);
  double p = lua_isnoneornil(L, 2) ? 2 : sbl_check_number(L, 2, "p", 1, INFINITY);
  double value = 0;
  sbl_check(L, sbl_array_norm(&a, p, &value));
  lua_pushnumber(L, value);
  return 1;
}

static int allclose(lua_State *L) {
  static const char *const names[] = {"rtol", "atol", NULL};
  sbl_options options = sbl_check_options(L, 3, "sbl.allclose", names);
  double relative = sbl_number_option(options, "rtol", 1e-6, 0, DBL_MAX);
  double absolute = sbl_number_option(options, "atol", 0, 0, DBL_MAX);
  if (!sbl_test_object(L, 1, &sbl_array_type))
    sbl_argument_error(L, "sbl.allclose takes two arrays, got %s", sbl_show_value(L, 1));
  lua_settop(L, 2);
  sbl_pool *pool = sbl_push_scratch(L);
  bool close = false;
  sbl_check(L, sbl_allclose(pool, sbl_check_array(L, 1), sbl_check_array(L, 2), relative, absolute,
                            &close));
  lua_pushboolean(L, close);
  return 1;
}

// Looking at an array.

static int describe(lua_State *L) {
  sbl_check_array(L, 1);
  sbl_pool *pool = sbl_push_scratch(L);
  sbl_storage a = sbl_check_array(L, 1);
  sbl_array_facts facts;
  sbl_check(L, sbl_describe(pool, a, &facts));
  lua_newtable(L);
  sbl_set_integer(L, "rows", a.rows);
  sbl_set_integer(L, "columns", a.columns);
  sbl_set_integer(L, "nnz", a.entries);
  sbl_set_number(L, "density",
                 a.entries ? (double)a.entries / (double)a.rows / (double)a.columns : 0);
  sbl_set_integer(L, "min_row_length", facts.shortest_row);
  sbl_set_number(L, "mean_row_length", a.entries ? (double)a.entries / (double)a.rows : 0);
  sbl_set_integer(L, "max_row_length", facts.longest_row);
  sbl_set_integer(L, "empty_rows", facts.empty_rows);
  sbl_set_integer(L, "stored_zeros", facts.stored_zeros);
  sbl_set_integer(L, "diagonal_entries", facts.diagonal);
  sbl_set_integer(L, "band", facts.bandwidth);
  sbl_set_boolean(L, "symmetric", facts.symmetric);
  sbl_set_boolean(L, "pattern_symmetric", facts.pattern_symmetric);
  return 1;
}

// count_bins(array, starts), where `starts` is a list.
static int count_bins(lua_State *L) {
  lua_settop(L, 2);
  luaL_argcheck(L, lua_istable(L, 2) && lua_rawlen(L, 2), 2, "bins");
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage starts = sbl_check_numbers(L, 2, "bins", pool);
  sbl_storage counts;
  sbl_check(L, sbl_dense_zeros(pool, sbl_shape_of(&starts), SBL_I64, SBL_CPU, &counts));
  sbl_status status =
      sbl_count_bins(pool, sbl_check_array(L, 1), starts.values, starts.rows, counts.values);
  return sbl_end_array(L, pool, status, &counts);
}

// count_cells(array, {rows, columns})
static int count_cells(lua_State *L) {
  sbl_shape grid = sbl_check_shape(L, 2);
  luaL_argcheck(L, grid.rows && grid.columns, 2, "grid");
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage counts;
  sbl_check(L, sbl_dense_zeros(pool, grid, SBL_I64, SBL_CPU, &counts));
  sbl_status status =
      sbl_count_cells(pool, sbl_check_array(L, 1), grid.rows, grid.columns, counts.values);
  return sbl_end_array(L, pool, status, &counts);
}

// For tests: arrays with more entries than this get 64-bit offsets.
static int widen_offsets(lua_State *L) {
  sbl_most_narrow_entries = (uint64_t)luaL_optinteger(L, 1, INT32_MAX);
  return 0;
}

const luaL_Reg sbl_array_operations[] = {
    {"to", to},        {"astype", astype}, {"tostype", tostype},   {"transpose", transpose},
    {"prune", prune},  {"slice", slice},   {"retain", retain},     {"reshape", reshape},
    {"save", save},    {"sum", sum},       {"mean", mean},         {"min", least},
    {"max", greatest}, {"norm", norm},     {"describe", describe}, {0}};

const luaL_Reg sbl_array_operators[] = {{"__add", add},    {"__sub", subtract}, {"__mul", multiply},
                                        {"__div", divide}, {"__unm", negate},   {0}};

const luaL_Reg sbl_array_functions[] = {{"allclose", allclose},
                                        {"count_bins", count_bins},
                                        {"count_cells", count_cells},
                                        {"widen_offsets", widen_offsets},
                                        {0}};
