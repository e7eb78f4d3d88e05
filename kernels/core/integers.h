// Small integer helpers.
#pragma once

#include <stdint.h>

#define SBL_COUNT(array) (sizeof(array) / sizeof *(array))

static inline uint64_t sbl_min(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

static inline uint64_t sbl_max(uint64_t a, uint64_t b) {
  return a > b ? a : b;
}

static inline uint64_t sbl_clamp(uint64_t value, uint64_t least, uint64_t most) {
  return sbl_min(sbl_max(value, least), most);
}

static inline uint64_t sbl_divide_up(uint64_t value, uint64_t divisor) {
  return value / divisor + (value % divisor != 0);
}

static inline uint64_t sbl_round_up(uint64_t value, uint64_t multiple) {
  return sbl_divide_up(value, multiple) * multiple;
}

// The number of bits needed to write `value`: 0 for 0, 3 for 7.
static inline int sbl_bit_width(uint64_t value) {
  return value ? 64 - __builtin_clzll(value) : 0;
}

// Where share `part` of `count` items begins when they are cut into `parts` even shares.
static inline uint64_t sbl_share_start(uint64_t count, uint64_t part, uint64_t parts) {
  return count / parts * part + sbl_min(part, count % parts);
}

// Steps of this size visit each of `count` places once, and far from the last few.
static inline uint64_t sbl_spreading_stride(uint64_t count) {
  for (uint64_t stride = count * 618 / 1000 + 1;; stride++) {
    uint64_t divisor = stride;
    for (uint64_t rest = count; rest;) {
      uint64_t next = divisor % rest;
      divisor = rest;
      rest = next;
    }
    if (divisor == 1) return stride;
  }
}
