// The union or intersection of two csr arrays, row by row.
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
  sbl_operator operation; // SBL_MULTIPLY intersects; all but SBL_REPLACE drop a result of zero
  sbl_storage left, right, to;
} sbl_merge_args;

typedef struct {
  sbl_u64 row, left, right;
} sbl_merge_place;

// Two entries of one column are never parted.
SBL_HOT_CODE sbl_merge_place sbl_merge_place_at(const sbl_storage *a, const sbl_storage *b,
                                                sbl_u64 position) {
  sbl_u64 row = 0;
  for (sbl_u64 span = a->lines + 1; span > 1; span -= span / 2)
    if (row + span / 2 + sbl_offset(a, row + span / 2) + sbl_offset(b, row + span / 2) <= position)
      row += span / 2;
  sbl_merge_place at = {row, sbl_offset(a, row), sbl_offset(b, row)};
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

// With no values on either side, and no offsets in `to`, it merges two lists of indices.
SBL_STEP(sparse, sparse_merge, sbl_merge_args) {
  const sbl_storage *a = &args->left;
  const sbl_storage *b = &args->right;
  const sbl_storage *to = &args->to;
  sbl_merge_place at = sbl_merge_place_at(a, b, piece.first);
  sbl_merge_place last = sbl_merge_place_at(a, b, piece.end);
  sbl_u64 made = args->tally.filling ? args->tally.counts[piece.number] : 0;
  for (; at.row <= last.row; at.row++) {
    sbl_u64 a_end = at.row < last.row ? sbl_offset(a, at.row + 1) : last.left;
    sbl_u64 b_end = at.row < last.row ? sbl_offset(b, at.row + 1) : last.right;
    while (at.left < a_end || at.right < b_end) {
      sbl_u32 x = at.left < a_end ? a->indices[at.left] : ~0U;
      sbl_u32 y = at.right < b_end ? b->indices[at.right] : ~0U;
      int is_kept = x == y || args->operation != SBL_MULTIPLY;
      if (is_kept && a->values) {
        sbl_scalar left;
        sbl_scalar right;
        left.real = x <= y ? sbl_element_real(a->values, a->dtype, at.left) : 0;
        right.real = y <= x ? sbl_element_real(b->values, b->dtype, at.right) : 0;
        double value = sbl_operate(args->operation, 0, left, right).real;
        is_kept =
            args->operation == SBL_REPLACE || (b->dtype == SBL_F32 ? (float)value : value) != 0;
        if (args->tally.filling && is_kept) sbl_set_real(to->values, to->dtype, made, value);
      }
      if (args->tally.filling && is_kept) to->indices[made] = x < y ? x : y;
      made += is_kept;
      at.left += x <= y;
      at.right += y <= x;
    }
    if (args->tally.filling && to->offsets && at.row < last.row)
      sbl_set_offset(to, at.row + 1, made);
  }
  if (!args->tally.filling) args->tally.counts[piece.number] = made;
}
