// Element-by-element arithmetic, written once for the CPU and the GPU.
#pragma once

#include "core/portable.h"

#ifndef __CUDACC__
#include <math.h>
#endif

typedef enum { SBL_F64, SBL_F32, SBL_I32, SBL_I64 } sbl_dtype;

// Floats are worked on as f64 and integers as i64. For + - * / on f32 that rounds as f32 would.
typedef union {
  double real;
  sbl_i64 integer;
} sbl_scalar;

// An array's elements, or with no data, one number that stands at every position.
typedef struct {
  const void *data;
  sbl_dtype dtype;
  sbl_scalar constant;
} sbl_operand;

// SBL_REPLACE gives its right side.
typedef enum { SBL_ADD, SBL_SUBTRACT, SBL_MULTIPLY, SBL_DIVIDE, SBL_REPLACE } sbl_operator;

SBL_SHARED_CODE int sbl_is_integer(sbl_dtype dtype) {
  return dtype == SBL_I32 || dtype == SBL_I64;
}

SBL_SHARED_CODE sbl_scalar sbl_element(const void *data, sbl_dtype dtype, sbl_u64 i) {
  sbl_scalar value;
  if (sbl_is_integer(dtype))
    value.integer = dtype == SBL_I32 ? ((const sbl_i32 *)data)[i] : ((const sbl_i64 *)data)[i];
  else
    value.real = dtype == SBL_F32 ? ((const float *)data)[i] : ((const double *)data)[i];
  return value;
}

SBL_SHARED_CODE double sbl_element_real(const void *data, sbl_dtype dtype, sbl_u64 i) {
  sbl_scalar value = sbl_element(data, dtype, i);
  return sbl_is_integer(dtype) ? (double)value.integer : value.real;
}

SBL_SHARED_CODE void sbl_set_element(void *data, sbl_dtype dtype, sbl_u64 i, sbl_scalar value) {
  switch (dtype) {
    case SBL_F64: ((double *)data)[i] = value.real; break;
    case SBL_F32: ((float *)data)[i] = (float)value.real; break;
    case SBL_I32: ((sbl_i32 *)data)[i] = (sbl_i32)value.integer; break;
    case SBL_I64: ((sbl_i64 *)data)[i] = value.integer; break;
  }
}

// For f32 and f64 only.
SBL_SHARED_CODE void sbl_set_real(void *data, sbl_dtype dtype, sbl_u64 i, double value) {
  if (dtype == SBL_F32)
    ((float *)data)[i] = (float)value;
  else
    ((double *)data)[i] = value;
}

// Whether an element of type `dtype` can hold `value`, which is changed to suit that type.
SBL_SHARED_CODE int sbl_scalar_convert(sbl_scalar *value, int is_integer, sbl_dtype dtype) {
  if (!sbl_is_integer(dtype)) {
    if (is_integer) value->real = (double)value->integer;
    return dtype == SBL_F64 || isinf(value->real) || !isinf((float)value->real);
  }
  if (!is_integer) {
    double x = value->real;
    if (!(x >= -0x1p63 && x < 0x1p63) || x != floor(x)) return 0;
    value->integer = (sbl_i64)x;
  }
  return dtype == SBL_I64 || value->integer == (sbl_i32)value->integer;
}

SBL_SHARED_CODE sbl_scalar sbl_operand_at(sbl_operand operand, sbl_u64 i) {
  return operand.data ? sbl_element(operand.data, operand.dtype, i) : operand.constant;
}

// Integers wrap, as Lua's do. They are only added, subtracted and multiplied.
SBL_SHARED_CODE sbl_scalar sbl_operate(sbl_operator operation, int on_integers, sbl_scalar a,
                                       sbl_scalar b) {
  if (on_integers) {
    sbl_u64 x = (sbl_u64)a.integer;
    sbl_u64 y = (sbl_u64)b.integer;
    a.integer = (sbl_i64)(operation == SBL_ADD ? x + y : operation == SBL_SUBTRACT ? x - y : x * y);
    return a;
  }
  switch (operation) {
    case SBL_ADD: a.real += b.real; break;
    case SBL_SUBTRACT: a.real -= b.real; break;
    case SBL_MULTIPLY: a.real *= b.real; break;
    case SBL_DIVIDE: a.real /= b.real; break;
    case SBL_REPLACE: return b;
  }
  return a;
}
