// native.timed_call(timeout, work, ...): a protected call that is timed, and stopped at a deadline.
// It is in C because no Lua code can run between a time-out and the withdrawal of its request.
#pragma once

#include <lua.h>
#include <stdbool.h>

bool sbl_in_timed_call(void);

// Adds to sbl.native, which is on top of the stack.
void sbl_open_timed_call(lua_State *L);
