// For *_typed.c files only, and before their other includes: the type of the copy being compiled.
// The build defines SBL_LEVEL (portable, avx2, avx512) and SBL_TYPE (f64, f32, i32, i64, u8).
// These files leave vectors to the compiler, with `omp simd`.
#pragma once

// With this, glibc declares the functions that its libmvec has in vector form. The compiler's own
// arithmetic stays exact.
#define __FAST_MATH__ 1 // NOLINT(bugprone-reserved-identifier)
#include <tgmath.h>
#undef __FAST_MATH__

#include "core/element.h"

#define SBL_PASTE(a, b) a##_##b
#define SBL_EXPAND_PASTE(a, b) SBL_PASTE(a, b)
#define SBL_TYPED_NAME(name) SBL_EXPAND_PASTE(SBL_EXPAND_PASTE(name, SBL_LEVEL), SBL_TYPE)

#define SBL_NAME_TYPES(dtype, name, Element, Wrapping, Sum) \
  typedef Element T_##name;                                 \
  typedef Wrapping U_##name;                                \
  typedef Sum Wide_##name;
SBL_DTYPES(SBL_NAME_TYPES)

typedef SBL_EXPAND_PASTE(T, SBL_TYPE) T;
typedef SBL_EXPAND_PASTE(U, SBL_TYPE) U;
typedef SBL_EXPAND_PASTE(Wide, SBL_TYPE) Wide;

#define IS_REAL_f64 1
#define IS_REAL_f32 1
#define SBL_TYPE_IS_REAL SBL_EXPAND_PASTE(IS_REAL, SBL_TYPE)
