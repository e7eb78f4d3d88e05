// Sparse tensors.
#include "bindings/tensor.h"

#include "array/fold.h"
#include "tensor/files.h"

#include <string.h>

static sbl_tensor blank_tensor(sbl_options options) {
  sbl_dtype dtype = sbl_real_dtype_option(options, SBL_F64);
  return (sbl_tensor){.dtype = dtype, .device = sbl_device_option(options)};
}

static sbl_tensor *push_tensor(lua_State *L, sbl_tensor start) {
  sbl_tensor *tensor = sbl_new_object(L, &sbl_tensor_type);
  *tensor = start;
  return tensor;
}

// For a tensor that was not read from a file, and whose lists counted from 0 while it was built.
static int finish_unread(lua_State *L, sbl_tensor *tensor, sbl_status status) {
  for (int mode = 0; mode < SBL_MAX_ORDER; mode++)
    tensor->bases[mode] = 1;
  sbl_finish_object(L, status);
  return 1;
}

// The length of the list on top of the stack, which has an item for each mode.
static int check_order(lua_State *L, const char *what) {
  lua_Unsigned order = lua_istable(L, -1) ? sbl_check_list(L, -1, what) : 0;
  if (order < SBL_MIN_ORDER || order > SBL_MAX_ORDER)
    sbl_argument_error(L, "%s must be a list with an item for each of 2 to 8 modes", what);
  return (int)order;
}

static void read_dims(lua_State *L, sbl_tensor *tensor) {
  tensor->blco.order = check_order(L, "dims");
  for (int mode = 0; mode < tensor->blco.order; mode++) {
    lua_rawgeti(L, -1, mode + 1);
    tensor->dims[mode] = (uint64_t)sbl_check_integer(L, -1, "each of dims", 1, INT32_MAX);
    lua_pop(L, 1);
  }
}

static void read_bases(sbl_options given, sbl_tensor_text_options *options) {
  lua_State *L = given.L;
  if (!sbl_push_option(given, "base")) return;
  bool is_list = lua_istable(L, -1);
  options->base_count = is_list ? check_order(L, "base") : 1;
  for (int mode = 0; mode < options->base_count; mode++) {
    if (is_list) lua_rawgeti(L, -1, mode + 1);
    options->bases[mode] = (int)sbl_check_integer(L, -1, "base", 0, 1);
    lua_pop(L, 1);
  }
}

static sbl_tensor_format format_option(sbl_options options) {
  static const char *const formats[] = {"auto", "tns", "bin", NULL};
  return sbl_choice_option(options, "format", SBL_TENSOR_BY_NAME, formats);
}

static int load(lua_State *L) {
  static const char *const names[] = {"dtype", "device", "format", "base", "header", NULL};
  const char *path = sbl_check_string(L, 1, "the tensor's path");
  sbl_options given = sbl_check_options(L, 2, "sbl.tensor.load", names);
  sbl_tensor_text_options options = {.header = sbl_header_option(given)};
  read_bases(given, &options);
  sbl_tensor_format format = format_option(given);
  sbl_tensor start = blank_tensor(given);
  sbl_reclaim_before_reading(L, path);
  sbl_finish_object(L, sbl_tensor_read(push_tensor(L, start), path, format, &options));
  return 1;
}

static int random_tensor(lua_State *L) {
  static const char *const names[] = {"dims", "nnz", "skew", "seed", "dtype", "device", NULL};
  sbl_options options = sbl_check_options(L, 1, "sbl.tensor.random", names);
  sbl_tensor start = blank_tensor(options);
  sbl_push_required(options, "sbl.tensor.random", "dims");
  read_dims(L, &start);
  int64_t count = sbl_check_integer(L, sbl_push_required(options, "sbl.tensor.random", "nnz"),
                                    "nnz", 0, INT64_MAX);
  double skew = sbl_number_option(options, "skew", 1, 0, 16);
  uint64_t seed = sbl_seed_option(options);
  sbl_tensor *tensor = push_tensor(L, start);
  return finish_unread(L, tensor, sbl_tensor_generate(tensor, (uint64_t)count, skew, seed));
}

static int from_lists(lua_State *L) {
  static const char *const names[] = {"indices", "values", "dims", "dtype", "device", NULL};
  sbl_options options = sbl_check_options(L, 1, "sbl.tensor.coo", names);
  sbl_tensor start = blank_tensor(options);
  if (sbl_push_option(options, "dims")) read_dims(L, &start);
  int values_at = sbl_push_required(options, "sbl.tensor.coo", "values");
  int lists_at = sbl_push_required(options, "sbl.tensor.coo", "indices");
  int order = check_order(L, "indices");
  if (start.blco.order && start.blco.order != order)
    sbl_argument_error(L, "dims has %d modes, but indices has %d", start.blco.order, order);
  start.blco.order = order;
  sbl_pool *pool = sbl_push_scratch(L);
  sbl_tensor *tensor = push_tensor(L, start);
  sbl_storage indices[SBL_MAX_ORDER];
  for (int mode = 0; mode < order; mode++) {
    lua_rawgeti(L, lists_at, mode + 1);
    indices[mode] = sbl_check_positions(L, -1, "each of indices", pool);
    lua_pop(L, 1);
  }
  sbl_storage values = sbl_check_numbers(L, values_at, "values", pool);
  return finish_unread(L, tensor, sbl_tensor_from_lists(tensor, pool, indices, values));
}

