// A transposition sorts the entries by column. Each is a key, column << 32 | row, and a value.
#pragma once

#include "sparse/convert_steps.h"

typedef struct {
  sbl_work work; // the entries
  sbl_storage from, to;
  sbl_u64 *keys;
  double *values;
  sbl_selection line_ends; // the last sorted key of each column that occurs, which is a row of `to`
  sbl_u32 *ids;
} sbl_keys_args;

SBL_ENTRY_STEP(sparse, sparse_make_keys, sbl_keys_args) {
  for (sbl_u64 e = first; e < end; e++) {
    args->keys[e] = (sbl_u64)args->from.indices[e] << 32 | line;
    args->values[e] = sbl_element_real(args->from.values, args->from.dtype, e);
  }
}

SBL_STEP(sparse, sparse_find_line_ends, sbl_keys_args) {
  for (sbl_u64 e = piece.first; e < piece.end; e++)
    sbl_select(args->line_ends, e,
               e + 1 == args->work.items || args->keys[e + 1] >> 32 != args->keys[e] >> 32);
}

SBL_STEP(sparse, sparse_unpack_keys, sbl_keys_args) {
  const sbl_storage *to = &args->to;
  sbl_u64 line = sbl_selected_before(args->line_ends, piece.first);
  for (sbl_u64 e = piece.first; e < piece.end; e++) {
    sbl_u64 key = args->keys[e];
    to->indices[e] = (sbl_u32)key;
    sbl_set_real(to->values, to->dtype, e, args->values[e]);
    if (!sbl_is_selected(args->line_ends, e)) continue;
    args->ids[line++] = (sbl_u32)(key >> 32);
    sbl_set_offset(to, line, e + 1);
  }
}
