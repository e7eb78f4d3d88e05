// Lua seeds its string hashes anew in each process. A replay of a loop over `pairs` would then
// reach its calls in another order, and hand each the samples of another.
#pragma once

#include <lua.h>

// Makes `pairs`, in a script's own code, take the same order in every process.
void sbl_order_pairs(lua_State *L);
