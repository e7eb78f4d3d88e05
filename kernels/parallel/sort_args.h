// One pass of the GPU's stable radix sort, from the least digit up.
#pragma once

#include "core/portable.h"

// A block takes a tile. An odd share for each thread avoids bank conflicts.
enum { SBL_SORT_BLOCK = 256, SBL_SORT_ITEMS = 13, SBL_SORT_TILE = SBL_SORT_BLOCK * SBL_SORT_ITEMS };
enum { SBL_MOST_DIGIT_BITS = 8 }; // a thread for each digit

typedef struct {
  sbl_u64 count;
  int shift, bits;
  sbl_u64 *starts; // by digit and then tile, and one more: counts, and then their prefix sums
  const sbl_u64 *keys, *values;
  sbl_u64 *sorted_keys, *sorted_values;
} sbl_digit_args;
