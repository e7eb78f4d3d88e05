// Cutting CSV text into records of fields (RFC 4180, with comments and any line ending), and making
// rows of those. lib/sbl/analysis/csv.lua finds the dialect, and judges all but plain numbers.
#include "bindings/fields.h"
#include "bindings/native.h"
#include "bindings/rows.h"
#include "formats/scanner.h"

#include <math.h>
#include <string.h>

enum { TEXT = 1, SEPARATOR };

typedef struct {
  const char *begin, *end;
  bool is_quoted;
} field;

typedef struct {
  lua_State *L;
  const char *at, *end; // the text ends with a newline, which stops every scan of a line
  char separator;
  lua_Integer line, record_line;
  const char *fault;
  field *fields; // of the last record, in a userdata at `fields_at`
  int count, capacity, fields_at;
} reader;

static reader open_reader(lua_State *L) {
  size_t length = 0;
  const char *text = luaL_checklstring(L, TEXT, &length);
  char separator = *luaL_checkstring(L, SEPARATOR);
  luaL_argcheck(L, length && text[length - 1] == '\n', TEXT, "it must end with a newline");
  luaL_argcheck(L, separator && strchr(",;|\t", separator), SEPARATOR, "no such separator");
  lua_pushnil(L);
  return (reader){L, text, text + length, separator, .line = 1, .fields_at = lua_gettop(L)};
}

static void add_field(reader *r, field added) {
  if (r->count == r->capacity) {
    if (r->capacity > INT_MAX / 4) luaL_error(r->L, "a line has too many fields");
    r->capacity = 2 * r->capacity + 16;
    field *larger = lua_newuserdatauv(r->L, (size_t)r->capacity * sizeof(field), 0);
    if (r->count) memcpy(larger, r->fields, (size_t)r->count * sizeof(field));
    r->fields = larger;
    lua_replace(r->L, r->fields_at);
  }
  r->fields[r->count++] = added;
}

static bool ends_field(const reader *r, char c) {
  return c == r->separator || sbl_is_line_end(c);
}

static void skip_spaces(reader *r) {
  while (*r->at == ' ' || (*r->at == '\t' && r->separator != '\t'))
    r->at++;
}

// #N/A is a value.
static bool is_comment(const char *at) {
  at += strspn(at, " \t");
  size_t marks = strspn(at, "#%");
  return marks && (at[marks] == ' ' || sbl_is_line_end(at[marks]));
}

static field read_quoted(reader *r) {
  const char *begin = r->at + 1, *quote = begin;
  while ((quote = memchr(quote, '"', (size_t)(r->end - quote))) && quote[1] == '"')
    quote += 2;
  if (!quote) {
    r->fault = "a quote is never closed";
    return (field){0};
  }
  for (const char *at = begin; at < quote; at++)
    r->line += *at == '\n';
  r->at = quote + 1;
  skip_spaces(r);
  if (!ends_field(r, *r->at)) r->fault = "text follows a closing quote";
  return (field){begin, quote, true};
}

static field read_bare(reader *r) {
  const char *begin = r->at, *end = begin;
  while (!ends_field(r, *end))
    end++;
  r->at = end;
  while (end > begin && (end[-1] == ' ' || (end[-1] >= '\t' && end[-1] <= '\r')))
    end--;
  return (field){begin, end, false};
}

// Passes over comments and blank rows. False at the end of the text, or at a fault.
static bool read_record(reader *r) {
  while (r->at < r->end) {
    bool is_blank = true;
    r->count = 0, r->record_line = r->line;
    if (is_comment(r->at)) {
      while (!sbl_is_line_end(*r->at))
        r->at++;
    } else {
      for (;; r->at++) {
        skip_spaces(r);
        field found = *r->at == '"' ? read_quoted(r) : read_bare(r);
        if (r->fault) return false;
        add_field(r, found);
        is_blank = is_blank && found.begin == found.end;
        if (*r->at != r->separator) break;
      }
    }
    r->at += r->at[0] == '\r' && r->at[1] == '\n' ? 2 : 1;
    r->line++;
    if (!is_blank || (r->count == 1 && r->fields[0].is_quoted)) return true;
  }
  return false;
}

static void push_text(lua_State *L, field f) {
  if (!f.is_quoted) {
    lua_pushlstring(L, f.begin, (size_t)(f.end - f.begin));
    return;
  }
  luaL_Buffer text;
  luaL_buffinit(L, &text);
  for (const char *at = f.begin; at < f.end; at += *at == '"' ? 2 : 1)
    luaL_addchar(&text, *at);
  luaL_pushresult(&text);
}

