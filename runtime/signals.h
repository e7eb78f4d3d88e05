// Ctrl-C. It sets the kernels' cancel flag, and a hook that raises `interrupt` at every further Lua
// instruction, so that no pcall can swallow it. A second Ctrl-C ends the process.
#pragma once

#include <lua.h>
#include <signal.h>

// Acts as Ctrl-C does, but raises `timeout`. SIGALRM stays free for whoever started the process.
#define SBL_TIMEOUT_SIGNAL SIGRTMIN

void sbl_install_signals(lua_State *L);

// Call before the state is closed.
void sbl_detach_signals(void);

// Lets Lua run again, for the REPL.
void sbl_forget_interrupt(void);