static int to(lua_State *L) {
  sbl_check_tensor(L);
  sbl_tensor *copy = push_tensor(L, (sbl_tensor){.device = sbl_check_device(L, 2)});
  sbl_finish_object(L, sbl_tensor_copy(copy, sbl_check_tensor(L)));
  return 1;
}

static int norm(lua_State *L) {
  sbl_storage values = sbl_tensor_values(sbl_check_tensor(L));
  double value = 0;
  sbl_check(L, sbl_array_norm(&values, 2, &value));
  lua_pushnumber(L, value);
  return 1;
}

static int indices(lua_State *L) {
  int mode = (int)sbl_check_integer(L, 2, "the mode", 1, sbl_check_tensor(L)->blco.order) - 1;
  sbl_pool *pool = sbl_begin_array(L);
  const sbl_tensor *tensor = sbl_check_tensor(L);
  sbl_storage made;
  sbl_check(L, sbl_dense_new(pool, sbl_vector_shape(tensor->blco.count), SBL_I64, SBL_CPU, &made));
  sbl_tensor_indices(tensor, mode, 0, made.entries, 1, made.values);
  return sbl_end_array_on(L, pool, SBL_OK, &made, tensor->device);
}

static int values(lua_State *L) {
  sbl_check_tensor(L);
  sbl_pool *pool = sbl_begin_array(L);
  sbl_storage stored = sbl_tensor_values(sbl_check_tensor(L));
  return sbl_end_array_on(L, pool, SBL_OK, &stored, sbl_check_tensor(L)->device);
}

static int save(lua_State *L) {
  static const char *const names[] = {"format", NULL};
  sbl_check_tensor(L);
  const char *path = sbl_check_string(L, 2, "the file's path");
  sbl_options options = sbl_check_options(L, 3, "save", names);
  if (!sbl_has_extension(path, ".tns") && !sbl_has_extension(path, ".bin") &&
      !sbl_push_option(options, "format"))
    sbl_argument_error(L, "a tensor is saved as .tns or .bin, which %s is not", path);
  bool is_binary = sbl_is_binary_tensor(format_option(options), path);
  sbl_check(L, sbl_tensor_write(sbl_check_tensor(L), path, is_binary));
  lua_pushvalue(L, 2);
  return 1;
}

// One number if every mode has the same.
static void push_base(lua_State *L, const sbl_tensor *tensor) {
  int order = tensor->blco.order;
  if (memcmp(tensor->bases, tensor->bases + 1, (size_t)(order - 1) * sizeof *tensor->bases) == 0)
    lua_pushinteger(L, tensor->bases[0]);
  else
    sbl_push_list(L, tensor->bases, SBL_I32, 0, (uint64_t)order);
}

static bool push_field(lua_State *L, void *payload) {
  const sbl_tensor tensor = *(const sbl_tensor *)payload;
  if (sbl_is_key(L, 2, "order"))
    lua_pushinteger(L, tensor.blco.order);
  else if (sbl_is_key(L, 2, "dims"))
    sbl_push_list(L, tensor.dims, SBL_I64, 0, (uint64_t)tensor.blco.order);
  else if (sbl_is_key(L, 2, "nnz"))
    lua_pushinteger(L, (lua_Integer)tensor.blco.count);
  else if (sbl_is_key(L, 2, "blocks"))
    lua_pushinteger(L, (lua_Integer)tensor.blco.block_count);
  else if (sbl_is_key(L, 2, "key_bits"))
    lua_pushinteger(L, tensor.key_bits);
  else if (sbl_is_key(L, 2, "base"))
    push_base(L, &tensor);
  else if (sbl_is_key(L, 2, "dtype"))
    lua_pushstring(L, sbl_dtype_names[tensor.dtype]);
  else if (sbl_is_key(L, 2, "device"))
    lua_pushstring(L, sbl_device_names[tensor.device]);
  else
    return false;
  return true;
}

static void free_tensor(void *payload) {
  sbl_tensor_free(payload);
}

static size_t tensor_bytes(const void *payload) {
  const sbl_tensor *tensor = payload;
  return sbl_pool_bytes(&tensor->pool) + sbl_forms_bytes(&tensor->forms);
}

static const luaL_Reg methods[] = {{"to", to},           {"norm", norm},
                                   {"indices", indices}, {"values", values},
                                   {"save", save},       {"mttkrp", sbl_lua_mttkrp},
                                   {"cpd", sbl_lua_cpd}, {0}};

const sbl_type sbl_tensor_type = {.name = "tensor",
                                  .size = sizeof(sbl_tensor),
                                  .free = free_tensor,
                                  .bytes = tensor_bytes,
                                  .push_field = push_field,
                                  .methods = methods};

void sbl_open_tensors(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"load_tensor", load}, {"random_tensor", random_tensor}, {"tensor_coo", from_lists}, {0}};
  sbl_set_functions(L, functions);
  sbl_define_type(L, &sbl_tensor_type);
  lua_setfield(L, -2, "tensor_methods");
}
