// Reading options into a struct, and making a table of one, by its table of fields.
#pragma once

#include "bindings/options.h"
#include "core/memory.h"
#include "measure/counts.h"
#include "measure/field.h"

enum { SBL_MOST_FIELD_NAMES = 32 };

// Adds the options' names to `names`, which has room for SBL_MOST_FIELD_NAMES and ends with NULL.
void sbl_add_option_names(const sbl_named_field *options, const char **names);

// Sets each option to the value that was given, or else to its default.
void sbl_read_fields(sbl_options given, const sbl_named_field *options, void *object);

// The same for the value at `index`, which is nil or a table with no other keys.
sbl_options sbl_read_options(lua_State *L, int index, const char *call,
                             const sbl_named_field *options, void *object);

// Where the arrays among the results come from.
typedef struct {
  sbl_pool *pool;
  int out_at; // unless it is 0, the position of the user's own array for the one output
} sbl_outputs;

// These set fields of the table on top of the stack.

void sbl_set_fields(lua_State *L, const sbl_named_field *results, const void *object,
                    sbl_outputs outputs);

// It sets none unless the emulator has counted all of the work.
void sbl_set_counts(lua_State *L, const sbl_counts *counts);

static inline void sbl_set_integer(lua_State *L, const char *name, uint64_t value) {
  lua_pushinteger(L, (lua_Integer)value);
  lua_setfield(L, -2, name);
}

static inline void sbl_set_number(lua_State *L, const char *name, double value) {
  lua_pushnumber(L, value);
  lua_setfield(L, -2, name);
}

static inline void sbl_set_boolean(lua_State *L, const char *name, bool value) {
  lua_pushboolean(L, value);
  lua_setfield(L, -2, name);
}

static inline void sbl_set_string(lua_State *L, const char *name, const char *value) {
  lua_pushstring(L, value);
  lua_setfield(L, -2, name);
}
