// Reading a packed file from Lua, for the formats that are parsed there.
#include "bindings/fields.h"
#include "bindings/native.h"
#include "bindings/object.h"

static int close_stream(lua_State *L) {
  sbl_stream_close(lua_touserdata(L, 1));
  return 0;
}

static sbl_stream *push_stream(lua_State *L, const char *path) {
  sbl_stream *stream = lua_newuserdatauv(L, sizeof *stream, 0);
  *stream = (sbl_stream){0};
  sbl_set_closer(L, "sbl.stream", close_stream);
  lua_toclose(L, -1);
  sbl_check(L, sbl_stream_open(stream, path));
  return stream;
}

// Unpacks a file to its end, and gives its first bytes and whether it was packed.
static int read_through(lua_State *L) {
  sbl_stream *stream = push_stream(L, sbl_check_string(L, 1, "a file's path"));
  char part[1 << 16];
  lua_pushlstring(L, stream->top->head, stream->top->head_length);
  while (!stream->ended && !stream->size)
    sbl_check(L, sbl_stream_read(stream, part, sizeof part, &(size_t){0}));
  lua_pushboolean(L, stream->top->below != NULL);
  return 2;
}

// A whole file, unpacked, and the name of what it holds. Lua's strings are outside the ledger, so a
// limit is applied here.
static int read_unpacked(lua_State *L) {
  enum { PART = 1 << 16, COST_AS_TABLES = 8 };
  const char *path = sbl_check_string(L, 1, "a file's path");
  sbl_stream *stream = push_stream(L, path);
  luaL_Buffer text;
  luaL_buffinit(L, &text);
  while (!stream->ended) {
    size_t length = 0;
    if (luaL_bufflen(&text) > sbl_device_backend(SBL_CPU)->capacity / COST_AS_TABLES)
      sbl_raise(
          L, sbl_fail(SBL_OOM, "%s: the text is past the limit of an eighth of the memory", path));
    sbl_check(L, sbl_stream_read(stream, luaL_prepbuffsize(&text, PART), PART, &length));
    luaL_addsize(&text, length);
  }
  luaL_pushresult(&text);
  lua_pushstring(L, stream->name);
  return 2;
}

static int not_plain_text(lua_State *L) {
  size_t length = 0;
  const char *text = luaL_checklstring(L, 1, &length);
  lua_pushstring(L, sbl_not_plain_text((sbl_text){text, text + length}));
  return 1;
}

void sbl_open_unpacking(lua_State *L) {
  static const luaL_Reg functions[] = {{"not_plain_text", not_plain_text},
                                       {"read_unpacked", read_unpacked},
                                       {"read_through", read_through},
                                       {0}};
  luaL_setfuncs(L, functions, 0);
}
