// JSON (RFC 8259) to Lua values, by recursive descent. Integers stay exact and apart from floats.
// It also takes what people and journals write: comments, a last comma, and 1e999 for infinity.
#include "bindings/native.h"
#include "bindings/rows.h"
#include "formats/fields.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TEXT = 1, NULL_VALUE, IS_STRICT, MOST_DEPTH = 2000, MOST_PENDING = 64 };

typedef struct {
  lua_State *L;
  const char *at, *end; // Lua puts a NUL at the end, which stops every scan
  const char *fault;    // as lib/sbl/json.lua knows it; `at` is then its place
  int depth;
  bool is_strict; // whether a repeated key is a fault, which leaves it on top of the stack
} parser;

static bool fail(parser *p, const char *fault, const char *at) {
  p->fault = fault, p->at = at;
  return false;
}

static bool is_space(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

// Passes over white space, comments and byte order marks. False at the end of the text.
static bool find_token(parser *p) {
  for (;;) {
    while (is_space(*p->at))
      p->at++;
    const char *at = p->at;
    if (at[0] == '/' && at[1] == '/') {
      while (p->at < p->end && *p->at != '\n' && *p->at != '\r')
        p->at++;
    } else if (at[0] == '/' && at[1] == '*') {
      const char *close = memmem(at + 2, (size_t)(p->end - at - 2), "*/", 2);
      p->at = close ? close + 2 : p->end;
    } else if (at[0] == '\xEF' && at[1] == '\xBB' && at[2] == '\xBF') {
      p->at += 3;
    } else {
      return at < p->end;
    }
  }
}

// The UTF-16 unit of an escape such as \u00e9, or -1.
static long unit_at(const char *at) {
  if (at[0] != '\\' || at[1] != 'u') return -1;
  char digits[5] = {0};
  for (int i = 0; i < 4; i++) {
    if (!isxdigit((unsigned char)at[2 + i])) return -1;
    digits[i] = at[2 + i];
  }
  return strtol(digits, NULL, 16);
}

// Returns the end of the escape. It gives NULL for an unknown one, and for half of a surrogate
// pair, which UTF-8 cannot hold.
static const char *add_escape(lua_State *L, luaL_Buffer *text, const char *at) {
  static const char letters[] = "bfnrt\"\\/", meanings[] = "\b\f\n\r\t\"\\/";
  long code = unit_at(at);
  if (code < 0) {
    const char *letter = memchr(letters, at[1], sizeof letters - 1);
    if (!letter) return NULL;
    luaL_addchar(text, meanings[letter - letters]);
    return at + 2;
  }
  long low = code >> 10 == 0xD800 >> 10 ? unit_at(at + 6) : -1;
  bool is_pair = low >= 0xDC00 && low <= 0xDFFF;
  if (!is_pair && code >= 0xD800 && code <= 0xDFFF) return NULL;
  lua_pushfstring(L, "%U", is_pair ? 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF) : code);
  luaL_addvalue(text);
  return at + (is_pair ? 12 : 6);
}

static bool push_string(parser *p) {
  const char *begin = p->at + 1, *end = begin;
  bool has_escapes = false;
  for (; end < p->end && *end != '"'; end++)
    if (*end == '\\' && end + 1 < p->end) has_escapes = true, end++;
  if (end == p->end) return fail(p, "unterminated string", p->at);
  p->at = end + 1;
  if (!has_escapes) {
    lua_pushlstring(p->L, begin, (size_t)(end - begin));
    return true;
  }
  luaL_Buffer text;
  luaL_buffinit(p->L, &text);
  for (const char *at = begin; at < end;) {
    if (*at != '\\') {
      luaL_addchar(&text, *at++);
      continue;
    }
    const char *after = add_escape(p->L, &text, at);
    if (!after && unit_at(at) < 0) return fail(p, "a backslash that should be doubled", at);
    if (!after) return fail(p, "half of a surrogate pair in the string", begin - 1);
    at = after;
  }
  luaL_pushresult(&text);
  return true;
}

static bool is_word(const char *begin, const char *end, const char *word) {
  return (size_t)(end - begin) == strlen(word) && memcmp(begin, word, strlen(word)) == 0;
}

static const char *number_end(const char *at) {
  at += *at == '-';
  if (!sbl_is_digit(*at) && *at != '.') return NULL;
  while (sbl_is_digit(*at) || *at == '.')
    at++;
  at += *at == 'e' || *at == 'E';
  at += *at == '+' || *at == '-';
  while (sbl_is_digit(*at))
    at++;
  return at;
}