// Returns the list on top of the stack, and any fault as "LINE: cause".
static int finish(const reader *r) {
  if (r->fault) lua_pushfstring(r->L, "%I: %s", r->line, r->fault);
  return r->fault ? 2 : 1;
}

// csv_records(text, separator, limit)
static int csv_records(lua_State *L) {
  lua_Number limit = luaL_checknumber(L, 3);
  reader r = open_reader(L);
  lua_newtable(L);
  for (lua_Integer n = 1; (lua_Number)n <= limit && read_record(&r); n++) {
    lua_createtable(L, r.count, 2);
    sbl_set_integer(L, "line", (uint64_t)r.record_line);
    lua_newtable(L);
    for (int i = 0; i < r.count; i++) {
      push_text(L, r.fields[i]);
      lua_rawseti(L, -3, i + 1);
      if (!r.fields[i].is_quoted) continue;
      lua_pushboolean(L, true);
      lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, "quoted");
    lua_rawseti(L, -2, n);
  }
  return finish(&r);
}

// A name such as 007 is no number, and one that overflows is for the caller to refuse.
static bool push_plain_number(lua_State *L, field f) {
  const char *digits = f.begin + (*f.begin == '-');
  if (!sbl_is_digit(digits[0]) || (digits[0] == '0' && sbl_is_digit(digits[1])) ||
      !sbl_push_decimal(L, f.begin, f.end))
    return false;
  if (isfinite(lua_tonumber(L, -1))) return true;
  lua_pop(L, 1);
  return false;
}

enum { SKIPPED = 3, HEADER, WIDTH, HAS_POINTS, VALUE_OF, REFUSE_SHORT, FIELDS, KNOWN, ROWS, ROW };

// VALUE_OF is asked once about each text of a column, with quotes and without.
static void push_judged(const reader *r, int i) {
  lua_State *L = r->L;
  field f = r->fields[i];
  lua_Integer slot = 2 * (lua_Integer)i + 1 + f.is_quoted;
  int known = lua_gettop(L) + 1, text = known + 1;
  if (lua_rawgeti(L, KNOWN, slot) == LUA_TNIL) {
    lua_newtable(L);
    lua_copy(L, -1, known);
    lua_rawseti(L, KNOWN, slot);
  }
  push_text(L, f);
  lua_pushvalue(L, text);
  if (lua_rawget(L, known) == LUA_TNIL) {
    lua_pushvalue(L, VALUE_OF);
    lua_pushvalue(L, text);
    lua_pushinteger(L, i + 1);
    lua_pushboolean(L, f.is_quoted);
    lua_pushinteger(L, r->record_line);
    lua_call(L, 4, 1);
    lua_pushvalue(L, text);
    lua_pushvalue(L, -2);
    lua_rawset(L, known);
  }
  lua_copy(L, -1, known);
  lua_settop(L, known);
}

// csv_rows(text, separator, skipped, header, width, has_points, value_of, refuse_short)
static int csv_rows(lua_State *L) {
  lua_Integer skipped = luaL_checkinteger(L, SKIPPED), width = luaL_checkinteger(L, WIDTH);
  bool has_points = lua_toboolean(L, HAS_POINTS);
  luaL_checktype(L, HEADER, LUA_TTABLE);
  lua_settop(L, REFUSE_SHORT);
  reader r = open_reader(L);
  lua_newtable(L);
  lua_newtable(L);
  for (lua_Integer n = 1 - skipped; read_record(&r); n++) {
    if (n < 1) continue;
    if (r.count < width) {
      lua_pushvalue(L, REFUSE_SHORT);
      lua_pushinteger(L, r.record_line);
      lua_pushinteger(L, r.count);
      lua_call(L, 2, 0);
    }
    lua_createtable(L, 0, (int)width);
    for (int i = 0; i < r.count; i++) {
      field f = r.fields[i];
      if (f.begin == f.end && !f.is_quoted) continue;
      bool is_named = lua_rawgeti(L, HEADER, i + 1) == LUA_TSTRING && lua_rawlen(L, -1);
      if (!is_named || f.is_quoted || !has_points || !push_plain_number(L, f)) push_judged(&r, i);
      if (is_named && !lua_isnil(L, -1))
        lua_rawset(L, ROW);
      else
        lua_settop(L, ROW);
    }
    lua_rawseti(L, ROWS, n);
  }
  return finish(&r);
}

void sbl_open_csv(lua_State *L) {
  static const luaL_Reg functions[] = {{"csv_records", csv_records}, {"csv_rows", csv_rows}, {0}};
  luaL_setfuncs(L, functions, 0);
}
