// Loading and saving arrays.
#include "array/fold.h"
#include "array/npy_file.h"
#include "bindings/array.h"
#include "formats/stream.h"
#include "graph/load.h"
#include "graph/matrix.h"
#include "sparse/assemble.h"
#include "sparse/files.h"
#include "sparse/npz.h"
#include "sparse/sparse.h"

// An undirected graph's in-edges are its matrix as they stand.
static sbl_status generate_matrix(sbl_pool *pool, const char *name, sbl_dtype dtype, uint64_t seed,
                                  sbl_storage *made) {
  sbl_graph graph = {0};
  sbl_status status =
      sbl_graph_generate(&graph, name, &(sbl_graph_options){.weighted = true, .seed = seed});
  if (status == SBL_OK && !graph.undirected) {
    status = sbl_graph_matrix(pool, &graph, false, dtype, made);
    sbl_graph_free(&graph);
    return status;
  }
  *made = sbl_graph_in_edges(&graph);
  sbl_move_storage(pool, &graph.pool, made);
  sbl_graph_free(&graph);
  return status == SBL_OK ? sbl_finish_csr(pool, dtype, made) : status;
}

sbl_reading_options sbl_reading_option_values(sbl_options given) {
  lua_State *L = given.L;
  sbl_reading_options options = {
      .format = sbl_choice_option(given, "format", SBL_ANY_FORMAT, sbl_format_names),
      .header = sbl_header_option(given),
      .has_names = sbl_boolean_option(given, "names", false),
      .is_partial = sbl_boolean_option(given, "partial", false)};
  if (!sbl_push_option(given, "weight")) return options;
  if (lua_type(L, -1) == LUA_TNUMBER)
    options.weight_column = (int)sbl_check_integer(L, -1, "weight", 1, SBL_MAX_FIELDS);
  else
    options.weight_name = sbl_check_string(L, -1, "weight"); // the stack keeps it
  return options;
}

static int load_sparse(lua_State *L) {
  static const char *const names[] = {
      "dtype", "device", "format", "columns", "base", "seed", SBL_EDGE_LIST_OPTIONS, NULL};
  const char *path = sbl_check_string(L, 1, "the matrix's path");
  sbl_options given = sbl_check_options(L, 2, "sbl.sparse.load", names);
  sbl_reading_options options = sbl_reading_option_values(given);
  sbl_dtype dtype = sbl_real_dtype_option(given, SBL_F64);
  options.libsvm.base = (int)sbl_integer_option(given, "base", -1, 0, 1);
  options.libsvm.columns = (uint64_t)sbl_integer_option(given, "columns", 0, 1, INT32_MAX);
  if (sbl_graph_is_generated(path))
    sbl_refuse_options(given, "a generator",
                       (const char *[]){"format", "columns", "base", SBL_EDGE_LIST_OPTIONS, NULL});
  else
    sbl_refuse_options(given, "a file", (const char *[]){"seed", NULL});
  uint64_t seed = sbl_seed_option(given);
  sbl_device device = sbl_device_option(given);
  sbl_reclaim_before_reading(L, path);
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage made;
  sbl_storage labels = {0};
  sbl_status status = sbl_graph_is_generated(path)
                          ? generate_matrix(pool, path, dtype, seed, &made)
                          : sbl_read_matrix(pool, path, options, dtype, &made, &labels);
  sbl_end_array_on(L, pool, status, &made, device);
  if (!labels.values) return 1;
  sbl_new_object(L, &sbl_array_type);
  return 1 + sbl_end_array_on(L, pool, SBL_OK, &labels, device);
}

static int load_dense(lua_State *L) {
  const char *path = sbl_check_string(L, 1, "the array's path");
  sbl_options options = sbl_check_options(L, 2, "sbl.load", sbl_making_options);
  int dtype = sbl_choice_option(options, "dtype", -1, sbl_dtype_names);
  sbl_device device = sbl_device_option(options);
  sbl_reclaim_before_reading(L, path);
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage made;
  sbl_check(L, sbl_read_array(pool, path, &made));
  if (made.stype == SBL_CSR) {
    double largest = 0;
    sbl_check(L, sbl_array_norm(&made, INFINITY, &largest));
    if (dtype == SBL_I64 && largest >= 0x1p53)
      sbl_raise(
          L,
          sbl_fail(
              SBL_INPUT,
              "%s: an integer of 2^53 or more cannot be read exactly from Matrix Market; use .npy",
              path));
    sbl_check(L, sbl_tostype(pool, made, SBL_DENSE, &made));
  }
  sbl_status status = dtype < 0 ? SBL_OK : sbl_storage_astype(pool, made, dtype, &made);
  return sbl_end_array_on(L, pool, status, &made, device);
}

static int save(lua_State *L) {
  sbl_check_array(L, 1);
  const char *path = sbl_check_string(L, 2, "the file's path");
  bool is_npy = sbl_has_extension(path, ".npy");
  bool is_npz = sbl_has_extension(path, ".npz");
  if (!is_npy && !is_npz && !sbl_has_extension(path, ".mtx"))
    sbl_argument_error(L, "an array is saved as .npy, .npz or .mtx, which %s is not", path);
  sbl_pool *pool = sbl_call_pool();
  sbl_check(L, (is_npy   ? sbl_write_npy
                : is_npz ? sbl_write_npz
                         : sbl_write_matrix_market)(pool, sbl_check_array(L, 1), path));
  lua_pushvalue(L, 2);
  return 1;
}

const luaL_Reg sbl_array_loaders[] = {
    {"load_dense", load_dense}, {"load_sparse", load_sparse}, {0}};
const luaL_Reg sbl_array_savers[] = {{"save", save}, {0}};
