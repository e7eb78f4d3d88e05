// What the product's kernels share on both devices.
//
// `balanced` cuts the path through the array (see storage.h) into equal pieces. A piece writes the
// rows that end in it. What it has added up of its last row, which goes on, is its carry, and the
// carries are then added to their rows in order. So no sum depends on the threads.
#pragma once

#include "array/storage.h"
#include "parallel/step.h"

typedef struct {
  sbl_work work; // of the step that is run
  sbl_work path;
  sbl_storage a;
  sbl_u64 width;
  const void *b;
  void *out;
  sbl_u32 *first_rows; // of each piece, and then the number of rows; NULL for `rows`
  void *carries;       // `width` for each piece
  unsigned lanes;      // on a GPU, the threads that share a row or a piece
} sbl_product_args;

// A GPU's block takes one piece of an SpMV. An odd share for each thread avoids bank conflicts.
enum { SBL_PRODUCT_BLOCK = 256, SBL_THREAD_STEPS = 7 };
enum { SBL_BLOCK_STEPS = SBL_PRODUCT_BLOCK * SBL_THREAD_STEPS };

SBL_SHARED_CODE sbl_place sbl_piece_start(const sbl_product_args *args, sbl_u64 piece) {
  sbl_u64 position = piece * args->path.grain;
  sbl_place place = {args->first_rows[piece], 0};
  place.entry = (position < args->path.items ? position : args->path.items) - place.line;
  return place;
}

// Over the pieces and one more.
SBL_STEP(product, product_find_rows, sbl_product_args) {
  for (sbl_u64 p = piece.first; p < piece.end; p++) {
    sbl_u64 position = p * args->path.grain;
    args->first_rows[p] =
        (sbl_u32)(position < args->path.items ? sbl_place_at(&args->a, position).line
                                              : args->a.rows);
  }
}

// Over each column of each piece. The first piece to carry into a row adds all that row's carries.
SBL_STEP(product, product_add_carries, sbl_product_args) {
  sbl_dtype dtype = args->a.dtype;
  for (sbl_u64 item = piece.first; item < piece.end; item++) {
    sbl_u64 p = item / args->width;
    sbl_u64 column = item % args->width;
    sbl_u64 row = args->first_rows[p + 1];
    if (row == args->a.rows || (p > 0 && args->first_rows[p] == row)) continue;
    double sum = sbl_element_real(args->out, dtype, row * args->width + column);
    for (; args->first_rows[p + 1] == row; p++)
      sum += sbl_element_real(args->carries, dtype, p * args->width + column);
    sbl_set_real(args->out, dtype, row * args->width + column, sum);
  }
}
