// The Lua state: setting it up, and calling into it.
#pragma once

#include "runtime/command_line.h"

#include <lua.h>

// Opens Lua's libraries and sbl's, and sets `arg`. It may raise.
void sbl_prepare_state(lua_State *L, const sbl_command *command);

// Pushes a function of one of the library's modules.
void sbl_push_library_function(lua_State *L, const char *module, const char *name);

// As lua_pcall, but it prints any error, and returns the exit status that it calls for.
int sbl_call(lua_State *L, int arguments, int results);

// Prints and pops the message on top of the stack.
void sbl_print_error(lua_State *L);
