// The array type: its fields and its elements.
#include "bindings/array.h"

#include "core/cancel.h"
#include "core/integers.h"
#include "sparse/inspect.h"
#include "sparse/sparse.h"

#include <limits.h>

sbl_storage sbl_check_array(lua_State *L, int index) {
  return ((const sbl_array *)sbl_check_object(L, index, &sbl_array_type))->storage;
}

sbl_storage sbl_check_dense(lua_State *L, int index, const char *what) {
  sbl_storage a = sbl_check_array(L, index);
  if (a.stype != SBL_DENSE)
    sbl_argument_error(L, "%s needs a dense array, not %s: convert it with tostype(\"dense\")",
                       what, sbl_storage_label(&a).text);
  return a;
}

sbl_storage sbl_check_writable(lua_State *L, int index, const char *what) {
  if (((const sbl_array *)sbl_check_object(L, index, &sbl_array_type))->is_view)
    sbl_argument_error(L, "%s cannot change a view, which is read-only; a:copy() copies it", what);
  return sbl_check_dense(L, index, what);
}

sbl_pool *sbl_begin_array(lua_State *L) {
  sbl_new_object(L, &sbl_array_type);
  return sbl_call_pool();
}

int sbl_end_array(lua_State *L, sbl_pool *pool, sbl_status status, const sbl_storage *made) {
  sbl_array *array = sbl_check_object(L, -1, &sbl_array_type);
  sbl_finish_object(L, status == SBL_OK ? sbl_array_take(array, pool, *made) : status);
  return 1;
}

void sbl_push_array(lua_State *L, sbl_pool *pool, const sbl_storage *made) {
  sbl_new_object(L, &sbl_array_type);
  sbl_end_array(L, pool, SBL_OK, made);
}

int sbl_end_array_on(lua_State *L, sbl_pool *pool, sbl_status status, const sbl_storage *made,
                     sbl_device device) {
  sbl_storage moved;
  if (status == SBL_OK) status = sbl_storage_on(pool, *made, device, &moved);
  return sbl_end_array(L, pool, status, &moved);
}

void sbl_push_scalar(lua_State *L, sbl_scalar value, sbl_dtype dtype) {
  if (sbl_is_integer(dtype))
    lua_pushinteger(L, value.integer);
  else
    lua_pushnumber(L, value.real);
}

sbl_status sbl_to_scalar(lua_State *L, int index, sbl_dtype dtype, sbl_scalar *value) {
  if (lua_type(L, index) != LUA_TNUMBER)
    return sbl_fail(SBL_ARGUMENT, "expected a number, got %s", sbl_show_value(L, index));
  bool is_integer = lua_isinteger(L, index);
  *value = is_integer ? (sbl_scalar){.integer = lua_tointeger(L, index)}
                      : (sbl_scalar){.real = lua_tonumber(L, index)};
  if (sbl_scalar_convert(value, is_integer, dtype)) return SBL_OK;
  return sbl_fail(SBL_ARGUMENT, "%s %s array cannot hold %s", dtype == SBL_U8 ? "a" : "an",
                  sbl_dtype_names[dtype], sbl_show_value(L, index));
}

static uint64_t check_position(lua_State *L, int index, const char *what, uint64_t extent) {
  return (uint64_t)sbl_check_integer(L, index, what, 1, (int64_t)extent) - 1;
}

// The element that the arguments from 2 name: one for each dimension.
static void check_element(lua_State *L, const sbl_storage *a, int given, uint64_t *row,
                          uint64_t *column) {
  if (given != a->dimensions)
    sbl_argument_error(L, "a %d-D array needs %d positions, got %d", a->dimensions, a->dimensions,
                       given);
  *row = check_position(L, 2, given == 1 ? "the position" : "the row", a->rows);
  *column = given == 1 ? 0 : check_position(L, 3, "the column", a->columns);
}

static void push_element(lua_State *L, const sbl_storage *a, uint64_t row, uint64_t column) {
  sbl_scalar value = {0};
  sbl_check(L, sbl_get_element(a, row, column, &value));
  sbl_push_scalar(L, value, a->dtype);
}

static int get(lua_State *L) {
  sbl_storage a = sbl_check_array(L, 1);
  uint64_t row = 0;
  uint64_t column = 0;
  check_element(L, &a, lua_gettop(L) - 1, &row, &column);
  push_element(L, &a, row, column);
  return 1;
}

static int set(lua_State *L) {
  sbl_storage a = sbl_check_writable(L, 1, "setting an element");
  uint64_t row = 0;
  uint64_t column = 0;
  check_element(L, &a, lua_gettop(L) - 2, &row, &column);
  sbl_scalar value = {0};
  sbl_check(L, sbl_to_scalar(L, -1, a.dtype, &value));
  sbl_check(L, sbl_storage_set(&a, row * a.columns + column, value));
  return 0;
}

static int length(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)sbl_check_array(L, 1).rows);
  return 1;
}

void sbl_push_list(lua_State *L, const void *elements, sbl_dtype dtype, uint64_t first,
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
  sbl_pool *pool = sbl_call_pool();
  sbl_storage a = sbl_check_array(L, 1);
  sbl_check(L, sbl_tostype(pool, a, SBL_DENSE, &a));
  sbl_check(L, sbl_clone(pool, SBL_CPU, a.values, a.device, sbl_values_bytes(&a), &a.values));
  if (a.dimensions == 1) {
    sbl_push_list(L, a.values, a.dtype, 0, a.rows);
    return 1;
  }
  lua_newtable(L);
  for (uint64_t row = 0; row < a.rows; row++) {
    sbl_push_list(L, a.values, a.dtype, row * a.columns, a.columns);
    lua_rawseti(L, -2, (lua_Integer)row + 1);
  }
  return 1;
}

