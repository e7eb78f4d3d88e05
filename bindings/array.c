// Dense arrays.
#include "array/arithmetic.h"
#include "bindings/native.h"
#include "bindings/run.h"
#include "core/cancel.h"
#include "core/integers.h"

#include <float.h>
#include <limits.h>

static sbl_array *check_array(lua_State *L, int index) {
  return sbl_check_object(L, index, &sbl_array_type);
}

static sbl_array *new_array(lua_State *L) {
  return sbl_new_object(L, &sbl_array_type);
}

void sbl_push_scalar(lua_State *L, sbl_scalar value, sbl_dtype dtype) {
  if (sbl_is_integer(dtype))
    lua_pushinteger(L, value.integer);
  else
    lua_pushnumber(L, value.real);
}

static sbl_status to_scalar(lua_State *L, int index, sbl_dtype dtype, sbl_scalar *value) {
  if (lua_type(L, index) != LUA_TNUMBER)
    return sbl_fail(SBL_ARGUMENT, "expected a number, got %s", sbl_show_value(L, index));
  bool is_integer = lua_isinteger(L, index);
  *value = is_integer ? (sbl_scalar){.integer = lua_tointeger(L, index)}
                      : (sbl_scalar){.real = lua_tonumber(L, index)};
  if (sbl_scalar_convert(value, is_integer, dtype)) return SBL_OK;
  return sbl_fail(SBL_ARGUMENT, "an %s array cannot hold %s", sbl_dtype_names[dtype],
                  sbl_show_value(L, index));
}

// Making arrays.

static sbl_shape check_shape(lua_State *L, int index) {
  if (lua_type(L, index) == LUA_TNUMBER)
    return sbl_vector_shape((uint64_t)sbl_check_integer(L, index, "a length", 0, INT64_MAX));
  lua_Unsigned dimensions = lua_istable(L, index) ? lua_rawlen(L, index) : 0;
  if (dimensions < 1 || dimensions > 2)
    sbl_argument_error(L, "a shape is {length} or {rows, columns}");
  uint64_t extents[2] = {1, 1};
  for (int i = 0; i < (int)dimensions; i++) {
    lua_rawgeti(L, index, i + 1);
    extents[i] = (uint64_t)sbl_check_integer(L, -1, "an extent of the shape", 0, INT64_MAX);
    lua_pop(L, 1);
  }
  return (sbl_shape){(int)dimensions, extents[0], extents[1]};
}

static sbl_dtype dtype_option(sbl_options options) {
  return sbl_choice_option(options, "dtype", SBL_F64, sbl_dtype_names);
}

static const char *const making_options[] = {"dtype", "device", NULL};

static int zeros(lua_State *L) {
  sbl_shape shape = check_shape(L, 1);
  sbl_options options = sbl_check_options(L, 2, "sbl.zeros", making_options);
  sbl_dtype dtype = dtype_option(options);
  sbl_device device = sbl_device_option(options);
  sbl_finish_object(L, sbl_array_zeros(new_array(L), shape, dtype, device));
  return 1;
}

static int random_array(lua_State *L) {
  static const char *const names[] = {"dtype", "device", "seed", "below", NULL};
  sbl_shape shape = check_shape(L, 1);
  sbl_options options = sbl_check_options(L, 2, "sbl.random", names);
  sbl_dtype dtype = dtype_option(options);
  sbl_device device = sbl_device_option(options);
  uint64_t seed = sbl_seed_option(options);
  int64_t most = dtype == SBL_I32 ? 1LL << 31 : INT64_MAX;
  int64_t below = sbl_integer_option(options, "below", 0, 1, most);
  if (below && !sbl_is_integer(dtype)) sbl_argument_error(L, "below is for i32 and i64 arrays");
  sbl_array *array = new_array(L);
  sbl_status status = sbl_array_random(array, shape, dtype, seed, (uint64_t)(below ? below : most));
  sbl_finish_object(L, status == SBL_OK ? sbl_array_move(array, device) : status);
  return 1;
}

static sbl_status copy_list(lua_State *L, int list, sbl_array *array, uint64_t first,
                            uint64_t count) {
  for (uint64_t i = 0; i < count; i++) {
    sbl_scalar value = {0};
    lua_rawgeti(L, list, (lua_Integer)i + 1);
    if (to_scalar(L, -1, array->dtype, &value) != SBL_OK)
      return sbl_fail(SBL_ARGUMENT, "element %lu: %s", i + 1, sbl_message());
    sbl_set_element(array->data, array->dtype, first + i, value);
    lua_pop(L, 1);
  }
  return SBL_OK;
}

