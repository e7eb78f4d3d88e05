// Making arrays: from nothing, from Lua's tables and at random.
#include "array/dense.h"
#include "array/fold.h"
#include "bindings/array.h"
#include "sparse/assemble.h"
#include "sparse/generate.h"
#include "sparse/sparse.h"

sbl_shape sbl_check_shape(lua_State *L, int index) {
  if (lua_type(L, index) == LUA_TNUMBER)
    return sbl_vector_shape((uint64_t)sbl_check_integer(L, index, "a length", 0, INT64_MAX));
  lua_Unsigned dimensions = lua_istable(L, index) ? sbl_check_list(L, index, "a shape") : 0;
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

sbl_dtype sbl_dtype_option(sbl_options options) {
  return sbl_choice_option(options, "dtype", SBL_F64, sbl_dtype_names);
}

sbl_dtype sbl_real_dtype_option(sbl_options options, sbl_dtype fallback) {
  return sbl_choice_option(options, "dtype", fallback, sbl_real_dtype_names);
}

const char *const sbl_making_options[] = {"dtype", "device", NULL};

static int zeros(lua_State *L) {
  sbl_shape shape = sbl_check_shape(L, 1);
  sbl_options options = sbl_check_options(L, 2, "sbl.zeros", sbl_making_options);
  sbl_dtype dtype = sbl_dtype_option(options);
  sbl_device device = sbl_device_option(options);
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage made;
  return sbl_end_array(L, pool, sbl_dense_zeros(pool, shape, dtype, device, &made), &made);
}

// The value is argument 2, and the options follow it.
static int fill(lua_State *L, const char *call) {
  sbl_shape shape = sbl_check_shape(L, 1);
  sbl_options options = sbl_check_options(L, 3, call, sbl_making_options);
  sbl_storage made =
      sbl_dense_view(shape, sbl_dtype_option(options), sbl_device_option(options), NULL);
  sbl_value value = {NULL};
  sbl_check(L, sbl_to_scalar(L, 2, made.dtype, &value.number));
  sbl_pool *pool = sbl_begin_array(L);
  sbl_check(L, sbl_dense_new(pool, shape, made.dtype, made.device, &made));
  return sbl_end_array(L, pool, sbl_map_into(SBL_REPLACE, (sbl_value[]){value, value}, made),
                       &made);
}

static int full(lua_State *L) {
  return fill(L, "sbl.full");
}

static int ones(lua_State *L) {
  lua_settop(L, 2);
  lua_pushinteger(L, 1);
  lua_insert(L, 2);
  return fill(L, "sbl.ones");
}

static int arange(lua_State *L) {
  uint64_t length = (uint64_t)sbl_check_integer(L, 1, "the length", 0, INT64_MAX);
  sbl_options options = sbl_check_options(L, 2, "sbl.arange", sbl_making_options);
  sbl_dtype dtype = sbl_dtype_option(options);
  sbl_device device = sbl_device_option(options);
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage made;
  return sbl_end_array(L, pool, sbl_arange(pool, length, dtype, device, &made), &made);
}

static int eye(lua_State *L) {
  static const char *const names[] = {"stype", "dtype", "device", NULL};
  uint64_t side = (uint64_t)sbl_check_integer(L, 1, "the side", 0, INT32_MAX);
  sbl_options options = sbl_check_options(L, 2, "sbl.eye", names);
  sbl_stype stype = sbl_choice_option(options, "stype", SBL_DENSE, sbl_stype_names);
  sbl_dtype dtype = sbl_dtype_option(options);
  sbl_device device = sbl_device_option(options);
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage made;
  return sbl_end_array(L, pool, sbl_identity(pool, side, dtype, device, stype, &made), &made);
}

static int random_array(lua_State *L) {
  static const char *const names[] = {"dtype", "device", "seed", "below", "distribution", NULL};
  static const char *const distributions[] = {"uniform", "normal", NULL};
  sbl_shape shape = sbl_check_shape(L, 1);
  sbl_options options = sbl_check_options(L, 2, "sbl.random", names);
  sbl_dtype dtype = sbl_dtype_option(options);
  sbl_device device = sbl_device_option(options);
  uint64_t seed = sbl_seed_option(options);
  bool is_normal = sbl_choice_option(options, "distribution", 0, distributions);
  if (is_normal && sbl_is_integer(dtype))
    sbl_argument_error(L, "the normal distribution is for f32 and f64 arrays");
  int64_t most = dtype == SBL_U8 ? 256 : dtype == SBL_I32 ? 1LL << 31 : INT64_MAX;
  int64_t below = sbl_integer_option(options, "below", 0, 1, most);
  if (below && !sbl_is_integer(dtype)) sbl_argument_error(L, "below is for integer arrays");
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage made;
  sbl_status status = is_normal ? sbl_dense_normal(pool, shape, dtype, device, seed, &made)
                                : sbl_dense_random(pool, shape, dtype, device, seed,
                                                   (uint64_t)(below ? below : most), &made);
  return sbl_end_array(L, pool, status, &made);
}

static sbl_status copy_list(lua_State *L, int list, const sbl_storage *a, uint64_t first,
                            uint64_t count) {
  for (uint64_t i = 0; i < count; i++) {
    sbl_scalar value = {0};
    lua_rawgeti(L, list, (lua_Integer)i + 1);
    if (sbl_to_scalar(L, -1, a->dtype, &value) != SBL_OK)
      return sbl_fail(SBL_ARGUMENT, "element %lu: %s", i + 1, sbl_message());
    sbl_set_element(a->values, a->dtype, first + i, value);
    lua_pop(L, 1);
  }
  return SBL_OK;
}

static sbl_status copy_table(lua_State *L, const sbl_storage *a) {
  sbl_shape shape = sbl_shape_of(a);
  if (shape.dimensions == 1) return copy_list(L, 1, a, 0, shape.rows);
  for (uint64_t row = 0; row < shape.rows; row++) {
    if (lua_rawgeti(L, 1, (lua_Integer)row + 1) != LUA_TTABLE ||
        sbl_check_list(L, -1, "a row") != shape.columns)
      return sbl_fail(SBL_ARGUMENT, "row %lu is not a list of %lu numbers, as row 1 is", row + 1,
                      shape.columns);
    if (copy_list(L, lua_gettop(L), a, row * shape.columns, shape.columns) != SBL_OK)
      return sbl_fail(SBL_ARGUMENT, "row %lu, %s", row + 1, sbl_message());
    lua_pop(L, 1);
  }
  return SBL_OK;
}

static int from_table(lua_State *L) {
  if (!lua_istable(L, 1))
    sbl_argument_error(L, "sbl.array takes a list of numbers or of rows, got %s",
                       sbl_show_value(L, 1));
  sbl_options options = sbl_check_options(L, 2, "sbl.array", sbl_making_options);
  sbl_dtype dtype = sbl_dtype_option(options);
  sbl_device device = sbl_device_option(options);
  sbl_shape shape = sbl_vector_shape(sbl_check_list(L, 1, "the values"));
  if (lua_rawgeti(L, 1, 1) == LUA_TTABLE) shape = (sbl_shape){2, shape.rows, lua_rawlen(L, -1)};
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage made;
  sbl_check(L, sbl_dense_new(pool, shape, dtype, SBL_CPU, &made));
  sbl_check(L, copy_table(L, &made));
  return sbl_end_array_on(L, pool, SBL_OK, &made, device);
}

sbl_storage sbl_check_numbers(lua_State *L, int index, const char *what, sbl_pool *pool) {
  if (sbl_test_object(L, index, &sbl_array_type)) return sbl_check_dense(L, index, what);
  if (!lua_istable(L, index))
    sbl_argument_error(L, "%s must be a list or an array, got %s", what, sbl_show_value(L, index));
  sbl_storage list;
  sbl_check(L, sbl_dense_new(pool, sbl_vector_shape(sbl_check_list(L, index, what)), SBL_F64,
                             SBL_CPU, &list));
  if (copy_list(L, lua_absindex(L, index), &list, 0, list.rows) != SBL_OK)
    sbl_argument_error(L, "%s, %s", what, sbl_message());
  return list;
}

sbl_storage sbl_check_positions(lua_State *L, int index, const char *what, sbl_pool *pool) {
  const sbl_array *array = sbl_test_object(L, index, &sbl_array_type);
  if (array && array->counts_from_zero)
    sbl_argument_error(L,
                       "%s count from 1, but a sparse array's indices and offsets count from 0; "
                       "write a.indices + 1",
                       what);
  if (array && array->is_mask)
    sbl_argument_error(L, "%s cannot be a mask; write mask:nonzero()", what);
  return sbl_check_numbers(L, index, what, pool);
}

static const char *const sparse_stypes[] = {"csr", "row_sparse", NULL};

static sbl_stype stype_option(sbl_options options) {
  return SBL_CSR + sbl_choice_option(options, "stype", 0, sparse_stypes);
}

static uint64_t largest_position(lua_State *L, const sbl_storage *positions) {
  sbl_scalar largest = {0};
  if (positions->entries) sbl_check(L, sbl_array_fold(positions, SBL_FOLD_MAX, &largest));
  double value = sbl_is_integer(positions->dtype) ? (double)largest.integer : largest.real;
  return (value >= 1 || !positions->entries) && value < INT32_MAX ? (uint64_t)ceil(value)
                                                                  : INT32_MAX;
}

static int from_triples(lua_State *L) {
  static const char *const names[] = {"rows",  "cols",  "values", "shape",
                                      "stype", "dtype", "device", NULL};
  sbl_options options = sbl_check_options(L, 1, "sbl.sparse.coo", names);
  sbl_dtype dtype = sbl_real_dtype_option(options, SBL_F64);
  sbl_stype stype = stype_option(options);
  sbl_device device = sbl_device_option(options);
  sbl_shape shape =
      sbl_push_option(options, "shape") ? sbl_check_shape(L, lua_gettop(L)) : (sbl_shape){0};
  int rows_at = sbl_push_required(options, "sbl.sparse.coo", "rows");
  int columns_at = sbl_push_required(options, "sbl.sparse.coo", "cols");
  int values_at = sbl_push_option(options, "values") ? lua_gettop(L) : 0;

  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage rows = sbl_check_positions(L, rows_at, "rows", pool);
  sbl_storage columns = sbl_check_positions(L, columns_at, "cols", pool);
  sbl_storage made = values_at ? sbl_check_numbers(L, values_at, "values", pool) : rows;
  if (!shape.dimensions)
    shape = (sbl_shape){2, largest_position(L, &rows), largest_position(L, &columns)};
  sbl_storage values = made;
  sbl_check(L, sbl_csr_from_triples(pool, shape, rows, columns, values_at ? &values : NULL, dtype,
                                    &made));
  return sbl_end_array_on(L, pool, sbl_tostype(pool, made, stype, &made), &made, device);
}

static int random_sparse(lua_State *L) {
  static const char *const names[] = {"shape", "density", "stype", "distribution",
                                      "dtype", "device",  "seed",  NULL};
  static const char *const distributions[] = {"uniform", "powerlaw", NULL};
  sbl_options options = sbl_check_options(L, 1, "sbl.sparse.random", names);
  sbl_sparse_recipe recipe = {.stype = stype_option(options),
                              .dtype = sbl_real_dtype_option(options, SBL_F64),
                              .powerlaw =
                                  sbl_choice_option(options, "distribution", 0, distributions),
                              .seed = sbl_seed_option(options)};
  recipe.shape = sbl_check_shape(L, sbl_push_required(options, "sbl.sparse.random", "shape"));
  recipe.density = sbl_check_number(L, sbl_push_required(options, "sbl.sparse.random", "density"),
                                    "density", 0, 1);
  sbl_device device = sbl_device_option(options);
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage made;
  return sbl_end_array_on(L, pool, sbl_sparse_random(pool, recipe, &made), &made, device);
}

const luaL_Reg sbl_array_makers[] = {{"array", from_table},
                                     {"zeros", zeros},
                                     {"ones", ones},
                                     {"full", full},
                                     {"arange", arange},
                                     {"eye", eye},
                                     {"random", random_array},
                                     {"sparse_coo", from_triples},
                                     {"random_sparse", random_sparse},
                                     {0}};
