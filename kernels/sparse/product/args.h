// What the product's kernels share on both devices.
//
// `balanced` cuts the merge path (Merrill and Garland, 2016; see storage.h) into equal pieces. A
// piece writes the rows that end in it. What it has added up of its last row, which goes on, is its
// carry, and the carries are then added to their rows in order. So no sum depends on the threads.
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
  sbl_u64 group;       // on a GPU, the most carries of one row that are first added up together
  unsigned lanes;      // on a GPU, the threads that share a row or a piece
} sbl_product_args;

enum { SBL_PRODUCT_BLOCK = 256 }; // which takes one piece of an SpMV
enum { SBL_CARRY_RADIX = 32 };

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

// Whether the `group` pieces from `first` all carry into one row.
SBL_HOT_CODE int sbl_is_one_row(const sbl_product_args *args, sbl_u64 first, sbl_u64 group) {
  return first + group <= sbl_piece_count(args->path) &&
         args->first_rows[first + 1] == args->first_rows[first + group];
}

// Over each column of each group. A tree of these spares one thread from adding all of a hub's
// carries.
SBL_STEP(product, product_group_carries, sbl_product_args) {
  sbl_dtype dtype = args->a.dtype;
  for (sbl_u64 item = piece.first; item < piece.end; item++) {
    sbl_u64 p = item / args->width * args->group;
    sbl_u64 at = p * args->width + item % args->width;
    if (!sbl_is_one_row(args, p, args->group)) continue;
    double sum = 0;
    for (unsigned k = 0; k < SBL_CARRY_RADIX; k++)
      sum += sbl_element_real(args->carries, dtype,
                              at + k * (args->group / SBL_CARRY_RADIX) * args->width);
    sbl_set_real(args->carries, dtype, at, sum);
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
    for (sbl_u64 step = 1; args->first_rows[p + 1] == row; p += step) {
      sum += sbl_element_real(args->carries, dtype, p * args->width + column);
      for (step = 1; step < args->group && (p & (step * SBL_CARRY_RADIX - 1)) == 0 &&
                     sbl_is_one_row(args, p, step * SBL_CARRY_RADIX);)
        step *= SBL_CARRY_RADIX;
    }
    sbl_set_real(args->out, dtype, row * args->width + column, sum);
  }
}
