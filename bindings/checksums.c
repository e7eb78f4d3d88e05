// Checksums of text, of files, of tables and of what sbl's objects hold.
#include "bindings/tensor.h"
#include "core/cancel.h"
#include "core/integers.h"
#include "graph/matrix.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

// Inlined, xxHash needs no library at run time. The analyser sees only its declarations.
#ifdef __clang_analyzer__
#define XXH_STATIC_LINKING_ONLY
#else
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

enum { CHUNK_BYTES = 1 << 20 };

static char chunk[CHUNK_BYTES];

static int push_checksum(lua_State *L, uint64_t hash) {
  char text[17];
  snprintf(text, sizeof text, "%016lx", hash);
  lua_pushstring(L, text);
  return 1;
}

static int text_checksum(lua_State *L) {
  size_t length = 0;
  const char *text = luaL_checklstring(L, 1, &length);
  return push_checksum(L, XXH64(text, length, 0));
}

static int file_checksum(lua_State *L) {
  const char *path = sbl_check_string(L, 1, "a file's path");
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) sbl_raise_io(L, "read", path, errno);
  XXH64_state_t state;
  XXH64_reset(&state, 0);
  ssize_t length = 0;
  while (!sbl_cancelled() && (length = read(file, chunk, 1 << 16)) > 0)
    XXH64_update(&state, chunk, (size_t)length);
  int error = errno;
  close(file);
  sbl_check(L, sbl_cancel_status());
  if (length < 0) sbl_raise_io(L, "read", path, error);
  return push_checksum(L, XXH64_digest(&state));
}

static void add_bytes(lua_State *L, uint64_t *hash, const void *bytes, size_t length,
                      sbl_device device) {
  for (size_t at = 0; bytes && at < length; at += CHUNK_BYTES) {
    size_t part = sbl_min(CHUNK_BYTES, length - at);
    const char *from = (const char *)bytes + at;
    if (device != SBL_CPU) sbl_check(L, sbl_copy(chunk, SBL_CPU, from, device, part));
    *hash = XXH64(device == SBL_CPU ? from : chunk, part, *hash);
    sbl_check(L, sbl_cancel_status());
  }
}

// Gives two: of all that an array, a graph or a tensor holds, and of all but its floats.
static int object_checksums(lua_State *L) {
  const sbl_graph *graph = sbl_test_object(L, 1, &sbl_graph_type);
  const sbl_tensor *tensor = sbl_test_object(L, 1, &sbl_tensor_type);
  sbl_storage a = graph    ? sbl_graph_in_edges(graph)
                  : tensor ? sbl_tensor_values(tensor)
                           : sbl_check_array(L, 1);
  const uint64_t facts[] = {a.stype,  a.dtype,   a.dimensions,
                            a.rows,   a.columns, graph ? (uint64_t)graph->first_id : 0,
                            !a.values};
  uint64_t hash = XXH64(facts, sizeof facts, 0);
  add_bytes(L, &hash, a.offsets, sbl_offsets_bytes(&a), a.device);
  add_bytes(L, &hash, a.indices, sbl_index_count(&a) * sizeof *a.indices, a.device);
  if (graph) add_bytes(L, &hash, graph->ids, graph->vertices * sizeof *graph->ids, SBL_CPU);
  if (tensor) {
    const sbl_blco *x = &tensor->blco;
    add_bytes(L, &hash, tensor->dims, x->order * sizeof *tensor->dims, SBL_CPU);
    add_bytes(L, &hash, x->keys, x->count * sizeof *x->keys, SBL_CPU);
    add_bytes(L, &hash, x->blocks, x->block_count * sizeof *x->blocks, SBL_CPU);
  }
  uint64_t without_values = hash;
  add_bytes(L, &hash, a.values, sbl_values_bytes(&a), a.device);
  push_checksum(L, hash);
  return 1 + push_checksum(L, sbl_is_integer(a.dtype) ? hash : without_values);
}

// False unless the value is a number, a boolean, or a string that does not hold `marked`.
static bool add_scalar(lua_State *L, int index, const char *marked, uint64_t *hash) {
  union {
    lua_Integer integer;
    lua_Number real;
  } value = {lua_toboolean(L, index)};
  size_t length = sizeof value;
  int type = lua_type(L, index);
  bool is_integer = lua_isinteger(L, index);
  const void *bytes = type == LUA_TSTRING ? lua_tolstring(L, index, &length) : (void *)&value;
  if (is_integer)
    value.integer = lua_tointeger(L, index);
  else if (type == LUA_TNUMBER)
    value.real = isnan(lua_tonumber(L, index)) ? NAN : lua_tonumber(L, index);
  else if (type == LUA_TSTRING ? marked && strstr(bytes, marked) : type != LUA_TBOOLEAN)
    return false;
  *hash = XXH64(bytes, length, *hash + 2 * (uint64_t)type + is_integer);
  return true;
}

// A checksum of a table's plain entries, whatever their order, and a list of the other keys.
static int scalars_checksum(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  const char *marked = luaL_optstring(L, 2, NULL);
  lua_settop(L, 2);
  lua_newtable(L);
  uint64_t total = 0;
  for (lua_pushnil(L); lua_next(L, 1); lua_pop(L, 1)) {
    uint64_t hash = 0;
    if (add_scalar(L, -2, marked, &hash) && add_scalar(L, -1, marked, &hash)) {
      total += hash;
    } else {
      lua_pushvalue(L, -2);
      lua_rawseti(L, 3, (lua_Integer)lua_rawlen(L, 3) + 1);
    }
  }
  push_checksum(L, total);
  lua_insert(L, 3);
  return 2;
}

void sbl_open_checksums(lua_State *L) {
  static const luaL_Reg functions[] = {{"text_checksum", text_checksum},
                                       {"file_checksum", file_checksum},
                                       {"object_checksums", object_checksums},
                                       {"scalars_checksum", scalars_checksum},
                                       {0}};
  luaL_setfuncs(L, functions, 0);
}
