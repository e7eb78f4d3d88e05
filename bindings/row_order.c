// Sorting rows by a column. Each value becomes an integer key for the radix sort, which is stable.
#include "bindings/native.h"
#include "bindings/rows.h"
#include "core/integers.h"
#include "parallel/sort.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

typedef struct {
  uint64_t key;
  int excess; // of an integer over the nearest double, which breaks ties
  int place;  // of a value that is no number among the others, from 1
} item;

enum { MOST_EXCESS = 512 };

// The keys of numbers end at that of infinity, which leaves those above it for other values.
static const uint64_t TEXT_KEY = 0xFFF0000000000001, EMPTY_KEY = UINT64_MAX;

// For the number on top of the stack. NaN counts as no value.
static item number_item(lua_State *L, int sign) {
  double value = lua_tonumber(L, -1);
  if (isnan(value)) return (item){.key = EMPTY_KEY};
  int excess = fabs(value) >= 0x1p53 && lua_isinteger(L, -1)
                   ? (int)((__int128)lua_tointeger(L, -1) - (__int128)value)
                   : 0;
  value = sign * value + 0.0; // -0 becomes 0
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return (item){bits >> 63 ? ~bits : bits | 1ULL << 63, sign * excess, 0};
}

// Pushes room for the items, and behind them for the four arrays that sort them.
static item *push_items(lua_State *L, int count) {
  return lua_newuserdatauv(L, (size_t)count * (sizeof(item) + 4 * sizeof(uint64_t)), 0);
}

// Passes over the leading bits that all the keys share.
static void sort_by_keys(lua_State *L, sbl_sortable *order) {
  uint64_t differing = 0;
  for (size_t i = 1; i < order->count; i++)
    differing |= order->keys[i] ^ order->keys[0];
  sbl_check(L, sbl_radix_sort(order, 0, sbl_bit_width(differing)));
}

// Pushes the entries of a list in the order of their items.
static int push_sorted(lua_State *L, int list, item *items, int count) {
  uint64_t *keys = (uint64_t *)(items + count);
  double *places = (double *)(keys + 2 * (size_t)count);
  sbl_sortable order = {keys, keys + count, places, places + count, (size_t)count, (size_t)count};
  for (int i = 0; i < count; i++)
    order.keys[i] = (uint64_t)((int64_t)items[i].excess + MOST_EXCESS), order.values[i] = i;
  sort_by_keys(L, &order);
  for (int i = 0; i < count; i++)
    order.keys[i] = items[(int)order.values[i]].key;
  sort_by_keys(L, &order);
  lua_createtable(L, count, 0);
  for (int i = 0; i < count; i++) {
    lua_geti(L, list, (int)order.values[i] + 1);
    lua_rawseti(L, -2, i + 1);
  }
  return 1;
}

// sort_rows(rows, column, descending, rank)
static int sort_rows(lua_State *L) {
  enum { ROWS = 1, COLUMN, DESCENDING, RANK, ITEMS, PLACES, OTHERS };
  int count = sbl_count_rows(L, ROWS), sign = lua_toboolean(L, DESCENDING) ? -1 : 1, others = 0;
  lua_settop(L, RANK);
  item *items = push_items(L, count);
  lua_newtable(L);
  lua_newtable(L);
  for (int i = 0; i < count; i++) {
    sbl_prefetch_row(L, ROWS, i);
    int type = sbl_push_cell(L, ROWS, i, COLUMN);
    if (type == LUA_TNUMBER || type == LUA_TNIL) {
      items[i] = type == LUA_TNIL ? (item){.key = EMPTY_KEY} : number_item(L, sign);
    } else {
      lua_pushvalue(L, -1);
      int place = lua_rawget(L, PLACES) == LUA_TNIL ? 0 : (int)lua_tointeger(L, -1);
      if (!place) {
        lua_pushvalue(L, -2);
        lua_rawseti(L, OTHERS, place = ++others);
        lua_pushvalue(L, -2);
        lua_pushinteger(L, place);
        lua_rawset(L, PLACES);
      }
      items[i] = (item){.place = place};
    }
    lua_settop(L, OTHERS);
  }
  lua_pushvalue(L, RANK);
  lua_insert(L, OTHERS);
  lua_call(L, 1, 1);
  for (int i = 0; i < count; i++) {
    if (!items[i].place) continue;
    lua_geti(L, OTHERS, items[i].place);
    lua_Integer rank = lua_tointeger(L, -1);
    items[i].key = TEXT_KEY + (uint64_t)(sign > 0 ? rank : others - rank);
    lua_pop(L, 1);
  }
  return push_sorted(L, ROWS, items, count);
}

// numbers_in(rows, column, is_sorted)
static int numbers_in(lua_State *L) {
  enum { ROWS = 1, COLUMN, IS_SORTED, ITEMS, VALUES };
  int count = sbl_count_rows(L, ROWS);
  lua_settop(L, IS_SORTED);
  bool sorts = lua_toboolean(L, IS_SORTED);
  item *items = push_items(L, sorts ? count : 0);
  lua_createtable(L, count, 0);
  for (int i = 0; i < count; i++) {
    sbl_prefetch_row(L, ROWS, i);
    if (sbl_push_cell(L, ROWS, i, COLUMN) != LUA_TNUMBER || isnan(lua_tonumber(L, -1))) {
      lua_pushnil(L);
      lua_insert(L, -2);
      return 2;
    }
    if (sorts) items[i] = number_item(L, 1);
    lua_rawseti(L, VALUES, i + 1);
    lua_pop(L, 1);
  }
  return sorts ? push_sorted(L, VALUES, items, count) : 1;
}

void sbl_open_row_order(lua_State *L) {
  static const luaL_Reg functions[] = {{"sort_rows", sort_rows}, {"numbers_in", numbers_in}, {0}};
  luaL_setfuncs(L, functions, 0);
}
