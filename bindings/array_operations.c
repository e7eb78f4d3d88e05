// Converting and rearranging arrays of any storage type.
#include "bindings/array.h"
#include "sparse/sparse.h"

// Ends a result that has the same values as the first argument.
static int end_copy(lua_State *L, sbl_pool *pool, sbl_status status, const sbl_storage *made) {
  sbl_array *copy = sbl_check_object(L, -1, &sbl_array_type);
  const sbl_array *original = sbl_check_object(L, 1, &sbl_array_type);
  copy->counts_from_zero = original->counts_from_zero;
  copy->is_mask = original->is_mask;
  return sbl_end_array(L, pool, status, made);
}

static int to(lua_State *L) {
  sbl_device device = sbl_check_device(L, 2);
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage made;
  return end_copy(L, pool, sbl_storage_on(pool, sbl_check_array(L, 1), device, &made), &made);
}

static int copy(lua_State *L) {
  sbl_check_array(L, 1);
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage same = sbl_check_array(L, 1);
  return end_copy(L, pool, SBL_OK, &same);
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
  return end_copy(L, pool, sbl_transpose(pool, sbl_check_array(L, 1), &made), &made);
}

static int prune(lua_State *L) {
  sbl_check_array(L, 1);
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage made;
  return sbl_end_array(L, pool, sbl_prune(pool, sbl_check_array(L, 1), &made), &made);
}

static int nonzero(lua_State *L) {
  if (sbl_check_array(L, 1).dimensions != 1)
    sbl_argument_error(L, "nonzero is for vectors; a matrix has a:coo()");
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage made;
  return sbl_end_array(L, pool, sbl_nonzero_positions(pool, sbl_check_array(L, 1), &made), &made);
}

static int slice(lua_State *L) {
  lua_settop(L, 4);
  if (lua_istable(L, 3) && lua_isnil(L, 4)) lua_insert(L, 3); // the options, with no `last`
  int axis = sbl_optional_axis(L, 4, "slice");
  sbl_storage a = sbl_check_array(L, 1);
  int64_t extent = (int64_t)(axis == 2 ? a.columns : a.rows);
  bool is_past_end = lua_tointeger(L, 2) > 0 && lua_tointeger(L, 2) - 1 == extent; // gives nothing
  int64_t first = sbl_check_integer(L, 2, axis == 2 ? "the first column" : "the first row", 1,
                                    extent + is_past_end);
  int64_t last = lua_isnil(L, 3)
                     ? extent
                     : sbl_check_integer(L, 3, axis == 2 ? "the last column" : "the last row",
                                         first - 1, extent);
  sbl_pool *pool = sbl_begin_array(L);
  return end_copy(
      L, pool, sbl_slice(pool, sbl_check_array(L, 1), axis == 2 ? 2 : 1, first - 1, last, &a), &a);
}

static int take(lua_State *L) {
  lua_settop(L, 3);
  int axis = sbl_optional_axis(L, 3, "take");
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage positions = sbl_check_positions(L, 2, "positions", pool);
  sbl_storage made;
  return end_copy(
      L, pool, sbl_take(pool, sbl_check_array(L, 1), axis == 2 ? 2 : 1, positions, &made), &made);
}

static sbl_storage check_matrix(lua_State *L, const char *call) {
  sbl_storage a = sbl_check_array(L, 1);
  if (a.dimensions == 1)
    sbl_argument_error(L, "%s is for 2-D arrays, not %s", call, sbl_storage_label(&a).text);
  return a;
}

static int permute(lua_State *L) {
  lua_settop(L, 3);
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage a = lua_isnil(L, 3) ? sbl_check_array(L, 1) : check_matrix(L, "permuting columns");
  if (lua_isnil(L, 2) && lua_isnil(L, 3)) sbl_argument_error(L, "permute needs rows, cols or both");
  for (int axis = 1; axis <= 2; axis++)
    if (!lua_isnil(L, 1 + axis))
      sbl_check(L, sbl_permute(pool, a, axis,
                               sbl_check_positions(L, 1 + axis, axis == 1 ? "rows" : "cols", pool),
                               &a));
  return end_copy(L, pool, SBL_OK, &a);
}

static int diagonal(lua_State *L) {
  sbl_check_array(L, 1);
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage made;
  return end_copy(L, pool, sbl_diagonal(pool, check_matrix(L, "diagonal"), &made), &made);
}

