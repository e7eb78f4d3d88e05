// The union or intersection of two csr arrays, row by row. The work is cut along the merge path
// of both arrays' entries (Odeh et al., 2012).
#pragma once

#include "sparse/convert_steps.h"

// The step runs twice. First it leaves each piece's count in `counts`. When it is `filling`, those
// have become the places where the pieces start.
typedef struct {
  sbl_u64 *counts;
  int filling;
} sbl_tally;

typedef struct {
  sbl_work work; // the rows, and the entries of both
  sbl_tally tally;
  sbl_operator operation; // SBL_MULTIPLY intersects
  sbl_storage left, right, to;
  sbl_u64 *has_zeros; // set if the result stores one
} sbl_merge_args;

typedef struct {
  sbl_u64 row, left, right;
} sbl_union_point;

// Two entries of one column are never parted.
SBL_HOT_CODE sbl_union_point sbl_union_path_search(const sbl_storage *a, const sbl_storage *b,
                                                   sbl_u64 position) {
  sbl_u64 row = 0;
  for (sbl_u64 span = a->lines + 1; span > 1; span -= span / 2)
    if (row + span / 2 + sbl_offset(a, row + span / 2) + sbl_offset(b, row + span / 2) <= position)
      row += span / 2;
  sbl_union_point at = {row, sbl_offset(a, row), sbl_offset(b, row)};
  if (row == a->lines) return at;

  sbl_u64 taken = position - row - at.left - at.right;
  sbl_u64 a_length = sbl_offset(a, row + 1) - at.left;
  sbl_u64 b_length = sbl_offset(b, row + 1) - at.right;
  const sbl_u32 *x = a->indices + at.left;
  const sbl_u32 *y = b->indices + at.right;
  sbl_u64 from_a = taken > b_length ? taken - b_length : 0;
  for (sbl_u64 most = taken < a_length ? taken : a_length; from_a < most;) {
    sbl_u64 middle = from_a + (most - from_a) / 2;
    if (x[middle] <= y[taken - 1 - middle])
      from_a = middle + 1;
    else
      most = middle;
  }
  sbl_u64 from_b = taken - from_a;
  at.left += from_a;
  at.right += from_b + (from_a > 0 && from_b < b_length && x[from_a - 1] == y[from_b]);
  return at;
}

// Which side is next cannot be predicted, so these loops choose by arithmetic and not by branches.

SBL_HOT_CODE sbl_u64 sbl_count_shared(const sbl_u32 *xs, sbl_u64 left, sbl_u64 left_end,
                                      const sbl_u32 *ys, sbl_u64 right, sbl_u64 right_end) {
  enum { FEW = 16 };
  sbl_u32 shared = 0;
#ifndef SBL_DEVICE_CODE // blocks and short rows are compared all against all, with no chain of
                        // loads
  enum { BLOCK = 8 };
  while (left + BLOCK <= left_end && right + BLOCK <= right_end) {
    sbl_u32 hits[BLOCK] = {0};
#pragma GCC unroll 8
    for (int j = 0; j < BLOCK; j++) {
      SBL_VECTOR_LOOP
      for (int k = 0; k < BLOCK; k++)
        hits[k] += xs[left + k] == ys[right + j];
    }
    for (int k = 0; k < BLOCK; k++)
      shared += hits[k];
    const sbl_u64 x = xs[left + BLOCK - 1];
    const sbl_u64 y = ys[right + BLOCK - 1];
    left += (sbl_u64)(x <= y) * BLOCK;
    right += (sbl_u64)(y <= x) * BLOCK;
  }
  if (left_end - left <= FEW && right_end - right <= FEW && left >= FEW) {
    typedef sbl_i32 four __attribute__((vector_size(16), aligned(4), may_alias));
    const four *last = (const four *)(xs + left_end - FEW);
    four own[FEW / 4];
    four hits = {0};
#pragma GCC unroll 4
    for (int k = 0; k < FEW / 4; k++) // what belongs to earlier rows becomes -1, which is no column
      own[k] = last[k] | ((four){0, 1, 2, 3} + 4 * k < FEW - (sbl_i32)(left_end - left));
    for (; right < right_end; right++) {
#pragma GCC unroll 4
      for (int k = 0; k < FEW / 4; k++)
        hits -= own[k] == (sbl_i32)ys[right];
    }
    return shared + (sbl_u32)(hits[0] + hits[1] + hits[2] + hits[3]);
  }
#endif
  while (left < left_end && right < right_end) {
    sbl_u32 x = xs[left];
    sbl_u32 y = ys[right];
    shared += x == y;
    left += x <= y;
    right += y <= x;
  }
  return shared;
}

SBL_HOT_CODE sbl_u64 sbl_count_merged(const sbl_merge_args *args, sbl_union_point at,
                                      sbl_union_point last) {
  const sbl_storage *a = &args->left;
  const sbl_storage *b = &args->right;
  const sbl_u64 both = last.left - at.left + last.right - at.right;
  sbl_u64 shared = 0;
  for (; at.row <= last.row; at.row++) {
    sbl_u64 a_end = at.row < last.row ? sbl_offset(a, at.row + 1) : last.left;
    sbl_u64 b_end = at.row < last.row ? sbl_offset(b, at.row + 1) : last.right;
    shared += sbl_count_shared(a->indices, at.left, a_end, b->indices, at.right, b_end);
    at.left = a_end;
    at.right = b_end;
  }
  return args->operation == SBL_MULTIPLY ? shared : both - shared;
}

