// The arguments of MTTKRP's kernels on a GPU.
#pragma once

#include "core/element.h"
#include "parallel/step.h"
#include "tensor/blco.h"

enum { SBL_MTTKRP_BLOCK = 256, SBL_PACK_BYTES = 16 };

typedef struct {
  sbl_blco x;               // the entries of this launch
  int modes[SBL_MAX_ORDER]; // the output's, and then the others
  sbl_u32 rank;
  sbl_u32 lanes;                      // that share an entry: a power of two, up to a warp
  int is_packed;                      // each takes SBL_PACK_BYTES of a row, and not one column
  const void *factors[SBL_MAX_ORDER]; // in the order of `modes`
  void *out;
  sbl_u32 partitions, slots; // of `hierarchical`: copies of the output, and rows in a block's cache
  sbl_u64 copy_elements;
} sbl_mttkrp_args;

typedef struct {
  sbl_work work; // the elements of one copy
  sbl_dtype copy_dtype, dtype;
  sbl_u32 count;
  const void *copies;
  void *out;
} sbl_copies_args;

SBL_STEP(mttkrp, mttkrp_add_copies, sbl_copies_args) {
  for (sbl_u64 i = piece.first; i < piece.end; i++) {
    double sum = 0;
    for (sbl_u64 copy = 0; copy < args->count; copy++)
      sum += sbl_element_real(args->copies, args->copy_dtype, copy * args->work.items + i);
    sbl_set_real(args->out, args->dtype, i, sum);
  }
}
