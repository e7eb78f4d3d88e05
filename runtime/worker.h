// A worker is an sbl that another has started, to replay the script and measure one isolated point.
#pragma once

#include <lua.h>
#include <stdbool.h>

// Returns false if this process is no worker. A worker dies with its parent, and its standard
// output is hidden until native.show_worker_output(), since the parent has printed it already.
bool sbl_become_worker(void);

bool sbl_is_worker(void);

// Adds to sbl.native, which is on top of the stack.
void sbl_open_worker(lua_State *L);
