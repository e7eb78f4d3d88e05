// What the bindings of tensors share.
#pragma once

#include "bindings/operation.h"
#include "tensor/tensor.h"

static inline sbl_tensor *sbl_check_tensor(lua_State *L) {
  return sbl_check_object(L, 1, &sbl_tensor_type);
}
