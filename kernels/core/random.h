// Counter-based random numbers (Philox 4x32-10). A draw depends only on the seed, its stream and
// its index, so data comes out the same for any number of threads.
#pragma once

#include "core/portable.h"

#define R123_USE_SSE 0 // Philox has no use for it, and its C++ throws
#include <Random123/philox.h>
#include <stdint.h>

// One for each use, so that two generators given the same seed are still independent.
typedef enum {
  SBL_STREAM_ARRAY,
  SBL_STREAM_EDGES,
  SBL_STREAM_WEIGHTS,
  SBL_STREAM_PERMUTATION,
  SBL_STREAM_ROWS,
  SBL_STREAM_COLUMNS,
  SBL_STREAM_VALUES,
} sbl_random_stream;

typedef philox4x32_ctr_t sbl_random_bits; // four 32-bit words, in .v

// `round` gives further draws for the same index.
SBL_HOT_CODE sbl_random_bits sbl_random(uint64_t seed, sbl_random_stream stream, uint64_t index,
                                        uint32_t round) {
  philox4x32_ctr_t counter = {{(uint32_t)index, (uint32_t)(index >> 32), round, (uint32_t)stream}};
  philox4x32_key_t key = {{(uint32_t)seed, (uint32_t)(seed >> 32)}};
  return philox4x32(counter, key);
}

// Uniform in [0, 1), with `precision` random bits: 53 for a double, 24 for a float.
SBL_HOT_CODE double sbl_random_unit(sbl_random_bits bits, int precision) {
  uint64_t word = (uint64_t)bits.v[0] << 32 | bits.v[1];
  return (double)(word >> (64 - precision)) / (double)(1ULL << precision);
}

// Uniform in [0, bound).
SBL_HOT_CODE uint64_t sbl_random_below(sbl_random_bits bits, uint64_t bound) {
  uint64_t word = (uint64_t)bits.v[0] << 32 | bits.v[1];
  return (uint64_t)((unsigned __int128)word * bound >> 64);
}
