// The steps of running sums and of sorting, along the rows of a dense array.
#pragma once

#include "core/element.h"
#include "parallel/atomics.h"
#include "parallel/step.h"

typedef struct {
  sbl_work work; // an item is a part of a row
  sbl_u64 columns, parts, part_length;
  sbl_dtype dtype;
  const void *input;
  void *output;       // while it is NULL, the step sets `totals` to each part's sum
  sbl_scalar *totals; // and then they are the running sums of those
  sbl_u64 *has_wrapped;
} sbl_running_args;

// Its `number` is its place in its row.
SBL_HOT_CODE sbl_piece sbl_running_part(const sbl_running_args *args, sbl_u64 item) {
  sbl_u64 row = args->parts == 1 ? item : item / args->parts;
  sbl_u64 part = item - row * args->parts;
  sbl_u64 first = row * args->columns + part * args->part_length;
  sbl_piece found = {
      part, first, part + 1 == args->parts ? (row + 1) * args->columns : first + args->part_length};
  return found;
}

SBL_TYPED_CODE void sbl_add_up_part(const sbl_running_args *args, sbl_u64 item, sbl_dtype dtype) {
  const sbl_piece part = sbl_running_part(args, item);
  double real = args->output && part.number ? args->totals[item - 1].real : 0;
  sbl_i64 integer = args->output && part.number ? args->totals[item - 1].integer : 0;
  sbl_i64 wrong_signs = 0;
  for (sbl_u64 e = part.first; e < part.end && !sbl_is_integer(dtype); e++) {
    real += sbl_real(args->input, dtype, e);
    if (args->output) sbl_set_real(args->output, dtype, e, real);
  }
  for (sbl_u64 e = part.first; e < part.end && sbl_is_integer(dtype); e++) {
    sbl_i64 term = sbl_element(args->input, dtype, e).integer;
    sbl_i64 sum = (sbl_i64)((sbl_u64)integer + (sbl_u64)term);
    wrong_signs |= (sum ^ integer) & (sum ^ term);
    integer = sum;
    if (args->output) ((sbl_i64 *)args->output)[e] = sum;
  }
  if (args->output && args->has_wrapped && wrong_signs < 0) sbl_store(args->has_wrapped, 1);
  if (!args->output && sbl_is_integer(dtype)) args->totals[item].integer = integer;
  if (!args->output && !sbl_is_integer(dtype)) args->totals[item].real = real;
}

SBL_STEP(dense, dense_running_sums, sbl_running_args) {
#define SBL_ADD_UP_CASE(constant, name, T, U, Sum) \
  case constant: sbl_add_up_part(args, item, constant); break;
  for (sbl_u64 item = piece.first; item < piece.end; item++)
    switch (args->dtype) { SBL_DTYPES(SBL_ADD_UP_CASE) }
}

// Where a part is long, a GPU's warp takes it, in dense.cu.
enum { SBL_RUNNING_BLOCK = 256 };

// An item to sort is 32 bits of a key above the element's own place. The keys come in rounds.
typedef enum { SBL_LOW_KEYS, SBL_HIGH_KEYS, SBL_ROW_KEYS, SBL_POSITIONS } sbl_sort_round;

typedef struct {
  sbl_work work;
  sbl_sort_round round;
  int is_first, descending;
  sbl_dtype dtype;
  sbl_u32 columns;
  const void *input;
  sbl_u64 *items;
} sbl_sort_key_args;

// The keys are in the order of the elements. Only a type of 8 bytes has a low half.
SBL_HOT_CODE sbl_u64 sbl_sort_key(const sbl_sort_key_args *args, sbl_u64 place) {
  const sbl_u64 sign = 1UL << 63;
  sbl_scalar value = sbl_element(args->input, args->dtype, place);
  sbl_u64 key = (sbl_u64)value.integer << (sbl_dtype_bytes(args->dtype) == 8 ? 0 : 32);
  if (args->dtype == SBL_F32) key = (sbl_u64)((const sbl_u32 *)args->input)[place] << 32;
  if (!sbl_is_integer(args->dtype)) {
    if (value.real != value.real) return ~0UL;
    key = key & sign ? 0 - (key ^ sign) : key;
  }
  key ^= sign;
  return args->descending ? ~key : key;
}

SBL_STEP(dense, dense_sort_keys, sbl_sort_key_args) {
  for (sbl_u64 i = piece.first; i < piece.end; i++) {
    sbl_u32 place = (sbl_u32)(args->is_first ? i : args->items[i]);
    if (args->round == SBL_POSITIONS)
      args->items[i] = (place < args->columns ? place : place % args->columns) + 1UL;
    else if (args->round == SBL_ROW_KEYS)
      args->items[i] = (sbl_u64)(place / args->columns) << 32 | place;
    else
      args->items[i] =
          sbl_sort_key(args, place) >> (args->round == SBL_HIGH_KEYS ? 32 : 0) << 32 | place;
  }
}
