// A step is linear in the five words, over bits, so many steps are a power of a 160 by 160 matrix.
// The counter does not change: 2^67 of its steps are a multiple of 2^32.
#include "workload/xorwow.h"

#include "core/cancel.h"
#include "core/integers.h"

#include <pthread.h>
#include <string.h>

enum { WORDS = 5, BITS = 32 * WORDS, BYTES = BITS / 8, SEQUENCE_POWER = 67, CHUNK = 4096 };

typedef struct {
  sbl_u32 words[WORDS];
} bits;

typedef struct {
  bits image[BITS]; // of each single bit
} matrix;

static matrix jumps[64];              // by 2^k sequences
static bits jump_by_byte[BYTES][256]; // by one sequence, for each value of each byte

static void flip(bits *into, const bits *by) {
  for (int w = 0; w < WORDS; w++)
    into->words[w] ^= by->words[w];
}

static bits apply(const matrix *map, bits state) {
  bits result = {{0}};
  for (int w = 0; w < WORDS; w++)
    for (sbl_u32 left = state.words[w]; left; left &= left - 1)
      flip(&result, &map->image[32 * w + __builtin_ctz(left)]);
  return result;
}

static matrix squared(const matrix *map) {
  matrix result;
  for (int bit = 0; bit < BITS; bit++)
    result.image[bit] = apply(map, map->image[bit]);
  return result;
}

static void make_tables(void) {
  for (int bit = 0; bit < BITS; bit++) {
    bits single = {{0}};
    sbl_xorwow state = {0};
    single.words[bit / 32] = 1U << bit % 32;
    memcpy(&state, &single, sizeof single);
    sbl_xorwow_next(&state);
    memcpy(&jumps[0].image[bit], &state, sizeof single);
  }
  for (int power = 0; power < SEQUENCE_POWER; power++)
    jumps[0] = squared(&jumps[0]);
  for (size_t k = 1; k < SBL_COUNT(jumps); k++)
    jumps[k] = squared(&jumps[k - 1]);
  for (int byte = 0; byte < BYTES; byte++)
    for (unsigned value = 1; value < 256; value++) {
      jump_by_byte[byte][value] = jump_by_byte[byte][value & (value - 1)];
      flip(&jump_by_byte[byte][value], &jumps[0].image[8 * byte + __builtin_ctz(value)]);
    }
}

static bits next_sequence(bits state) {
  bits result = {{0}};
  for (int byte = 0; byte < BYTES; byte++)
    flip(&result, &jump_by_byte[byte][state.words[byte / 4] >> byte % 4 * 8 & 255]);
  return result;
}

void sbl_xorwow_sequences(sbl_u64 seed, sbl_u64 first, sbl_u64 count, sbl_xorwow *states) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, make_tables);
  const sbl_xorwow start = sbl_xorwow_seed(seed);
#pragma omp parallel for schedule(static)
  for (sbl_u64 done = 0; done < count; done += CHUNK) {
    bits state;
    memcpy(&state, &start, sizeof state);
    for (sbl_u64 left = first + done; left; left &= left - 1)
      state = apply(&jumps[__builtin_ctzll(left)], state);
    for (sbl_u64 i = done; i < sbl_min(done + CHUNK, count) && !sbl_cancelled(); i++) {
      states[i] = start;
      memcpy(&states[i], &state, sizeof state);
      state = next_sequence(state);
    }
  }
}
