// Errors as scripts see them: a table with `kind`, `message` and `where` that acts like a string.
#pragma once

#include "core/status.h"

#include <lauxlib.h>
#include <stdbool.h>

// Chunks of sbl's own library have names that start with this. An error never points into them.
#define SBL_LIBRARY_CHUNK "@[sbl]"

void sbl_open_errors(lua_State *L);

// Raises `status` with the message that the kernel library holds.
_Noreturn void sbl_raise(lua_State *L, sbl_status status);

// "cannot ACTION PATH: ...", for an errno.
_Noreturn void sbl_raise_io(lua_State *L, const char *action, const char *path, int error);

#define sbl_argument_error(L, ...) sbl_raise(L, sbl_fail(SBL_ARGUMENT, __VA_ARGS__))

static inline void sbl_check(lua_State *L, sbl_status status) {
  if (status != SBL_OK) sbl_raise(L, status);
}

// The kind of the value at `index`, or SBL_OK if it is not one of these errors.
sbl_status sbl_error_kind(lua_State *L, int index);

// Whether a frame, filled in with "Sl", is in a user's Lua code.
bool sbl_is_script_frame(const lua_Debug *frame);

// As lua_pcall, for a function of the script's. If a tail call has taken its frame,
// an error under it points to the line that defines it.
int sbl_pcall_script(lua_State *L, int arguments, int results);

// native.raise(kind, message), and native.error_kind(value)
int sbl_lua_raise(lua_State *L);
int sbl_lua_error_kind(lua_State *L);
