// Makes a .cu file plain C++ for the emulator. The build includes it ahead of the file.
// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's
#pragma once

#include "emulator/hooks.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SBL_EMULATED
#define __host__
#define __device__
#define __forceinline__ __attribute__((always_inline)) inline
#define EMULATED_INSTRUCTION __forceinline__ // each use is counted apart
#define __constant__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __shared__ thread_local // the scheduler swaps this file's thread-local bytes between blocks

#define SBL_BOUNDED_KERNEL(name, Arguments, most_threads) EMULATED_KERNEL(name, Arguments)
#define EMULATED_KERNEL(name, Arguments)                                                       \
  static void name##_body(const Arguments &args);                                              \
  EMULATOR_EXPORT const EmulatedKernel name = {                                                \
      sizeof(Arguments),                                                                       \
      [](const void *arguments) { name##_body(*static_cast<const Arguments *>(arguments)); }}; \
  static void name##_body([[maybe_unused]] const Arguments &args)

// Calling this makes the loader allocate the thread-local bytes.
EMULATOR_EXPORT void *emulated_shared_anchor() {
  static thread_local char anchor;
  return &anchor;
}

#define SBL_GUARD(name) emulator_guard(#name)
#define malloc emulator_malloc
#define free emulator_free

#define threadIdx (emulator_place().thread)
#define blockIdx (emulator_place().block)
#define blockDim (emulator_place().block_size)
#define gridDim (emulator_place().grid_size)
constexpr int warpSize = 32;

template <typename T> T *dynamic_shared() {
  return static_cast<T *>(emulator_dynamic_shared());
}

template <typename T> T min(T a, T b) {
  return b < a ? b : a;
}

template <typename T> T max(T a, T b) {
  return a < b ? b : a;
}

// clang-format off
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline int __ffsll(long long bits) { return __builtin_ffsll(bits); }
inline long long __double_as_longlong(double value) { long long bits = 0; memcpy(&bits, &value, sizeof bits); return bits; }
inline int __clz(int bits) { return bits ? __builtin_clz(bits) : 32; }
inline int __clzll(long long bits) { return bits ? __builtin_clzll(bits) : 64; }

inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline float quick_rsqrt(float x) { return rsqrtf(x); }
template <typename T> T rsqrt(T x) { return 1 / sqrt(x); }
inline float __fdividef(float a, float b) { return a / b; }

// g++ would cut a struct's load into one for each member, and drop a load that repeats another. Without noipa it would
// move a scalar's load to the caller, where it would count again.
template <typename T> __attribute__((noipa, no_sanitize("thread"))) // NOLINT(clang-diagnostic-unknown-attributes)
void emulated_copy(T *to, const T *from) {
  __builtin_memcpy(static_cast<void *>(to), from, sizeof(T));
}
template <typename T> EMULATED_INSTRUCTION void copy_whole(T *to, const T *from) {
  emulator_before_load(from, sizeof(T));
  emulator_before_store(to, sizeof(T));
  emulated_copy(to, from);
}

#define EMULATED_VECTOR(T, name, bytes, parameters, ...) \
  struct alignas(bytes) name { \
    T __VA_ARGS__; \
    name() = default; \
    EMULATED_INSTRUCTION name parameters {} \
    EMULATED_INSTRUCTION name(const name &other) { copy_whole(this, &other); } \
    EMULATED_INSTRUCTION name &operator=(const name &other) { copy_whole(this, &other); return *this; } \
  }; \
  template <typename... Parts> name make_##name(Parts... parts) { return {static_cast<T>(parts)...}; }
#define EMULATED_PAIR(T) (T a, T b = 0) : x(a), y(b)
#define EMULATED_QUAD(T) (T a, T b = 0, T c = 0, T d = 0) : x(a), y(b), z(c), w(d)
EMULATED_VECTOR(float, float2, 8, EMULATED_PAIR(float), x, y)
EMULATED_VECTOR(float, float4, 16, EMULATED_QUAD(float), x, y, z, w)
EMULATED_VECTOR(double, double2, 16, EMULATED_PAIR(double), x, y)
EMULATED_VECTOR(int, int2, 8, EMULATED_PAIR(int), x, y)
EMULATED_VECTOR(int, int4, 16, EMULATED_QUAD(int), x, y, z, w)

template <typename T> EMULATED_INSTRUCTION T load_whole(const T *address) {
  T value;
  emulator_before_load(address, sizeof(T));
  emulated_copy(&value, address);
  return value;
}
template <typename T> EMULATED_INSTRUCTION void store_whole(T *address, T value) {
  emulator_before_store(address, sizeof(T));
  emulated_copy(address, &value);
}
template <typename T> EMULATED_INSTRUCTION T __ldg(const T *address) { return load_whole(address); }
template <typename T> EMULATED_INSTRUCTION T __ldcs(const T *address) { return load_whole(address); }
template <typename T> EMULATED_INSTRUCTION T __ldcg(const T *address) { return load_whole(address); }

// Fibers see memory in one order, so a fence only has to stop the compiler, as any call does.
inline void __threadfence() { emulator_fence(); }
inline void acquire_fence() { emulator_fence(); }
inline void release_fence() { emulator_fence(); }
inline void __threadfence_block() { __threadfence(); }
inline void __nanosleep(unsigned) { emulator_sleep(); }
[[noreturn]] inline void __trap() { emulator_trap(); }
// clang-format on

#undef assert
#define assert(condition) ((condition) ? static_cast<void>(0) : __trap())
#define __syncthreads() static_cast<void>(emulator_barrier(__COUNTER__, false))
#define __syncthreads_count(predicate) static_cast<int>(emulator_barrier(__COUNTER__, predicate))
#define __syncthreads_or(predicate) (emulator_barrier(__COUNTER__, predicate) != 0)
#define __syncthreads_and(predicate) (emulator_barrier(__COUNTER__, !(predicate)) == 0)
#define __activemask() emulator_active_mask(__COUNTER__)

namespace emulated {

inline unsigned lane() {
  EmulatedPlace place = emulator_place();
  return (place.thread.x +
          place.block_size.x * (place.thread.y + place.block_size.y * place.thread.z)) %
         warpSize;
}

template <typename T> uint64_t to_bits(T value) {
  static_assert(sizeof(T) <= sizeof(uint64_t));
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof value);
  return bits;
}

template <typename T> T shuffle(unsigned mask, T value, unsigned source_lane) {
  uint64_t bits = emulator_warp_call(WarpCall::Shuffle, mask, to_bits(value), source_lane);
  memcpy(&value, &bits, sizeof value);
  return value;
}

// Not instrumented, so that no other fiber runs between the read and the write.
template <typename T, typename Change>
__attribute__((no_sanitize("thread"))) T change_word(T *address, T operand, T other,
                                                     Change change) {
  T old = *address;
  *address = change(old, operand, other);
  if (to_bits(*address) != to_bits(old)) emulator_progress();
  return old;
}

template <typename T, typename Change>
EMULATED_INSTRUCTION T atomically(T *address, T operand, T other, Change change) {
  emulator_before_atomic(address, sizeof(T), false);
  return change_word(address, operand, other, change);
}

template <typename T> struct same { using type = T; };

} // namespace emulated

inline void __syncwarp(unsigned mask = ~0U) {
  emulator_warp_call(WarpCall::Sync, mask, 0, 0);
}

// A warp is cut into parts of `width` lanes. A source outside the caller's part gives its own
// value.
template <typename T> T __shfl_sync(unsigned mask, T value, int source, int width = warpSize) {
  return emulated::shuffle(mask, value, (emulated::lane() & -width) | (source & (width - 1)));
}

template <typename T> T __shfl_up_sync(unsigned mask, T value, unsigned by, int width = warpSize) {
  unsigned lane = emulated::lane();
  return emulated::shuffle(mask, value, lane % width >= by ? lane - by : lane);
}

template <typename T>
T __shfl_down_sync(unsigned mask, T value, unsigned by, int width = warpSize) {
  unsigned lane = emulated::lane();
  return emulated::shuffle(mask, value, lane % width + by < unsigned(width) ? lane + by : lane);
}

// Here the source may also be in an earlier part.
template <typename T> T __shfl_xor_sync(unsigned mask, T value, int bits, int width = warpSize) {
  unsigned lane = emulated::lane();
  return emulated::shuffle(mask, value, (lane ^ bits) <= (lane | (width - 1)) ? lane ^ bits : lane);
}

inline unsigned __ballot_sync(unsigned mask, int predicate) {
  return static_cast<unsigned>(emulator_warp_call(WarpCall::Ballot, mask, predicate != 0, 0));
}

inline int __any_sync(unsigned mask, int predicate) {
  return __ballot_sync(mask, predicate) != 0;
}

inline int __all_sync(unsigned mask, int predicate) {
  return __ballot_sync(mask, !predicate) == 0;
}

template <typename T> unsigned __match_any_sync(unsigned mask, T value) {
  return static_cast<unsigned>(
      emulator_warp_call(WarpCall::MatchAny, mask, emulated::to_bits(value), 0));
}

inline unsigned __reduce_or_sync(unsigned mask, unsigned value) {
  return static_cast<unsigned>(emulator_warp_call(WarpCall::ReduceOr, mask, value, 0));
}

// It may be preempted as an atomic is, since it reads what others are changing.
EMULATED_INSTRUCTION unsigned long sbl_device_load(const unsigned long *word) {
  unsigned long value = 0;
  emulator_before_atomic(word, sizeof *word, true);
  emulated_copy(&value, word);
  return value;
}

#define EMULATED_ATOMIC(name, result)                                                            \
  template <typename T>                                                                          \
  EMULATED_INSTRUCTION T name(T *address, typename emulated::same<T>::type operand) {            \
    return emulated::atomically(address, operand, operand,                                       \
                                []([[maybe_unused]] T old, T value, T) -> T { return result; }); \
  }

EMULATED_ATOMIC(atomicAdd, old + value)
EMULATED_ATOMIC(atomicSub, old - value)
EMULATED_ATOMIC(atomicAnd, (old & value))
EMULATED_ATOMIC(atomicOr, old | value)
EMULATED_ATOMIC(atomicXor, old ^ value)
EMULATED_ATOMIC(atomicMin, min(old, value))
EMULATED_ATOMIC(atomicMax, max(old, value))
EMULATED_ATOMIC(atomicExch, value)

template <typename T>
EMULATED_INSTRUCTION T atomicCAS(T *address, typename emulated::same<T>::type expected,
                                 typename emulated::same<T>::type wanted) {
  return emulated::atomically(address, expected, wanted,
                              [](T old, T a, T b) { return old == a ? b : old; });
}
// NOLINTEND(bugprone-reserved-identifier)
