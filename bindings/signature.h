// The parameters of a script's kernel, and the check of a call's arguments against them. It is in C
// because a small kernel takes less time than that check would in Lua.
#pragma once

#include "bindings/options.h"
#include "user/program.h"

typedef struct sbl_signature sbl_signature;

// native.signature(declarations, spanned), as lib/sbl/user/parameters.lua gives them.
int sbl_lua_signature(lua_State *L);
const sbl_signature *sbl_check_signature(lua_State *L, int index);

// Checks the keys of a call's table, which may be nil.
sbl_options sbl_check_argument_names(lua_State *L, const sbl_signature *signature, int index,
                                     bool with_launch_options);

// Sets the call's values and reductions. `device` is the one that the arrays must be on, or -1, and
// then becomes theirs. Unless `counted` is NULL, it names call->args.over, which each spanned array
// must reach.
void sbl_bind_arguments(const sbl_signature *signature, sbl_options given, const char *counted,
                        int *device, sbl_user_call *call);

// Sets each reduction in the table on top of the stack.
void sbl_set_reductions(lua_State *L, const sbl_signature *signature, const sbl_user_call *call);
