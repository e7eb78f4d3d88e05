// The one binding of measured operations. An operation's own calls sbl_read_job, checks its
// operands and puts them in the job, and then calls sbl_run_job.
#pragma once

#include "bindings/array.h"
#include "measure/operation.h"

// Starts a zeroed job with the options at `index`, and pushes the pool for its outputs. Making that
// may run a finalizer, so the operands are looked at afterwards. `call` names it in messages.
sbl_options sbl_read_job(lua_State *L, int index, const char *call, const sbl_operation *operation,
                         sbl_job *job);

// The position of an option that the binding reads by hand, which it pushes, or 0.
static inline int sbl_operand_option(sbl_options given, const char *name) {
  return sbl_push_option(given, name) ? lua_gettop(given.L) : 0;
}

// Measures the job and pushes its result. `out_at` is 0, or the position of the option `out`.
int sbl_run_job(lua_State *L, sbl_job *job, int out_at);

// The second half of that, for a binding that has work to do in between.
int sbl_push_result(lua_State *L, const sbl_job *job, int out_at);

// Each operation's own binding.
int sbl_lua_pagerank(lua_State *L);
int sbl_lua_mttkrp(lua_State *L);
int sbl_lua_cpd(lua_State *L);