// A number, true, false or null.
static bool push_literal(parser *p) {
  const char *begin = p->at, *end = number_end(begin);
  if (end) {
    if (!sbl_push_decimal(p->L, begin, end)) return fail(p, "no valid JSON value", begin);
  } else {
    for (end = begin + (*begin == '-'); isalnum((unsigned char)*end);)
      end++;
    if (is_word(begin, end, "null"))
      lua_pushvalue(p->L, NULL_VALUE);
    else if (is_word(begin, end, "true") || is_word(begin, end, "false"))
      lua_pushboolean(p->L, *begin == 't');
    else if (is_word(begin, end, "NaN")) // as Python writes these
      lua_pushnumber(p->L, NAN);
    else if (is_word(begin + (*begin == '-'), end, "Infinity"))
      lua_pushnumber(p->L, *begin == '-' ? -INFINITY : INFINITY);
    else
      return fail(p, "no valid JSON value", begin);
  }
  p->at = end;
  bool is_whole = *end == ',' || end == p->end || is_space(*end) || strchr(":]}\"/", *end);
  return is_whole || fail(p, p->depth ? "no valid JSON value" : "more", end);
}

static bool is_text(lua_State *L, int index, const char *word) {
  size_t length = 0;
  const char *text = lua_type(L, index) == LUA_TSTRING ? lua_tolstring(L, index, &length) : NULL;
  return text && is_word(text, text + length, word);
}

// Keys and values wait on the stack, above a place for their table, so that a small table can be
// made at its full size.
static bool store_pending(parser *p, int table, const char *start) {
  lua_State *L = p->L;
  bool is_object = *start == '{';
  int top = lua_gettop(L), count = (top - table) / 2;
  if (lua_isnil(L, table)) {
    lua_createtable(L, is_object ? 0 : count, is_object ? count : 0);
    lua_replace(L, table);
  }
  for (int key = table + 1; key < top; key += 2) {
    lua_pushvalue(L, key);
    if (is_object && p->is_strict) {
      bool is_repeated = lua_rawget(L, table) != LUA_TNIL;
      lua_copy(L, key, -1);
      if (is_repeated) return fail(p, "repeated", start);
    }
    lua_pushvalue(L, key + 1);
    lua_rawset(L, table);
  }
  lua_settop(L, table);
  return true;
}

static bool push_value(parser *p);

static bool push_table(parser *p, bool is_object) {
  lua_State *L = p->L;
  const char *start = p->at++, *unclosed = is_object ? "unterminated object" : "unterminated array";
  char close = is_object ? '}' : ']';
  if (++p->depth > MOST_DEPTH || !lua_checkstack(L, 2 * MOST_PENDING + LUA_MINSTACK))
    return fail(p, "deep", start);
  lua_pushnil(L);
  int table = lua_gettop(L);
  lua_Integer count = 0;
  for (;;) {
    if (!find_token(p)) return fail(p, unclosed, start);
    if (*p->at == close) break;
    if (is_object) {
      if (*p->at != '"') return fail(p, "misplaced", p->at);
      if (!push_string(p)) return false;
      if (!find_token(p)) return fail(p, unclosed, start);
      if (*p->at != ':') return fail(p, "misplaced", p->at);
      p->at++;
      if (!find_token(p)) return fail(p, unclosed, start);
    } else {
      lua_pushinteger(L, count + 1);
    }
    if (!push_value(p)) return false;
    if (++count % MOST_PENDING == 0 && !store_pending(p, table, start)) return false;
    if (!find_token(p)) return fail(p, unclosed, start);
    if (*p->at == close) break;
    if (*p->at != ',')
      return fail(p, *p->at == ']' || *p->at == '}' ? "no valid JSON value" : "misplaced", p->at);
    p->at++;
  }
  p->at++, p->depth--;
  if (is_object && count == 1 && is_text(L, -2, "float") && is_text(L, -1, "nan")) {
    lua_settop(L, table - 1);
    lua_pushnumber(L, -NAN); // as Lua's 0/0 is
    return true;
  }
  return store_pending(p, table, start);
}

static bool push_value(parser *p) {
  switch (*p->at) {
    case '{':
    case '[': return push_table(p, *p->at == '{');
    case '"': return push_string(p);
    case ',':
    case ':':
    case ']':
    case '}': return fail(p, "misplaced", p->at);
    default: return push_literal(p);
  }
}

static bool push_document(parser *p) {
  if (!find_token(p)) return fail(p, "empty", p->at);
  if (!push_value(p)) return false;
  while (is_space(*p->at))
    p->at++;
  if (p->at == p->end) return true;
  return fail(p, find_token(p) && !strchr(",]}", *p->at) ? "misplaced" : "more", p->at);
}

// decode_json(text, null, is_strict)
static int decode_json(lua_State *L) {
  size_t length = 0;
  const char *text = luaL_checklstring(L, TEXT, &length);
  lua_settop(L, IS_STRICT);
  parser p = {.L = L, .at = text, .end = text + length, .is_strict = lua_toboolean(L, IS_STRICT)};
  if (push_document(&p)) return 1;
  lua_copy(L, -1, IS_STRICT);
  lua_settop(L, IS_STRICT);
  lua_pushnil(L);
  lua_pushstring(L, p.fault);
  lua_pushinteger(L, p.at - text + 1);
  if (strcmp(p.fault, "repeated") != 0) return 3;
  lua_pushvalue(L, IS_STRICT);
  return 4;
}

void sbl_open_json_input(lua_State *L) {
  static const luaL_Reg functions[] = {{"decode_json", decode_json}, {0}};
  luaL_setfuncs(L, functions, 0);
}
