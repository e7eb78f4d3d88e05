// What the emulated GPU counts. None of it depends on a card. docs/gpu.md has the definitions.
#pragma once

#include <stdint.h>

typedef struct {
  uint64_t requests, sectors, lanes; // of global memory
  uint64_t bank_conflicts, atomics, fences;
  uint64_t library_calls; // whose work is not counted
} sbl_counts;

// Adds the difference between two readings.
static inline void sbl_add_counts(sbl_counts *sum, const sbl_counts *from, const sbl_counts *to) {
  sum->requests += to->requests - from->requests;
  sum->sectors += to->sectors - from->sectors;
  sum->lanes += to->lanes - from->lanes;
  sum->bank_conflicts += to->bank_conflicts - from->bank_conflicts;
  sum->atomics += to->atomics - from->atomics;
  sum->fences += to->fences - from->fences;
  sum->library_calls += to->library_calls - from->library_calls;
}

static inline double sbl_lanes_per_request(const sbl_counts *counts) {
  return counts->requests ? (double)counts->lanes / (double)counts->requests : 0;
}
