// The steps that move a dense array's elements, which they know only by their size.
#pragma once

#include "core/element.h"
#include "parallel/step.h"

typedef struct {
  sbl_work work; // the elements that are written
  sbl_u64 element_bytes, width;
  const void *from;
  void *to;
  sbl_u64 from_stride, to_stride;
  // The rows, or the columns, that are read: valid positions from 1, or NULL for the first ones.
  const void *rows, *columns;
  sbl_dtype position_dtype;
} sbl_take_args;

SBL_TYPED_CODE void sbl_move_element(void *to, sbl_u64 at, const void *from, sbl_u64 source,
                                     sbl_u64 bytes) {
  if (bytes == 8) ((sbl_u64 *)to)[at] = ((const sbl_u64 *)from)[source];
  if (bytes == 4) ((sbl_u32 *)to)[at] = ((const sbl_u32 *)from)[source];
  if (bytes == 1) ((sbl_u8 *)to)[at] = ((const sbl_u8 *)from)[source];
}

SBL_HOT_CODE sbl_u64 sbl_position_at(const void *positions, sbl_dtype dtype, sbl_u64 i) {
  return (sbl_u64)(dtype == SBL_I32 ? ((const sbl_i32 *)positions)[i]
                                    : ((const sbl_i64 *)positions)[i]) -
         1;
}

SBL_TYPED_CODE void sbl_take_elements(const sbl_take_args *args, sbl_piece piece, sbl_u64 bytes) {
  sbl_u64 row = piece.first / args->width;
  for (sbl_u64 i = piece.first, column = i - row * args->width; i < piece.end; row++, column = 0) {
    sbl_u64 end = column + piece.end - i < args->width ? column + piece.end - i : args->width;
    sbl_u64 source = (args->rows ? sbl_position_at(args->rows, args->position_dtype, row) : row) *
                     args->from_stride;
    sbl_u64 at = row * args->to_stride;
    i += end - column;
#ifndef SBL_DEVICE_CODE
    if (!args->columns && (end - column) * bytes >= 64) {
      __builtin_memcpy((char *)args->to + (at + column) * bytes,
                       (const char *)args->from + (source + column) * bytes,
                       (end - column) * bytes);
      continue;
    }
#endif
    if (!args->columns) {
      for (sbl_u64 c = column; c < end; c++)
        sbl_move_element(args->to, at + c, args->from, source + c, bytes);
    } else if (args->position_dtype == SBL_I32) {
      for (sbl_u64 c = column; c < end; c++)
        sbl_move_element(args->to, at + c, args->from,
                         source + sbl_position_at(args->columns, SBL_I32, c), bytes);
    } else {
      for (sbl_u64 c = column; c < end; c++)
        sbl_move_element(args->to, at + c, args->from,
                         source + sbl_position_at(args->columns, SBL_I64, c), bytes);
    }
  }
}

SBL_STEP(dense, dense_take, sbl_take_args) {
  if (args->element_bytes == 8) sbl_take_elements(args, piece, 8);
  if (args->element_bytes == 4) sbl_take_elements(args, piece, 4);
  if (args->element_bytes == 1) sbl_take_elements(args, piece, 1);
}

// A transpose goes by square tiles. A GPU's block takes one, in dense.cu.
enum { SBL_TRANSPOSE_BLOCK = 256, SBL_TRANSPOSE_TILE = 64 };

typedef struct {
  sbl_u64 element_bytes, rows, columns;
  const void *input;
  void *output;
} sbl_transpose_args;