SBL_TYPED_CODE double sbl_real_or_zero(const void *values, sbl_u64 entry, sbl_u64 is_wanted,
                                       sbl_dtype dtype) {
  union {
    float f32;
    double f64;
    sbl_u32 narrow;
    sbl_u64 wide;
  } value;
  if (dtype == SBL_F32) {
    value.narrow = ((const sbl_u32 *)values)[entry] & (sbl_u32)(0 - is_wanted);
    return value.f32;
  }
  value.wide = ((const sbl_u64 *)values)[entry] & (0 - is_wanted);
  return value.f64;
}

// Fills the output from `made` on, and gives where it ends. With no values, and no offsets in `to`,
// it merges two lists of indices.
SBL_TYPED_CODE sbl_u64 sbl_fill_merged(const sbl_merge_args *args, sbl_union_point at,
                                       sbl_union_point last, sbl_u64 made, sbl_operator operation,
                                       int has_values, sbl_dtype dtype) {
  const sbl_storage *a = &args->left;
  const sbl_storage *b = &args->right;
  const sbl_storage *to = &args->to;
  const int intersects = operation == SBL_MULTIPLY;
#define SBL_PUT(column, x, y)                                                               \
  do {                                                                                      \
    if (has_values) sbl_set_real(to->values, dtype, made, sbl_operate(operation, x, y, 0)); \
    to->indices[made++] = (column);                                                         \
  } while (0)
#define SBL_PUT_LEFT() SBL_PUT(a->indices[at.left], sbl_real(a->values, dtype, at.left), 0)
#define SBL_PUT_LESSER()                                                          \
  do {                                                                            \
    const sbl_u32 x = a->indices[at.left];                                        \
    const sbl_u32 y = b->indices[at.right];                                       \
    if (!intersects || x == y)                                                    \
      SBL_PUT(x < y ? x : y, sbl_real_or_zero(a->values, at.left, x <= y, dtype), \
              sbl_real_or_zero(b->values, at.right, y <= x, dtype));              \
    at.left += x <= y;                                                            \
    at.right += y <= x;                                                           \
  } while (0)
#define SBL_PUT_RIGHT() SBL_PUT(b->indices[at.right], 0, sbl_real(b->values, dtype, at.right))
  for (; at.row <= last.row; at.row++) {
    sbl_u64 a_end = at.row < last.row ? sbl_offset(a, at.row + 1) : last.left;
    sbl_u64 b_end = at.row < last.row ? sbl_offset(b, at.row + 1) : last.right;
#ifndef SBL_DEVICE_CODE // where one side is banded, most entries come in runs that need no
                        // comparing
    enum { RUN = 8, LONG_ROW = 4 * RUN };
    while (!intersects && at.left + RUN <= a_end && at.right + RUN <= b_end &&
           a_end - at.left + b_end - at.right >= LONG_ROW) {
      if (a->indices[at.left + RUN - 1] < b->indices[at.right])
        for (int k = 0; k < RUN; k++, at.left++)
          SBL_PUT_LEFT();
      else if (b->indices[at.right + RUN - 1] < a->indices[at.left])
        for (int k = 0; k < RUN; k++, at.right++)
          SBL_PUT_RIGHT();
      else
        for (int k = 0; k < RUN; k++)
          SBL_PUT_LESSER();
    }
#endif
    while (at.left < a_end && at.right < b_end)
      SBL_PUT_LESSER();
    for (; !intersects && at.left < a_end; at.left++)
      SBL_PUT_LEFT();
    for (; !intersects && at.right < b_end; at.right++)
      SBL_PUT_RIGHT();
    at.left = a_end;
    at.right = b_end;
    if (to->offsets && at.row < last.row) sbl_set_offset(to, at.row + 1, made);
  }
  return made;
}

SBL_TYPED_CODE void sbl_merge_values(const sbl_merge_args *args, sbl_union_point at,
                                     sbl_union_point last, sbl_u64 first, sbl_operator operation,
                                     sbl_dtype dtype) {
  const sbl_u64 end = sbl_fill_merged(args, at, last, first, operation, 1, dtype);
  int has_zeros = 0;
#ifndef SBL_DEVICE_CODE
#pragma omp simd reduction(| : has_zeros)
#endif
  for (sbl_u64 e = first; e < end; e++)
    has_zeros |= sbl_real(args->to.values, dtype, e) == 0;
  if (has_zeros) sbl_store_relaxed(args->has_zeros, 1);
}

SBL_STEP(sparse, sparse_merge, sbl_merge_args) {
  const sbl_dtype dtype = args->right.dtype;
  const sbl_union_point at = sbl_union_path_search(&args->left, &args->right, piece.first);
  const sbl_union_point last = sbl_union_path_search(&args->left, &args->right, piece.end);
  sbl_u64 *count = args->tally.counts + piece.number;
  if (!args->tally.filling)
    *count = sbl_count_merged(args, at, last);
  else if (!args->to.values)
    sbl_fill_merged(args, at, last, *count, args->operation, 0, SBL_F64);
  else if (args->operation == SBL_ADD)
    SBL_FOR_REAL_DTYPE(dtype, sbl_merge_values, args, at, last, *count, SBL_ADD);
  else
    SBL_FOR_REAL_DTYPE(dtype, sbl_merge_values, args, at, last, *count, args->operation);
}
