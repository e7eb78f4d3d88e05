// The steps that move entries from one form of storage to another.
#pragma once

#include "array/entry_step.h"
#include "array/map_args.h"
#include "parallel/selection.h"

// A set of numbers, 32 to a word, which also tells each member's rank.
typedef struct {
  sbl_u32 members, before;
} sbl_set_word;

typedef struct {
  sbl_work work; // words
  const sbl_u32 *sorted;
  sbl_u64 count;
  sbl_set_word *set;
} sbl_set_args;

SBL_STEP(sparse, sparse_make_set, sbl_set_args) {
  sbl_u64 next = sbl_lower_bound(args->sorted, 0, args->count, piece.first * 32);
  for (sbl_u64 w = piece.first; w < piece.end; w++) {
    sbl_set_word word = {0, (sbl_u32)next};
    for (; next < args->count && args->sorted[next] / 32 == w; next++)
      word.members |= 1U << args->sorted[next] % 32;
    args->set[w] = word;
  }
}

typedef struct {
  sbl_work work;
  sbl_selection kept;
  sbl_storage from, to; // `to` is csr, with a row for each line
  int drops_zeros;
  const sbl_set_word *rows, *columns; // those to keep, or NULL for all. Columns become their ranks.
  sbl_u32 left, right;                // unless `right` is 0, the same for the columns between these
} sbl_filter_args;

SBL_HOT_CODE int sbl_set_has(const sbl_set_word *set, sbl_u64 number) {
  return !set || set[number / 32].members >> number % 32 & 1;
}

SBL_ENTRY_STEP(sparse, sparse_filter_select, sbl_filter_args) {
  const sbl_storage *from = &args->from;
  if (!sbl_set_has(args->rows, line)) return;
  for (sbl_u64 e = first; e < end; e++) {
    sbl_u64 column = sbl_entry_column(from, line, e);
    sbl_select(args->kept, e,
               (!args->drops_zeros || sbl_real(from->values, from->dtype, e) != 0) &&
                   sbl_set_has(args->columns, column) &&
                   (!args->right || (column >= args->left && column < args->right)));
  }
}

SBL_TYPED_CODE sbl_u32 sbl_nonzero_bits(const void *values, sbl_u64 first, sbl_dtype dtype) {
  sbl_u32 bits = 0;
  for (int k = 0; k < 32; k++)
    bits |= (sbl_u32)(sbl_real(values, dtype, first + k) != 0) << k;
  return bits;
}

// Over the entries, where zeros are all that is dropped. It needs no search for their lines.
SBL_STEP(sparse, sparse_select_nonzeros, sbl_filter_args) {
  sbl_u64 e = piece.first;
#ifndef SBL_DEVICE_CODE // a word at a time, so that no bit waits for the store of the one before
  for (; e + 32 <= piece.end; e += 32)
    args->kept.masks[e / 32] =
        SBL_FOR_REAL_DTYPE(args->from.dtype, sbl_nonzero_bits, args->from.values, e);
#endif
  for (; e < piece.end; e++)
    sbl_select(args->kept, e, sbl_real(args->from.values, args->from.dtype, e) != 0);
}

// Over the entries of `from`.
SBL_STEP(sparse, sparse_filter_move, sbl_filter_args) {
  const sbl_storage *from = &args->from;
  sbl_u64 to = sbl_selected_before(args->kept, piece.first);
  for (sbl_u64 at = piece.first; at < piece.end; at += 32)
    for (sbl_u64 left = args->kept.masks[at / 32] >> at % 32 & sbl_low_bits(piece.end - at); left;
         left &= left - 1, to++) {
      sbl_u64 e = at + sbl_lowest_bit(left);
      sbl_u64 column = sbl_has_offsets(from) ? from->indices[e]
                       : e < from->columns   ? e
                                             : e % from->columns;
      if (args->columns) {
        sbl_set_word word = args->columns[column / 32];
        column = word.before + sbl_count_bits(word.members & sbl_low_bits(column % 32));
      }
      args->to.indices[to] = (sbl_u32)column - args->left;
      sbl_set_real(args->to.values, from->dtype, to, sbl_real(from->values, from->dtype, e));
    }
}

// Over the lines and one more.
SBL_STEP(sparse, sparse_filter_offsets, sbl_filter_args) {
  for (sbl_u64 line = piece.first; line < piece.end; line++)
    sbl_set_offset(&args->to, line, sbl_selected_before(args->kept, sbl_offset(&args->from, line)));
}

// The offsets of `to`, whose row r is line r + shift of `from`. With `ids`, that line is instead
// the first whose id is at least r.
typedef struct {
  sbl_work work; // the offsets of `to`
  sbl_storage from, to;
  const sbl_u32 *ids;
  sbl_u64 shift;
} sbl_offsets_args;

