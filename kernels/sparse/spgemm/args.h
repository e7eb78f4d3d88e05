// What SpGEMM's kernels share on both devices.
#pragma once

#include "array/storage.h"
#include "parallel/step.h"

typedef struct {
  sbl_work work;         // the rows
  sbl_storage a, b, out; // the rows are counted while `out` has no offsets, and then filled
  sbl_u64 *products,
      *lengths;      // by row. On the CPU they are one array, and the second replaces the first
  int takes_longest; // spgemm_count_products gives a row's longest row of `b`, not all of them

  // On a GPU, the rows that warps take are listed from the front, and those of blocks from the
  // back.
  sbl_u64 most_for_a_warp; // products
  sbl_u32 *listed;
  sbl_u64 *tickets;
  double *sums; // `sums_a_block` for each block
  sbl_u64 sums_a_block;
} sbl_spgemm_args;

enum { SBL_WARP_ROWS, SBL_BLOCK_ROWS, SBL_ROWS_COUNTED, SBL_ROWS_FILLED, SBL_TICKETS };

enum { SBL_SPGEMM_BLOCK = 256, SBL_WARP_PRODUCTS = 128, SBL_THREAD_ENTRIES = 6 };

// A block's bitmap covers a window of the columns. An odd share of its words avoids bank conflicts.
enum { SBL_WINDOW_SHARE = 29, SBL_WINDOW_COLUMNS = 32 * SBL_WINDOW_SHARE * SBL_SPGEMM_BLOCK };

SBL_STEP(spgemm, spgemm_count_products, sbl_spgemm_args) {
  for (sbl_u64 row = piece.first; row < piece.end; row++) {
    sbl_u64 count = 0;
    for (sbl_u64 e = sbl_offset(&args->a, row), end = sbl_offset(&args->a, row + 1); e < end; e++) {
      sbl_u64 length =
          sbl_offset(&args->b, args->a.indices[e] + 1UL) - sbl_offset(&args->b, args->a.indices[e]);
      count = !args->takes_longest ? count + length : length > count ? length : count;
    }
    args->products[row] = count;
  }
}
