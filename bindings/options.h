// Checking arguments and tables of named options. Every failure raises an `argument` error.
#pragma once

#include "bindings/errors.h"
#include "core/device.h"
#include "formats/preamble.h"

#include <stdint.h>

// Pushes and returns a short description of a value, for a message.
const char *sbl_show_value(lua_State *L, int index);

bool sbl_is_key(lua_State *L, int index, const char *name);

// The name in `names` (which ends with NULL) that `word` most resembles, or NULL if none is near.
const char *sbl_nearest(const char *word, const char *const *names);

// `what` names the value in messages. A whole float counts as an integer.
int64_t sbl_check_integer(lua_State *L, int index, const char *what, int64_t least, int64_t most);
double sbl_check_number(lua_State *L, int index, const char *what, double least, double most);
int sbl_check_choice(lua_State *L, int index, const char *what, const char *const *choices);
const char *sbl_check_string(lua_State *L, int index, const char *what);
size_t sbl_check_size(lua_State *L, int index, const char *what);

// The length of a table that has no keys but 1 to that length.
uint64_t sbl_check_list(lua_State *L, int index, const char *what);

typedef struct {
  lua_State *L;
  int index; // 0 when no table was given
} sbl_options;

// Accepts nil or a table whose keys are all in `names`. `call` names the function in messages.
sbl_options sbl_check_options(lua_State *L, int index, const char *call, const char *const *names);

// Pushes the option and returns true if it was given.
bool sbl_push_option(sbl_options options, const char *name);
// Pushes an option that must be given, and returns its position.
int sbl_push_required(sbl_options options, const char *call, const char *name);

// Refuses those of `names`, which ends with NULL, that were given. `subject` is what lacks them.
void sbl_refuse_options(sbl_options options, const char *subject, const char *const *names);

int64_t sbl_integer_option(sbl_options options, const char *name, int64_t fallback, int64_t least,
                           int64_t most);
double sbl_number_option(sbl_options options, const char *name, double fallback, double least,
                         double most);
int sbl_choice_option(sbl_options options, const char *name, int fallback,
                      const char *const *choices);
// `fallback` is an int, so that -1 can tell that the option was not given.
int sbl_boolean_option(sbl_options options, const char *name, int fallback);

static inline sbl_header_choice sbl_header_option(sbl_options options) {
  int header = sbl_boolean_option(options, "header", -1);
  return header < 0 ? SBL_HEADER_UNKNOWN : header ? SBL_HEADER_PRESENT : SBL_HEADER_ABSENT;
}

// The library's way to these checks: native.check_options(table, call, names), and so on.
extern const luaL_Reg sbl_checking_functions[];
