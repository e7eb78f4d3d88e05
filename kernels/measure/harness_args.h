#pragma once

#include "core/portable.h"

typedef struct {
  const sbl_u64 *opened; // in host memory
  sbl_u64 number;
} sbl_gate_args;

typedef struct {
  unsigned steps;
} sbl_warming_args;
