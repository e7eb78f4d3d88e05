// A transposition sorts the entries by column. Each is a key, column << 32 | row, and a value.
#pragma once

#include "sparse/convert_steps.h"

typedef struct {
  sbl_work work;
  sbl_tally tally;
  sbl_storage csr;
  sbl_u64 *keys;
  double *values;
  sbl_u32 *ids;
} sbl_keys_args;

// Over the path of `csr`.
SBL_STEP(sparse, sparse_make_keys, sbl_keys_args) {
  const sbl_storage *a = &args->csr;
  for (sbl_stretch s = sbl_first_stretch(a, piece.first, piece.end); s.is_valid;
       sbl_next_stretch(a, &s))
    for (sbl_u64 e = s.first; e < s.end; e++) {
      args->keys[e] = (sbl_u64)a->indices[e] << 32 | s.line;
      args->values[e] = sbl_element_real(a->values, a->dtype, e);
    }
}

// Over the sorted keys. It counts the columns that occur, and then makes each a row of `csr`.
SBL_STEP(sparse, sparse_unpack_keys, sbl_keys_args) {
  const sbl_storage *to = &args->csr;
  sbl_u64 line = sbl_tally_start(args->tally, piece);
  for (sbl_u64 e = piece.first; e < piece.end; e++) {
    sbl_u64 key = args->keys[e];
    int ends_line = e + 1 == args->work.items || args->keys[e + 1] >> 32 != key >> 32;
    if (args->tally.filling) {
      to->indices[e] = (sbl_u32)key;
      sbl_set_real(to->values, to->dtype, e, args->values[e]);
      if (ends_line) args->ids[line] = (sbl_u32)(key >> 32);
      if (ends_line) sbl_set_offset(to, line + 1, e + 1);
    }
    line += ends_line;
  }
  sbl_tally_end(args->tally, piece, line);
}

enum { SBL_DIGIT_BITS = 6 };

// One pass of the GPU's stable radix sort.
typedef struct {
  sbl_work work;
  sbl_tally tally; // by digit and then piece, and zero at first
  int shift;
  const sbl_u64 *keys;
  const double *values;
  sbl_u64 *sorted_keys;
  double *sorted_values;
} sbl_digit_args;

SBL_STEP(sparse, sparse_sort_digit, sbl_digit_args) {
  sbl_u64 pieces = sbl_piece_count(args->work);
  for (sbl_u64 e = piece.first; e < piece.end; e++) {
    sbl_u64 digit = args->keys[e] >> args->shift & sbl_low_bits(SBL_DIGIT_BITS);
    sbl_u64 at = args->tally.counts[digit * pieces + piece.number]++;
    if (!args->tally.filling) continue;
    args->sorted_keys[at] = args->keys[e];
    args->sorted_values[at] = args->values[e];
  }
}
