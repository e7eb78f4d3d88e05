// Atomics and bit counting for code that runs on both devices.
//
// On the CPU each of these is sequentially consistent, so a fence has nothing to add. On a GPU they
// are relaxed, and every ordering that matters is a fence with a comment. sbl_acquire_fence keeps
// later accesses after earlier loads, and sbl_release_fence keeps later stores after earlier
// accesses. Only sbl_fence keeps a later load after an earlier store.
#pragma once

#include "core/portable.h"

#ifdef SBL_DEVICE_CODE
#include "cuda/kernel.cuh"
#endif

// clang-format off
#ifdef SBL_DEVICE_CODE

#define SBL_WORD(pointer) reinterpret_cast<unsigned long long *>(pointer)
SBL_HOT_CODE sbl_u64 sbl_load(const sbl_u64 *word) { return sbl_device_load(word); }
SBL_HOT_CODE void sbl_store(sbl_u64 *word, sbl_u64 value) { atomicExch(SBL_WORD(word), value); }
SBL_HOT_CODE void sbl_store_relaxed(sbl_u64 *word, sbl_u64 value) { sbl_store(word, value); }
SBL_HOT_CODE sbl_u64 sbl_fetch_add(sbl_u64 *word, sbl_u64 more) { return atomicAdd(SBL_WORD(word), more); }
SBL_HOT_CODE sbl_u64 sbl_fetch_or(sbl_u64 *word, sbl_u64 bits) { return atomicOr(SBL_WORD(word), bits); }
SBL_HOT_CODE sbl_u64 sbl_fetch_and(sbl_u64 *word, sbl_u64 bits) { return atomicAnd(SBL_WORD(word), bits); }
SBL_HOT_CODE int sbl_replace(sbl_u64 *word, sbl_u64 old, sbl_u64 value) { return atomicCAS(SBL_WORD(word), old, value) == old; }
SBL_HOT_CODE void sbl_fence(void) { __threadfence(); }
SBL_HOT_CODE void sbl_acquire_fence(void) { acquire_fence(); }
SBL_HOT_CODE void sbl_release_fence(void) { release_fence(); }
SBL_HOT_CODE void sbl_pause(void) { __nanosleep(200); }
SBL_HOT_CODE unsigned sbl_count_bits(sbl_u64 bits) { return __popcll(bits); }
SBL_HOT_CODE unsigned sbl_lowest_bit(sbl_u64 bits) { return __ffsll(static_cast<long long>(bits)) - 1; }

#else

#include <sched.h>

SBL_HOT_CODE sbl_u64 sbl_load(const sbl_u64 *word) { return __atomic_load_n(word, __ATOMIC_SEQ_CST); }
SBL_HOT_CODE void sbl_store(sbl_u64 *word, sbl_u64 value) { __atomic_store_n(word, value, __ATOMIC_SEQ_CST); }
SBL_HOT_CODE void sbl_store_relaxed(sbl_u64 *word, sbl_u64 value) { __atomic_store_n(word, value, __ATOMIC_RELAXED); }
SBL_HOT_CODE sbl_u64 sbl_fetch_add(sbl_u64 *word, sbl_u64 more) { return __atomic_fetch_add(word, more, __ATOMIC_SEQ_CST); }
SBL_HOT_CODE sbl_u64 sbl_fetch_or(sbl_u64 *word, sbl_u64 bits) { return __atomic_fetch_or(word, bits, __ATOMIC_SEQ_CST); }
SBL_HOT_CODE sbl_u64 sbl_fetch_and(sbl_u64 *word, sbl_u64 bits) { return __atomic_fetch_and(word, bits, __ATOMIC_SEQ_CST); }
SBL_HOT_CODE int sbl_replace(sbl_u64 *word, sbl_u64 old, sbl_u64 value) { return __atomic_compare_exchange_n(word, &old, value, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); }
SBL_HOT_CODE void sbl_fence(void) {}
SBL_HOT_CODE void sbl_acquire_fence(void) {}
SBL_HOT_CODE void sbl_release_fence(void) {}
SBL_HOT_CODE void sbl_pause(void) { sched_yield(); }
SBL_HOT_CODE unsigned sbl_count_bits(sbl_u64 bits) { return (unsigned)__builtin_popcountll(bits); }
SBL_HOT_CODE unsigned sbl_lowest_bit(sbl_u64 bits) { return (unsigned)__builtin_ctzll(bits); }

#endif
// clang-format on

SBL_HOT_CODE void sbl_raise_to(sbl_u64 *word, sbl_u64 value) {
  for (sbl_u64 old = sbl_load(word); old < value && !sbl_replace(word, old, value);)
    old = sbl_load(word);
}

SBL_HOT_CODE sbl_u64 sbl_low_bits(sbl_u64 count) {
  return count >= 64 ? ~0UL : (1UL << count) - 1;
}

// How many bits are set from bit 0 up, before the first that is not.
SBL_HOT_CODE unsigned sbl_run_of_bits(sbl_u64 bits) {
  return ~bits ? sbl_lowest_bit(~bits) : 64;
}

// The lowest `count` of the bits that are set, or all of them.
SBL_HOT_CODE sbl_u64 sbl_first_set_bits(sbl_u64 bits, unsigned count) {
  if (count == 1) return bits & -bits;
  if (count >= 64) return bits;
  unsigned width = 0;
  for (unsigned step = 32; step > 0; step /= 2)
    if (sbl_count_bits(bits & sbl_low_bits(width + step)) <= count) width += step;
  return sbl_count_bits(bits) <= count ? bits : bits & sbl_low_bits(width);
}

// The first set bit at or after `start`, going round. `bits` is not 0.
SBL_HOT_CODE unsigned sbl_next_set_bit(sbl_u64 bits, unsigned start) {
  sbl_u64 later = bits & ~0UL << start % 64;
  return sbl_lowest_bit(later ? later : bits);
}

// splitmix64's finalizer.
SBL_HOT_CODE sbl_u64 sbl_mix(sbl_u64 x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9UL;
  x = (x ^ x >> 27) * 0x94d049bb133111ebUL;
  return x ^ x >> 31;
}
