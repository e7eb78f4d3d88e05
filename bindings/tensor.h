// What the bindings of tensors share.
#pragma once

#include "bindings/array.h"
#include "tensor/tensor.h"

extern const sbl_type sbl_tensor_type;

static inline sbl_tensor *sbl_check_tensor(lua_State *L) {
  return sbl_check_object(L, 1, &sbl_tensor_type);
}

int sbl_lua_mttkrp(lua_State *L);
int sbl_lua_cpd(lua_State *L);
