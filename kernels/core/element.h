// The types of arrays' elements, and reading and writing one, on the CPU and the GPU.
#pragma once

#include "core/portable.h"

#ifndef __CUDACC__
#include <math.h>
#endif

typedef unsigned char sbl_u8;

// X(dtype, its name, its C type, one in which arithmetic wraps, one for sums)
#define SBL_REAL_DTYPES(X) \
  X(SBL_F64, f64, double, double, double) X(SBL_F32, f32, float, float, double)
#define SBL_DTYPES(X)                        \
  SBL_REAL_DTYPES(X)                         \
  X(SBL_I32, i32, sbl_i32, sbl_u32, sbl_u64) \
  X(SBL_I64, i64, sbl_i64, sbl_u64, sbl_u64) \
  X(SBL_U8, u8, sbl_u8, sbl_u8, sbl_u64)

typedef enum { SBL_F64, SBL_F32, SBL_I32, SBL_I64, SBL_U8 } sbl_dtype;
enum { SBL_DTYPE_COUNT = SBL_U8 + 1 };

// Floats are worked on as f64 and integers as i64. For + - * / on f32 that rounds as f32 would.
typedef union {
  double real;
  sbl_i64 integer;
} sbl_scalar;

#define SBL_IS_REAL(Type) ((Type)0.5 > 0)
#define SBL_SCALAR_AS(Type, scalar) \
  (SBL_IS_REAL(Type) ? (Type)(scalar).real : (Type)(scalar).integer)

// The elements that a GPU's thread loads at once.
#define SBL_PACK_LENGTH(element_bytes) ((element_bytes) == 8 ? 2U : 4U)

// Calls function(..., dtype) with f32 or f64 as a constant.
#define SBL_FOR_REAL_DTYPE(dtype, function, ...) \
  ((dtype) == SBL_F32 ? function(__VA_ARGS__, SBL_F32) : function(__VA_ARGS__, SBL_F64))

SBL_SHARED_CODE int sbl_is_integer(sbl_dtype dtype) {
  return dtype != SBL_F64 && dtype != SBL_F32;
}

SBL_SHARED_CODE sbl_u64 sbl_dtype_bytes(sbl_dtype dtype) {
  return dtype == SBL_F64 || dtype == SBL_I64 ? 8 : dtype == SBL_U8 ? 1 : 4;
}

SBL_SHARED_CODE sbl_scalar sbl_element(const void *data, sbl_dtype dtype, sbl_u64 i) {
  sbl_scalar value;
  if (dtype == SBL_U8)
    value.integer = ((const sbl_u8 *)data)[i];
  else if (sbl_is_integer(dtype))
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
    case SBL_U8: ((sbl_u8 *)data)[i] = (sbl_u8)value.integer; break;
  }
}

// These two are for f32 and f64 only.
SBL_SHARED_CODE double sbl_real(const void *data, sbl_dtype dtype, sbl_u64 i) {
  return dtype == SBL_F32 ? ((const float *)data)[i] : ((const double *)data)[i];
}

SBL_SHARED_CODE void sbl_set_real(void *data, sbl_dtype dtype, sbl_u64 i, double value) {
  if (dtype == SBL_F32)
    ((float *)data)[i] = (float)value;
  else
    ((double *)data)[i] = value;
}

// Whether the type To can hold x, of the type From. f32 holds whatever it can round.
#define SBL_FITS(From, To, x)                                                                    \
  (SBL_IS_REAL(To)                                                                               \
       ? sizeof(To) >= sizeof(From) || !SBL_IS_REAL(From) ||                                     \
             !((fabs((double)(x)) >= 0x1.ffffffp127) & (fabs((double)(x)) <= SBL_GREATEST_F64))  \
   : SBL_IS_REAL(From) ? ((double)(x) >= (sizeof(To) == 1 ? 0 : -SBL_BOUND(To))) &               \
                             ((double)(x) < SBL_BOUND(To)) & ((double)(x) == trunc((double)(x))) \
                       : (sbl_i64)(To)(x) == (sbl_i64)(x))
#define SBL_BOUND(Integer) (sizeof(Integer) == 1 ? 0x1p8 : sizeof(Integer) == 4 ? 0x1p31 : 0x1p63)
#define SBL_GREATEST_F64 0x1.fffffffffffffp1023

// Whether an element of type `dtype` can hold `value`, which is changed to suit that type.
SBL_SHARED_CODE int sbl_scalar_convert(sbl_scalar *value, int is_integer, sbl_dtype dtype) {
  int fits = 0;
#define SBL_TRY_DTYPE(candidate, name, To, Wrapping, Sum) \
  if (dtype == (candidate))                               \
    fits = is_integer ? SBL_FITS(sbl_i64, To, value->integer) : SBL_FITS(double, To, value->real);
  SBL_DTYPES(SBL_TRY_DTYPE)
  if (is_integer && !sbl_is_integer(dtype)) value->real = (double)value->integer;
  if (fits && !is_integer && sbl_is_integer(dtype)) value->integer = (sbl_i64)value->real;
  return fits;
}
