// Reductions, written once for the CPU and the GPU.
#pragma once

#include "core/element.h"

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