SBL_STEP(sparse, sparse_move_offsets, sbl_offsets_args) {
  const sbl_storage *from = &args->from;
  sbl_u64 base = sbl_offset(from, args->shift);
  sbl_u64 line = args->ids ? sbl_lower_bound(args->ids, 0, from->lines, piece.first) : 0;
  for (sbl_u64 row = piece.first; row < piece.end; row++) {
    if (!args->ids) line = row + args->shift;
    sbl_set_offset(&args->to, row, sbl_offset(from, line) - base);
    if (args->ids && line < from->lines && args->ids[line] == row) line++;
  }
}

typedef struct {
  sbl_work work;
  sbl_operator operation;
  sbl_storage from, to;
  double scale; // for SBL_ADD_SCALED
} sbl_scatter_args;

SBL_TYPED_CODE void sbl_scatter_line(const sbl_scatter_args *args, sbl_operator operation,
                                     sbl_u64 line, sbl_u64 first, sbl_u64 end, sbl_dtype dtype) {
  const sbl_storage *from = &args->from;
  const sbl_storage *to = &args->to;
  sbl_u64 target = sbl_row_line(to, sbl_line_row(from, line));
  if (target == to->lines) return;
  sbl_u64 start = target * to->columns;
#define SBL_SCATTER_TO(at)                                             \
  sbl_set_real(to->values, dtype, at,                                  \
               sbl_operate(operation, sbl_real(to->values, dtype, at), \
                           sbl_real(from->values, dtype, e), args->scale))
  if (sbl_has_offsets(from)) {
    for (sbl_u64 e = first; e < end; e++)
      SBL_SCATTER_TO(start + from->indices[e]);
  } else {
    start -= line * from->columns;
    SBL_VECTOR_LOOP
    for (sbl_u64 e = first; e < end; e++)
      SBL_SCATTER_TO(start + e);
  }
}

// to = to (operation) from, wherever both store an element. `to` is dense or row_sparse, and the
// operation is SBL_REPLACE, SBL_ADD_SCALED or SBL_MULTIPLY.
SBL_ENTRY_STEP(sparse, sparse_scatter, sbl_scatter_args) {
  if (args->operation == SBL_REPLACE)
    SBL_FOR_REAL_DTYPE(args->to.dtype, sbl_scatter_line, args, SBL_REPLACE, line, first, end);
  else if (args->operation == SBL_ADD_SCALED)
    SBL_FOR_REAL_DTYPE(args->to.dtype, sbl_scatter_line, args, SBL_ADD_SCALED, line, first, end);
  else
    SBL_FOR_REAL_DTYPE(args->to.dtype, sbl_scatter_line, args, SBL_MULTIPLY, line, first, end);
}

typedef struct {
  sbl_work work;
  sbl_storage from;
  sbl_operand dense;
  void *values; // gets the dense operand's element for each entry
} sbl_gather_args;

SBL_ENTRY_STEP(sparse, sparse_gather, sbl_gather_args) {
  const sbl_storage *a = &args->from;
  sbl_u64 start = sbl_line_row(a, line) * args->dense.row_step;
  for (sbl_u64 e = first; e < end; e++)
    sbl_set_real(args->values, a->dtype, e,
                 sbl_real(args->dense.data, a->dtype,
                          start + sbl_entry_column(a, line, e) * args->dense.column_step));
}

typedef struct {
  sbl_work work;
  sbl_storage from;
  sbl_u64 *marks; // one for each line and one more, zero at first
  sbl_u32 *ids;
} sbl_mark_args;

// It marks each row of csr that has entries, and any other line that is not zero.
SBL_ENTRY_STEP(sparse, sparse_mark_lines, sbl_mark_args) {
  const sbl_storage *from = &args->from;
  while (!sbl_has_offsets(from) && first < end && sbl_real(from->values, from->dtype, first) == 0)
    first++;
  if (first < end && !sbl_load(&args->marks[line])) sbl_store_relaxed(&args->marks[line], 1);
}

// Over the lines, once the marks have been summed.
SBL_STEP(sparse, sparse_list_marked, sbl_mark_args) {
  for (sbl_u64 line = piece.first; line < piece.end; line++)
    if (args->marks[line + 1] > args->marks[line])
      args->ids[args->marks[line]] = (sbl_u32)sbl_line_row(&args->from, line);
}

typedef struct {
  sbl_work work;
  const sbl_u32 *from;
  sbl_u32 shift;
  sbl_u32 *narrow; // one of these two is NULL
  sbl_u64 *wide;
} sbl_indices_args;

SBL_STEP(sparse, sparse_copy_indices, sbl_indices_args) {
  for (sbl_u64 i = piece.first; i < piece.end; i++)
    if (args->wide)
      args->wide[i] = args->from[i] - args->shift;
    else
      args->narrow[i] = args->from[i] - args->shift;
}
