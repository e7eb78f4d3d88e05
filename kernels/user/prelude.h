// What a script's kernel may use. It is compiled at run time, as C for the CPU, or C++ if it is a
// method, and as CUDA C++ for a GPU. docs/kernels.md describes it.
#pragma once

#include "parallel/atomics.h"
#include "user/arguments.h"

typedef float f32;
typedef double f64;
typedef sbl_i32 i32;
typedef sbl_i64 i64;
typedef unsigned char u8;
typedef sbl_u32 u32;
typedef sbl_u64 u64;

#ifndef __CUDACC__
#include <float.h>
#include <limits.h>
#endif

#ifdef SBL_DEVICE_CODE

#ifdef __CUDACC__ // NVRTC has no standard headers
typedef i32 int32_t;
typedef i64 int64_t;
typedef u8 uint8_t;
typedef u32 uint32_t;
typedef u64 uint64_t;
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff)
#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1p-126f
#define FLT_EPSILON 0x1p-23f
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52
#define INT_MAX 0x7fffffff
#define INT_MIN (-INT_MAX - 1)
#define M_PI 3.14159265358979323846
#ifndef NULL
#define NULL nullptr
#endif
#endif

#define restrict __restrict__
#define SBL_BODY SBL_HOT_CODE

// clang-format off
template <int Bytes> struct sbl_bits_of { static_assert(Bytes == 4, "an atomic takes 32 or 64 bits"); using type = unsigned; };
template <> struct sbl_bits_of<8> { using type = unsigned long long; };
template <typename T> struct sbl_same { using type = T; };
// clang-format on

// Repeats `change` until no other thread has come between, and gives the old value.
template <typename T, typename Change> __device__ T sbl_change(T *place, Change change) {
  using Bits = typename sbl_bits_of<sizeof(T)>::type;
  union {
    Bits bits;
    T value;
  } old, wanted;
  Bits seen = 0;
  do {
    old.bits = seen;
    wanted.value = change(old.value);
    seen = atomicCAS(reinterpret_cast<Bits *>(place), old.bits, wanted.bits);
  } while (seen != old.bits);
  return old.value;
}

#define SBL_OPERAND typename sbl_same<T>::type

template <typename T> __device__ T atomic_add(T *place, SBL_OPERAND more) {
  using Bits = typename sbl_bits_of<sizeof(T)>::type;
  if constexpr (T(0.5) != T(0))
    return atomicAdd(place, more);
  else
    return T(atomicAdd(reinterpret_cast<Bits *>(place), Bits(more)));
}

template <typename T> __device__ T atomic_or(T *place, SBL_OPERAND bits) {
  using Bits = typename sbl_bits_of<sizeof(T)>::type;
  return T(atomicOr(reinterpret_cast<Bits *>(place), Bits(bits | 0)));
}

template <typename T> __device__ T atomic_and(T *place, SBL_OPERAND bits) {
  using Bits = typename sbl_bits_of<sizeof(T)>::type;
  return T(atomicAnd(reinterpret_cast<Bits *>(place), Bits(bits | 0)));
}

template <typename T> __device__ T atomic_min(T *place, SBL_OPERAND value) {
  if constexpr (sizeof(T) == 4 && T(0.5) == T(0))
    return atomicMin(place, value);
  else
    return sbl_change(place, [=](T old) { return value < old ? value : old; });
}

template <typename T> __device__ T atomic_max(T *place, SBL_OPERAND value) {
  if constexpr (sizeof(T) == 4 && T(0.5) == T(0))
    return atomicMax(place, value);
  else
    return sbl_change(place, [=](T old) { return value > old ? value : old; });
}

template <typename T> __device__ T atomic_exchange(T *place, SBL_OPERAND value) {
  return sbl_change(place, [=](T) { return value; });
}

template <typename T> __device__ T atomic_cas(T *place, SBL_OPERAND expected, SBL_OPERAND value) {
  return sbl_change(place, [=](T old) { return old == expected ? value : old; });
}

// Unlike CUDA's own, these take any mix of types, as they do on the CPU.
template <typename A, typename B> __device__ auto sbl_lesser(A a, B b) {
  return b < a || a != a ? b : a;
}
template <typename A, typename B> __device__ auto sbl_greater(A a, B b) {
  return b > a || a != a ? b : a;
}
#define min(a, b) sbl_lesser(a, b)
#define max(a, b) sbl_greater(a, b)