// Two lists: the columns that the row stores, and their values.
static int get_row(lua_State *L) {
  lua_settop(L, 2);
  sbl_pool *pool = sbl_call_pool();
  sbl_storage a = sbl_check_array(L, 1);
  if (a.dimensions == 1) sbl_argument_error(L, "row is for 2-D arrays");
  sbl_storage row;
  sbl_check(L, sbl_get_row(pool, &a, check_position(L, 2, "the row", a.rows), &row));
  lua_createtable(L, (int)sbl_min(row.entries, INT_MAX), 0);
  for (uint64_t i = 0; i < row.entries; i++) {
    lua_pushinteger(L, (lua_Integer)(row.indices ? row.indices[i] : i) + 1);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  sbl_push_list(L, row.values, row.dtype, 0, row.entries);
  return 2;
}

// As with a Lua list, a position outside the array gives nil, which is what ends ipairs.
static bool push_at(lua_State *L, const sbl_storage *a) {
  if (a->dimensions == 2) sbl_argument_error(L, "a 2-D array is read with a:get(row, column)");
  int64_t position = sbl_check_integer(L, 2, "the position", INT64_MIN, INT64_MAX);
  if (position < 1 || (uint64_t)position > a->rows) return false;
  push_element(L, a, (uint64_t)position - 1, 0);
  return true;
}

static bool push_view(lua_State *L, const sbl_storage *a) {
  sbl_storage part = sbl_values_view(a);
  if (sbl_is_key(L, 2, "offsets") && a->stype == SBL_CSR)
    part = sbl_dense_view(sbl_vector_shape(a->rows + 1), a->wide ? SBL_I64 : SBL_I32, a->device,
                          a->offsets);
  else if (sbl_is_key(L, 2, "indices"))
    part = sbl_dense_view(sbl_vector_shape(sbl_index_count(a)), SBL_I32, a->device, a->indices);
  else if (!sbl_is_key(L, 2, "values"))
    return false;
  *(sbl_array *)sbl_new_view(L, &sbl_array_type, 1) =
      (sbl_array){.storage = part, .is_view = true, .counts_from_zero = sbl_is_integer(part.dtype)};
  return true;
}

static bool push_field(lua_State *L, void *payload) {
  const sbl_storage a = ((const sbl_array *)payload)->storage;
  if (lua_type(L, 2) == LUA_TNUMBER) return push_at(L, &a);
  if (sbl_test_object(L, 2, &sbl_array_type))
    sbl_argument_error(L,
                       "[] takes one position; write a:take(positions) or a:take(mask:nonzero())");
  const sbl_i64 extents[] = {(sbl_i64)a.rows, (sbl_i64)a.columns};
  if (sbl_is_key(L, 2, "shape"))
    sbl_push_list(L, extents, SBL_I64, 0, a.dimensions == 2 ? 2 : 1);
  else if (sbl_is_key(L, 2, "nnz"))
    lua_pushinteger(L, (lua_Integer)a.entries);
  else if (sbl_is_key(L, 2, "dtype"))
    lua_pushstring(L, sbl_dtype_names[a.dtype]);
  else if (sbl_is_key(L, 2, "stype"))
    lua_pushstring(L, sbl_stype_names[a.stype]);
  else if (sbl_is_key(L, 2, "read_only"))
    lua_pushboolean(L, ((const sbl_array *)payload)->is_view);
  else if (sbl_is_key(L, 2, "device"))
    lua_pushstring(L, sbl_device_names[a.device]);
  else
    return a.stype != SBL_DENSE && push_view(L, &a);
  return true;
}

static void free_array(void *payload) {
  sbl_array_free(payload);
}

static size_t array_bytes(const void *payload) {
  const sbl_array *array = payload;
  return sbl_storage_bytes(&array->storage) + sbl_forms_bytes(&array->forms);
}

static const luaL_Reg methods[] = {
    {"get", get}, {"set", set}, {"totable", totable}, {"row", get_row}, {0}};
static const luaL_Reg metamethods[] = {{"__len", length}, {"__newindex", set}, {0}};

const sbl_type sbl_array_type = {.name = "array",
                                 .size = sizeof(sbl_array),
                                 .free = free_array,
                                 .bytes = array_bytes,
                                 .push_field = push_field,
                                 .methods = methods,
                                 .metamethods = metamethods};

void sbl_open_arrays(lua_State *L) {
  sbl_set_functions(L, sbl_array_makers);
  sbl_set_functions(L, sbl_array_loaders);
  sbl_set_functions(L, sbl_array_functions);
  sbl_set_functions(L, sbl_inspection_functions);
  sbl_set_functions(L, sbl_product_functions);
  sbl_set_functions(L, sbl_arithmetic_functions);
  sbl_define_type(L, &sbl_array_type);
  sbl_set_functions(L, sbl_array_operations);
  sbl_set_functions(L, sbl_array_reductions);
  sbl_set_functions(L, sbl_inspection_methods);
  sbl_set_functions(L, sbl_array_savers);
  for (const luaL_Reg *function = sbl_array_arithmetic; function->name; function++) {
    if (function->name[0] == '_')
      lua_rawgetp(L, LUA_REGISTRYINDEX, &sbl_array_type);
    else
      lua_pushvalue(L, -1);
    sbl_set_functions(L, (luaL_Reg[]){*function, {0}});
    lua_pop(L, 1);
  }
  lua_setfield(L, -2, "array_methods");
}