// The table that sbl.sparse.coo takes. Making each array may close this one, so it works on a copy.
static int coo(lua_State *L) {
  static const char *const names[] = {"rows", "cols", "values"};
  sbl_check_array(L, 1);
  sbl_pool *pool = sbl_call_pool();
  sbl_storage a = check_matrix(L, "coo");
  sbl_storage triples[3];
  const void *own_values = a.values;
  sbl_check(L, sbl_tostype(pool, a, SBL_CSR, &a));
  sbl_check(L, sbl_triples(pool, a, triples));
  if (a.values == own_values)
    sbl_check(
        L, sbl_clone(pool, a.device, a.values, a.device, sbl_values_bytes(&a), &triples[2].values));
  lua_newtable(L);
  for (int k = 0; k < 3; k++) {
    sbl_push_array(L, pool, &triples[k]);
    lua_setfield(L, -2, names[k]);
  }
  sbl_push_list(L, (const sbl_i64[]){(sbl_i64)a.rows, (sbl_i64)a.columns}, SBL_I64, 0, 2);
  lua_setfield(L, -2, "shape");
  sbl_set_string(L, "dtype", sbl_dtype_names[a.dtype]);
  return 1;
}

static int with_values(lua_State *L) {
  lua_settop(L, 2);
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage a = sbl_check_array(L, 1);
  if (a.stype == SBL_DENSE)
    sbl_argument_error(L, "with_values is for sparse arrays, not %s", sbl_storage_label(&a).text);
  sbl_storage old = sbl_values_view(&a);
  sbl_storage given = sbl_check_dense(L, 2, "with_values");
  sbl_check(L, sbl_check_alike(&old, &given, SBL_SAME_SHAPE | SBL_SAME_TYPE | SBL_SAME_DEVICE));
  a.values = given.values;
  return sbl_end_array(L, pool, SBL_OK, &a);
}

static int concat(lua_State *L) {
  static const char *const names[] = {"axis", NULL};
  uint64_t count = lua_istable(L, 1) ? sbl_check_list(L, 1, "the arrays") : 0;
  if (count == 0)
    sbl_argument_error(L, "sbl.concat takes a list of one array or more, got %s",
                       lua_istable(L, 1) ? "an empty one" : sbl_show_value(L, 1));
  lua_settop(L, 2);
  if (!sbl_push_option(sbl_check_options(L, 2, "sbl.concat", names), "axis")) lua_pushinteger(L, 1);
  sbl_pool *pool = sbl_begin_array(L);
  sbl_array *result = sbl_check_object(L, -1, &sbl_array_type);
  sbl_storage *parts = NULL;
  sbl_check(L, SBL_NEW(pool, parts, count));
  for (uint64_t k = 0; k < count; k++) {
    lua_rawgeti(L, 1, (lua_Integer)k + 1);
    const sbl_array *part = sbl_check_object(L, -1, &sbl_array_type);
    parts[k] = part->storage;
    result->counts_from_zero |= part->counts_from_zero;
    result->is_mask |= part->is_mask;
    lua_pop(L, 1);
  }
  sbl_storage made;
  return sbl_end_array(L, pool, sbl_concat(pool, parts, count, sbl_check_axis(L, 3, parts), &made),
                       &made);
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
  return end_copy(L, pool, SBL_OK, &a);
}

// For tests: arrays with more entries than this get 64-bit offsets.
static int widen_offsets(lua_State *L) {
  sbl_most_narrow_entries = (uint64_t)luaL_optinteger(L, 1, INT32_MAX);
  return 0;
}

const luaL_Reg sbl_array_operations[] = {{"to", to},
                                         {"astype", astype},
                                         {"tostype", tostype},
                                         {"transpose", transpose},
                                         {"prune", prune},
                                         {"slice", slice},
                                         {"retain", retain},
                                         {"reshape", reshape},
                                         {"nonzero", nonzero},
                                         {"copy", copy},
                                         {"take", take},
                                         {"permute", permute},
                                         {"diagonal", diagonal},
                                         {"coo", coo},
                                         {"with_values", with_values},
                                         {0}};

const luaL_Reg sbl_array_functions[] = {{"concat", concat}, {"widen_offsets", widen_offsets}, {0}};