// Joins each thread's share of a reduction into `place`.
#define SBL_KEEP(join, place, value)                                                           \
  {                                                                                            \
    auto sbl_joined = block_join(value, [](auto a, auto b) { return SBL_JOIN_##join(a, b); }); \
    if (threadIdx.x == 0) atomic_##join(place, sbl_joined);                                    \
  }
#define SBL_JOIN_add(a, b) ((a) + (b))
#define SBL_JOIN_min sbl_lesser
#define SBL_JOIN_max sbl_greater

#else

#include <omp.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// sqrt of an f32 is an f32, as on a GPU.
#ifdef __cplusplus
#include "user/c_in_cpp.h"
#else
#include <tgmath.h>
#undef I
#undef complex
#define abs(x) \
  _Generic((x), float : fabsf, double : fabs, long : labs, long long : llabs, default : abs)(x)
#endif

#define SBL_BODY static inline __attribute__((always_inline))
#define __device__

#define SBL_WORD_AT(place)                                                 \
  ({                                                                       \
    _Static_assert(sizeof *(place) >= 4, "an atomic takes 32 or 64 bits"); \
    (place);                                                               \
  })

#define SBL_CHANGE(place, first, second, change)                                             \
  ({                                                                                         \
    __auto_type sbl_place = SBL_WORD_AT(place);                                              \
    __typeof__(*sbl_place) sbl_first = (first), sbl_second = (second), sbl_old, sbl_wanted;  \
    __atomic_load(sbl_place, &sbl_old, __ATOMIC_RELAXED);                                    \
    do                                                                                       \
      sbl_wanted = (change);                                                                 \
    while (!__atomic_compare_exchange(sbl_place, &sbl_old, &sbl_wanted, 0, __ATOMIC_RELAXED, \
                                      __ATOMIC_RELAXED));                                    \
    sbl_old;                                                                                 \
  })

#define atomic_add(place, more)                           \
  ({                                                      \
    __auto_type sbl_total = SBL_WORD_AT(place);           \
    __typeof__(*sbl_total) sbl_more = (more), sbl_before; \
    _Pragma("omp atomic capture") {                       \
      sbl_before = *sbl_total;                            \
      *sbl_total += sbl_more;                             \
    }                                                     \
    sbl_before;                                           \
  })
#define atomic_or(place, bits) __atomic_fetch_or(SBL_WORD_AT(place), bits, __ATOMIC_RELAXED)
#define atomic_and(place, bits) __atomic_fetch_and(SBL_WORD_AT(place), bits, __ATOMIC_RELAXED)
#define atomic_min(place, value) \
  SBL_CHANGE(place, value, 0, sbl_first < sbl_old ? sbl_first : sbl_old)
#define atomic_max(place, value) \
  SBL_CHANGE(place, value, 0, sbl_first > sbl_old ? sbl_first : sbl_old)
#define atomic_exchange(place, value) SBL_CHANGE(place, value, 0, sbl_first)
#define atomic_cas(place, expected, value) \
  SBL_CHANGE(place, expected, value, sbl_old == sbl_first ? sbl_second : sbl_old)

// Each use has names of its own, so that one may be inside another.
#define SBL_PICK(a, order, b, number) SBL_PICK_NAMED(a, order, b, number)
#define SBL_PICK_NAMED(a, order, b, n)                                     \
  ({                                                                       \
    __auto_type sbl_a##n = (a);                                            \
    __auto_type sbl_b##n = (b);                                            \
    sbl_b##n order sbl_a##n || sbl_a##n != sbl_a##n ? sbl_b##n : sbl_a##n; \
  })
#define min(a, b) SBL_PICK(a, <, b, __COUNTER__)
#define max(a, b) SBL_PICK(a, >, b, __COUNTER__)
#define rsqrt(x) (1 / sqrt(x))
#define rsqrtf(x) (1 / sqrtf(x))

// A kernel's chunk has a place of its own, and a method's chunks share one.
#define SBL_KEEP(join, place, value) \
  if (SBL_SHARES_SUMS)               \
    atomic_##join(place, value);     \
  else                               \
    *(place) = (value);

#endif

#define SBL_GOLDEN 0x9e3779b97f4a7c15UL

// In [0, 1). The same two numbers give the same answer, on either device.
SBL_HOT_CODE f64 random_unit(u64 seed, u64 counter) {
  return (f64)(sbl_mix(sbl_mix(seed + 1) + (counter + 1) * SBL_GOLDEN) >> 11) * 0x1p-53;
}
