// The inner loops on the CPU. There is one table for each vector level.
#pragma once

#include "spatter/spatter_args.h"

#include <stdbool.h>

// Each does the steps, or the elements, `first` up to `end`.
typedef struct {
  bool has_gathers, has_scatters; // as vector instructions
  void (*pattern)(const sbl_pattern_args *args, sbl_spatter_method method, sbl_u64 first,
                  sbl_u64 end);
  void (*index)(const sbl_index_args *args, bool by_vectors, sbl_u64 first, sbl_u64 end);
  // Both ends are multiples of 32. The other way is to write past the cache, or to read as four
  // streams. It returns the sum that reading makes.
  double (*ceiling)(const sbl_ceiling_args *args, bool other_way, sbl_u64 first, sbl_u64 end);
} sbl_spatter_loops;

const sbl_spatter_loops *sbl_spatter_loops_here(void);