static sbl_status copy_table(lua_State *L, sbl_array *array) {
  sbl_shape shape = array->shape;
  if (shape.dimensions == 1) return copy_list(L, 1, array, 0, shape.rows);
  for (uint64_t row = 0; row < shape.rows; row++) {
    if (lua_rawgeti(L, 1, (lua_Integer)row + 1) != LUA_TTABLE || lua_rawlen(L, -1) != shape.columns)
      return sbl_fail(SBL_ARGUMENT, "row %lu is not a list of %lu numbers, as row 1 is", row + 1,
                      shape.columns);
    if (copy_list(L, lua_gettop(L), array, row * shape.columns, shape.columns) != SBL_OK)
      return sbl_fail(SBL_ARGUMENT, "row %lu, %s", row + 1, sbl_message());
    lua_pop(L, 1);
  }
  return SBL_OK;
}

static int from_table(lua_State *L) {
  if (!lua_istable(L, 1))
    sbl_argument_error(L, "sbl.array takes a list of numbers or of rows, got %s",
                       sbl_show_value(L, 1));
  sbl_options options = sbl_check_options(L, 2, "sbl.array", making_options);
  sbl_dtype dtype = dtype_option(options);
  sbl_device device = sbl_device_option(options);
  sbl_shape shape = sbl_vector_shape(lua_rawlen(L, 1));
  if (lua_rawgeti(L, 1, 1) == LUA_TTABLE) shape = (sbl_shape){2, shape.rows, lua_rawlen(L, -1)};
  sbl_array *array = new_array(L);
  int top = lua_gettop(L);
  sbl_status status = sbl_array_zeros(array, shape, dtype, SBL_CPU);
  if (status == SBL_OK) status = copy_table(L, array);
  lua_settop(L, top);
  sbl_finish_object(L, status == SBL_OK ? sbl_array_move(array, device) : status);
  return 1;
}

static int to(lua_State *L) {
  sbl_device device = sbl_check_device(L, 2);
  const sbl_array *array = check_array(L, 1);
  sbl_finish_object(L, sbl_array_copy(new_array(L), array, device));
  return 1;
}

static int astype(lua_State *L) {
  const sbl_array *array = check_array(L, 1);
  sbl_dtype dtype = sbl_check_choice(L, 2, "dtype", sbl_dtype_names);
  sbl_finish_object(L, sbl_array_convert(new_array(L), array, dtype));
  return 1;
}

// Elements.

static uint64_t check_position(lua_State *L, int index, const char *what, uint64_t extent) {
  return (uint64_t)sbl_check_integer(L, index, what, 1, (int64_t)extent) - 1;
}

// The element that the arguments from 2 name: one for each dimension.
static uint64_t check_element(lua_State *L, const sbl_array *array, int given) {
  sbl_shape shape = array->shape;
  if (given != shape.dimensions)
    sbl_argument_error(L, "a %d-D array needs %d positions, got %d", shape.dimensions,
                       shape.dimensions, given);
  if (shape.dimensions == 1) return check_position(L, 2, "the position", shape.rows);
  return check_position(L, 2, "the row", shape.rows) * shape.columns +
         check_position(L, 3, "the column", shape.columns);
}

static void push_element(lua_State *L, const sbl_array *array, uint64_t index) {
  sbl_scalar value = {0};
  sbl_check(L, sbl_array_get(array, index, &value));
  sbl_push_scalar(L, value, array->dtype);
}

static int get(lua_State *L) {
  const sbl_array *array = check_array(L, 1);
  push_element(L, array, check_element(L, array, lua_gettop(L) - 1));
  return 1;
}

static int set(lua_State *L) {
  sbl_array *array = check_array(L, 1);
  uint64_t index = check_element(L, array, lua_gettop(L) - 2);
  sbl_scalar value = {0};
  sbl_check(L, to_scalar(L, -1, array->dtype, &value));
  sbl_check(L, sbl_array_set(array, index, value));
  return 0;
}

static int length(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)check_array(L, 1)->shape.rows);
  return 1;
}

