// The steps that move entries from one form of storage to another.
#pragma once

#include "array/storage.h"
#include "parallel/atomics.h"
#include "parallel/step.h"

// A step that does not know its output's size runs twice. First it leaves each piece's count in
// `counts`. When it is `filling`, those have become the places where the pieces start.
typedef struct {
  sbl_u64 *counts;
  int filling;
} sbl_tally;

SBL_SHARED_CODE sbl_u64 sbl_tally_start(sbl_tally tally, sbl_piece piece) {
  return tally.filling ? tally.counts[piece.number] : 0;
}

SBL_SHARED_CODE void sbl_tally_end(sbl_tally tally, sbl_piece piece, sbl_u64 count) {
  if (!tally.filling) tally.counts[piece.number] = count;
}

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
  sbl_work work; // the path of `from`
  sbl_tally tally;
  sbl_storage from, to; // `to` is csr, with a row for each line
  int drops_zeros;
  const sbl_set_word *rows, *columns; // those to keep, or NULL for all. Columns become their ranks.
} sbl_filter_args;

SBL_STEP(sparse, sparse_filter, sbl_filter_args) {
  const sbl_storage *from = &args->from;
  sbl_u64 kept = sbl_tally_start(args->tally, piece);
  for (sbl_stretch s = sbl_first_stretch(from, piece.first, piece.end); s.is_valid;
       sbl_next_stretch(from, &s)) {
    int is_wanted = !args->rows || args->rows[s.line / 32].members >> s.line % 32 & 1;
    for (sbl_u64 e = s.first; is_wanted && e < s.end; e++) {
      sbl_u64 column = sbl_entry_column(from, s.line, e);
      if (args->drops_zeros && sbl_element_real(from->values, from->dtype, e) == 0) continue;
      if (args->columns) {
        sbl_set_word word = args->columns[column / 32];
        if (!(word.members >> column % 32 & 1)) continue;
        if (args->tally.filling)
          column = word.before + sbl_count_bits(word.members & sbl_low_bits(column % 32));
      }
      if (args->tally.filling) {
        args->to.indices[kept] = (sbl_u32)column;
        sbl_set_real(args->to.values, from->dtype, kept,
                     sbl_element_real(from->values, from->dtype, e));
      }
      kept++;
    }
    if (args->tally.filling && s.ends_line) sbl_set_offset(&args->to, s.line + 1, kept);
  }
  sbl_tally_end(args->tally, piece, kept);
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
  sbl_work work; // the path of `from`
  sbl_operator operation;
  sbl_storage from, to;
} sbl_scatter_args;

// to = to (operation) from, wherever both store an element. `to` is dense or row_sparse.
SBL_STEP(sparse, sparse_scatter, sbl_scatter_args) {
  const sbl_storage *from = &args->from;
  const sbl_storage *to = &args->to;
  for (sbl_stretch s = sbl_first_stretch(from, piece.first, piece.end); s.is_valid;
       sbl_next_stretch(from, &s)) {
    sbl_u64 line = s.first < s.end ? sbl_row_line(to, sbl_line_row(from, s.line)) : to->lines;
    for (sbl_u64 e = s.first; line < to->lines && e < s.end; e++) {
      sbl_u64 at = line * to->columns + sbl_entry_column(from, s.line, e);
      sbl_set_real(to->values, to->dtype, at,
                   sbl_operate(args->operation, 0, sbl_element(to->values, to->dtype, at),
                               sbl_element(from->values, from->dtype, e))
                       .real);
    }
  }
}

typedef struct {
  sbl_work work; // the path of `sparse`
  sbl_storage sparse, dense;
  void *products;
} sbl_gather_args;

SBL_STEP(sparse, sparse_times_dense, sbl_gather_args) {
  const sbl_storage *a = &args->sparse;
  for (sbl_stretch s = sbl_first_stretch(a, piece.first, piece.end); s.is_valid;
       sbl_next_stretch(a, &s))
    for (sbl_u64 e = s.first; e < s.end; e++) {
      sbl_u64 at = sbl_line_row(a, s.line) * a->columns + sbl_entry_column(a, s.line, e);
      sbl_set_real(args->products, a->dtype, e,
                   sbl_element_real(a->values, a->dtype, e) *
                       sbl_element_real(args->dense.values, a->dtype, at));
    }
}

typedef struct {
  sbl_work work;
  sbl_storage from;
  sbl_u64 *marks; // one for each line and one more, zero at first
  sbl_u32 *ids;
} sbl_mark_args;

// Over the path. It marks each row of csr that has entries, and any other line that is not zero.
SBL_STEP(sparse, sparse_mark_lines, sbl_mark_args) {
  const sbl_storage *from = &args->from;
  for (sbl_stretch s = sbl_first_stretch(from, piece.first, piece.end); s.is_valid;
       sbl_next_stretch(from, &s)) {
    sbl_u64 e = s.first;
    while (!sbl_has_offsets(from) && e < s.end &&
           sbl_element_real(from->values, from->dtype, e) == 0)
      e++;
    if (e < s.end && !sbl_load(&args->marks[s.line])) sbl_store(&args->marks[s.line], 1);
  }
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
