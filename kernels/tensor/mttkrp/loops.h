// MTTKRP's inner loop on the CPU. There is one for each vector level and type.
#pragma once

#include "tensor/mttkrp/layout.h"

// Where a thread adds its terms.
typedef struct {
  char *out;
  uint32_t first_row, end_row; // the entries of other rows are passed over
  uint32_t shared_row;         // goes to `carry` instead; UINT32_MAX for none
  char *carry;
  bool is_atomic;
} sbl_mttkrp_target;

typedef void sbl_mttkrp_loop(const sbl_mttkrp_job *job, sbl_mttkrp_target target, uint64_t chunk);
