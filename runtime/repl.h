#pragma once

#include <lua.h>

// Reads and runs statements until the input ends. Returns the exit status of the last that failed.
int sbl_repl(lua_State *L);
