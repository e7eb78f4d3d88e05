// Comparing and describing arrays of any storage type.
#include "bindings/array.h"
#include "sparse/inspect.h"
#include "sparse/sparse.h"

#include <float.h>

static int allclose(lua_State *L) {
  static const char *const names[] = {"rtol", "atol", NULL};
  sbl_options options = sbl_check_options(L, 3, "sbl.allclose", names);
  double relative = sbl_number_option(options, "rtol", 1e-6, 0, DBL_MAX);
  double absolute = sbl_number_option(options, "atol", 0, 0, DBL_MAX);
  if (!sbl_test_object(L, 1, &sbl_array_type))
    sbl_argument_error(L, "sbl.allclose takes two arrays, got %s", sbl_show_value(L, 1));
  lua_settop(L, 2);
  sbl_pool *pool = sbl_call_pool();
  bool close = false;
  sbl_check(L, sbl_allclose(pool, sbl_check_array(L, 1), sbl_check_array(L, 2), relative, absolute,
                            &close));
  lua_pushboolean(L, close);
  return 1;
}

static int describe(lua_State *L) {
  sbl_check_array(L, 1);
  sbl_pool *pool = sbl_call_pool();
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

const luaL_Reg sbl_inspection_methods[] = {{"describe", describe}, {0}};

const luaL_Reg sbl_inspection_functions[] = {
    {"allclose", allclose}, {"count_bins", count_bins}, {"count_cells", count_cells}, {0}};