static void push_list(lua_State *L, const void *elements, sbl_dtype dtype, uint64_t first,
                      uint64_t count) {
  lua_createtable(L, (int)sbl_min(count, INT_MAX), 0);
  for (uint64_t i = 0; i < count && !sbl_cancelled(); i++) {
    sbl_push_scalar(L, sbl_element(elements, dtype, first + i), dtype);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  sbl_check(L, sbl_cancel_status());
}

// It works on a copy, since making tables may run a finalizer that closes the array.
static int totable(lua_State *L) {
  sbl_pool *scratch = sbl_push_scratch(L);
  const sbl_array array = *check_array(L, 1);
  const void *elements = NULL;
  sbl_check(L, sbl_clone(scratch, SBL_CPU, array.data, array.device, array.pool.bytes, &elements));
  if (array.shape.dimensions == 1) {
    push_list(L, elements, array.dtype, 0, array.shape.rows);
    return 1;
  }
  lua_newtable(L);
  for (uint64_t row = 0; row < array.shape.rows; row++) {
    push_list(L, elements, array.dtype, row * array.shape.columns, array.shape.columns);
    lua_rawseti(L, -2, (lua_Integer)row + 1);
  }
  return 1;
}

// As with a Lua list, a position outside the array gives nil, which is what ends ipairs.
static bool push_at(lua_State *L, const sbl_array *array) {
  if (array->shape.dimensions == 2)
    sbl_argument_error(L, "a 2-D array is read with a:get(row, column)");
  int64_t position = sbl_check_integer(L, 2, "the position", INT64_MIN, INT64_MAX);
  if (position < 1 || (uint64_t)position > array->shape.rows) return false;
  push_element(L, array, (uint64_t)position - 1);
  return true;
}

static bool push_field(lua_State *L, void *payload) {
  const sbl_array *array = payload;
  if (lua_type(L, 2) == LUA_TNUMBER) return push_at(L, array);
  if (sbl_is_key(L, 2, "shape")) {
    sbl_i64 extents[] = {(sbl_i64)array->shape.rows, (sbl_i64)array->shape.columns};
    push_list(L, extents, SBL_I64, 0, array->shape.dimensions == 2 ? 2 : 1);
    return true;
  }
  const char *text = sbl_is_key(L, 2, "dtype")    ? sbl_dtype_names[array->dtype]
                     : sbl_is_key(L, 2, "device") ? sbl_device_names[array->device]
                     : sbl_is_key(L, 2, "stype")  ? "dense"
                                                  : NULL;
  return lua_pushstring(L, text);
}

// Arithmetic.

static int combine(lua_State *L, sbl_operator operation) {
  const sbl_array *left = sbl_test_object(L, 1, &sbl_array_type);
  const sbl_array *right = left ? sbl_test_object(L, 2, &sbl_array_type) : check_array(L, 2);
  sbl_scalar number = {0};
  if (!left || !right)
    sbl_check(L, to_scalar(L, left ? 2 : 1, (left ? left : right)->dtype, &number));
  sbl_finish_object(L, sbl_array_combine(new_array(L), operation, left, right, number));
  return 1;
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

static int fold(lua_State *L, sbl_fold kind) {
  const sbl_array *array = check_array(L, 1);
  if (!lua_isnoneornil(L, 2)) sbl_argument_error(L, "sum, min and max take no arguments");
  sbl_scalar value = {0};
  sbl_check(L, sbl_array_fold(array, kind, &value));
  sbl_push_scalar(L, value, array->dtype);
  return 1;
}

static int sum(lua_State *L) {
  return fold(L, SBL_FOLD_SUM);
}

static int least(lua_State *L) {
  return fold(L, SBL_FOLD_MIN);
}

static int greatest(lua_State *L) {
  return fold(L, SBL_FOLD_MAX);
}

static int norm(lua_State *L) {
  const sbl_array *array = check_array(L, 1);
  double p = lua_isnoneornil(L, 2) ? 2 : sbl_check_number(L, 2, "p", 1, INFINITY);
  double value = 0;
  sbl_check(L, sbl_array_norm(array, p, &value));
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
  bool close = false;
  sbl_check(L,
            sbl_array_allclose(check_array(L, 1), check_array(L, 2), relative, absolute, &close));
  lua_pushboolean(L, close);
  return 1;
}

// count_bins(array, starts), where `starts` is an f64 array on the host.
static int count_bins(lua_State *L) {
  sbl_array *counts = new_array(L);
  const sbl_array *array = check_array(L, 1);
  const sbl_array *starts = check_array(L, 2);
  luaL_argcheck(L, starts->dtype == SBL_F64 && starts->device == SBL_CPU && starts->pool.bytes, 2,
                "bins");
  sbl_status status = sbl_array_zeros(counts, starts->shape, SBL_I64, SBL_CPU);
  if (status == SBL_OK)
    status = sbl_array_count_bins(array, starts->data, sbl_array_count(starts), counts->data);
  sbl_finish_object(L, status);
  return 1;
}

static void free_array(void *payload) {
  sbl_array_free(payload);
}

static size_t array_bytes(const void *payload) {
  return ((const sbl_array *)payload)->pool.bytes;
}

static const luaL_Reg methods[] = {
    {"get", get}, {"set", set},   {"totable", totable}, {"to", to},     {"astype", astype},
    {"sum", sum}, {"min", least}, {"max", greatest},    {"norm", norm}, {0}};

static const luaL_Reg metamethods[] = {
    {"__len", length},   {"__newindex", set}, {"__add", add},    {"__sub", subtract},
    {"__mul", multiply}, {"__div", divide},   {"__unm", negate}, {0}};

const sbl_type sbl_array_type = {.name = "array",
                                 .size = sizeof(sbl_array),
                                 .free = free_array,
                                 .bytes = array_bytes,
                                 .push_field = push_field,
                                 .methods = methods,
                                 .metamethods = metamethods};

void sbl_open_arrays(lua_State *L) {
  static const luaL_Reg functions[] = {{"array", from_table},      {"zeros", zeros},
                                       {"random", random_array},   {"allclose", allclose},
                                       {"count_bins", count_bins}, {0}};
  sbl_set_functions(L, functions);
  sbl_define_type(L, &sbl_array_type);
  lua_setfield(L, -2, "array_methods");
}
