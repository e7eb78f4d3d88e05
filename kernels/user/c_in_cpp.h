// What C gives a kernel, for a method, which the CPU compiles as C++. The C++ library is left out,
// since <cmath> alone would double the time to compile.
#pragma once

#include <math.h>

#define restrict __restrict__
#define __auto_type auto
#define _Static_assert static_assert
#define _Bool bool

// clang-format off
template <typename... Types> struct sbl_if_floats {};
template <> struct sbl_if_floats<float> { using type = int; };
template <typename... Rest> struct sbl_if_floats<float, float, Rest...> : sbl_if_floats<float, Rest...> {};

#define SBL_FOR_FLOATS(name) \
  template <typename... Types, typename sbl_if_floats<Types...>::type = 0> \
  static inline auto name(Types... values) { return name##f(values...); }

SBL_FOR_FLOATS(acos) SBL_FOR_FLOATS(acosh) SBL_FOR_FLOATS(asin) SBL_FOR_FLOATS(asinh) SBL_FOR_FLOATS(atan)
SBL_FOR_FLOATS(atan2) SBL_FOR_FLOATS(atanh) SBL_FOR_FLOATS(cbrt) SBL_FOR_FLOATS(ceil) SBL_FOR_FLOATS(copysign)
SBL_FOR_FLOATS(cos) SBL_FOR_FLOATS(cosh) SBL_FOR_FLOATS(erf) SBL_FOR_FLOATS(erfc) SBL_FOR_FLOATS(exp)
SBL_FOR_FLOATS(exp2) SBL_FOR_FLOATS(expm1) SBL_FOR_FLOATS(fabs) SBL_FOR_FLOATS(fdim) SBL_FOR_FLOATS(floor)
SBL_FOR_FLOATS(fma) SBL_FOR_FLOATS(fmax) SBL_FOR_FLOATS(fmin) SBL_FOR_FLOATS(fmod) SBL_FOR_FLOATS(hypot)
SBL_FOR_FLOATS(lgamma) SBL_FOR_FLOATS(log) SBL_FOR_FLOATS(log10) SBL_FOR_FLOATS(log1p) SBL_FOR_FLOATS(log2)
SBL_FOR_FLOATS(logb) SBL_FOR_FLOATS(nearbyint) SBL_FOR_FLOATS(nextafter) SBL_FOR_FLOATS(pow)
SBL_FOR_FLOATS(remainder) SBL_FOR_FLOATS(rint) SBL_FOR_FLOATS(round) SBL_FOR_FLOATS(sin) SBL_FOR_FLOATS(sinh)
SBL_FOR_FLOATS(sqrt) SBL_FOR_FLOATS(tan) SBL_FOR_FLOATS(tanh) SBL_FOR_FLOATS(tgamma) SBL_FOR_FLOATS(trunc)

static inline float abs(float x) { return fabsf(x); }
static inline double abs(double x) { return fabs(x); }
static inline long abs(long x) { return labs(x); }
static inline long long abs(long long x) { return llabs(x); }
static inline int abs(unsigned x) { return abs((int)x); }
static inline long abs(unsigned long x) { return labs((long)x); }
// clang-format on

// The C library leaves these to the C++ one.
#ifndef isnan
#define isnan(x) __builtin_isnan((x) + 0.0F)
#define isinf(x) __builtin_isinf((x) + 0.0F)
#define isfinite(x) __builtin_isfinite((x) + 0.0F)
#endif
