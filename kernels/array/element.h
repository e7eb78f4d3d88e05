// Element-by-element arithmetic and folds, written once for the CPU and the GPU.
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

typedef enum {
  SBL_FOLD_SUM,
  SBL_FOLD_MIN,
  SBL_FOLD_MAX,
  SBL_FOLD_REAL_SUM, // in f64, even of integers
  SBL_FOLD_MAX_MAGNITUDE,
  SBL_FOLD_POWER_SUM,  // of (scale * |x|) ^ power
  SBL_FOLD_MISMATCHES, // against `other`, within the tolerances
} sbl_fold;

typedef struct {
  sbl_fold fold;
  sbl_operand input, other;
  double scale, power, relative_tolerance, absolute_tolerance;
  sbl_u64 count, parts; // parts is at most count
  sbl_scalar *partials; // one for each part
} sbl_fold_args;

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

SBL_SHARED_CODE int sbl_fold_is_integer(const sbl_fold_args *args) {
  return args->fold <= SBL_FOLD_MAX && sbl_is_integer(args->input.dtype);
}

SBL_SHARED_CODE int sbl_is_close(const sbl_fold_args *args, sbl_u64 i) {
  sbl_operand a = args->input;
  sbl_operand b = args->other;
  double x = sbl_element_real(a.data, a.dtype, i);
  double y = sbl_element_real(b.data, b.dtype, i);
  double distance = fabs(x - y);
  if (sbl_is_integer(a.dtype) && sbl_is_integer(b.dtype)) { // a double cannot tell large ids apart
    sbl_i64 m = sbl_element(a.data, a.dtype, i).integer;
    sbl_i64 n = sbl_element(b.data, b.dtype, i).integer;
    distance = (double)(m > n ? (sbl_u64)m - (sbl_u64)n : (sbl_u64)n - (sbl_u64)m);
  } else if (!(distance <= 1.7976931348623157e308)) { // an infinity is close only to itself
    return x == y;
  }
  return distance <= args->absolute_tolerance + args->relative_tolerance * fabs(y);
}

SBL_SHARED_CODE sbl_scalar sbl_fold_term(const sbl_fold_args *args, sbl_u64 i) {
  if (args->fold <= SBL_FOLD_MAX) return sbl_operand_at(args->input, i);
  sbl_scalar term;
  term.real = sbl_element_real(args->input.data, args->input.dtype, i);
  if (args->fold != SBL_FOLD_REAL_SUM) term.real = fabs(term.real);
  if (args->fold == SBL_FOLD_MISMATCHES) term.real = !sbl_is_close(args, i);
  if (args->fold == SBL_FOLD_POWER_SUM) {
    double x = args->scale * term.real;
    term.real = args->power == 1 ? x : args->power == 2 ? x * x : pow(x, args->power);
  }
  return term;
}

// A NaN wins every comparison, so that it is never passed over.
SBL_SHARED_CODE sbl_scalar sbl_fold_join(const sbl_fold_args *args, sbl_scalar a, sbl_scalar b) {
  int on_integers = sbl_fold_is_integer(args);
  if (args->fold == SBL_FOLD_SUM || args->fold == SBL_FOLD_REAL_SUM ||
      args->fold >= SBL_FOLD_POWER_SUM)
    return sbl_operate(SBL_ADD, on_integers, a, b);
  int least = args->fold == SBL_FOLD_MIN;
  if (on_integers) return (b.integer < a.integer) == least ? b : a;
  return b.real != b.real || (least ? b.real < a.real : b.real > a.real) ? b : a;
}

// Folds the elements first, first + stride, ... below `end`. There must be one at least.
SBL_SHARED_CODE sbl_scalar sbl_fold_range(const sbl_fold_args *args, sbl_u64 first, sbl_u64 end,
                                          sbl_u64 stride) {
  sbl_scalar value = sbl_fold_term(args, first);
  for (sbl_u64 i = first + stride; i < end; i += stride)
    value = sbl_fold_join(args, value, sbl_fold_term(args, i));
  return value;
}
