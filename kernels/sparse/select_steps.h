// The steps that choose rows of a csr array, and that read its diagonal and its coordinates.
#pragma once

#include "array/moving_steps.h"
#include "sparse/convert_steps.h"

typedef struct {
  sbl_work work;
  sbl_storage from, source; // `from` is the result, whose entries an entry step goes over
  const void *positions;    // valid, from 1
  sbl_dtype position_dtype;
  sbl_u64 *lengths;
} sbl_take_rows_args;

SBL_STEP(sparse, sparse_taken_lengths, sbl_take_rows_args) {
  for (sbl_u64 i = piece.first; i < piece.end; i++) {
    sbl_u64 row = sbl_position_at(args->positions, args->position_dtype, i);
    args->lengths[i] = sbl_offset(&args->source, row + 1) - sbl_offset(&args->source, row);
  }
}

SBL_ENTRY_STEP(sparse, sparse_take_entries, sbl_take_rows_args) {
  const sbl_storage *source = &args->source;
  sbl_u64 shift = sbl_offset(source, sbl_position_at(args->positions, args->position_dtype, line)) -
                  sbl_offset(&args->from, line);
  for (sbl_u64 e = first; e < end; e++) {
    args->from.indices[e] = source->indices[e + shift];
    sbl_move_element(args->from.values, e, source->values, e + shift,
                     source->dtype == SBL_F32 ? 4 : 8);
  }
}

typedef struct {
  sbl_work work; // the offsets of `from`
  sbl_storage from, to;
  sbl_u64 row, entry; // where it goes in `to`
} sbl_append_args;

SBL_STEP(sparse, sparse_append_offsets, sbl_append_args) {
  for (sbl_u64 row = piece.first; row < piece.end; row++)
    sbl_set_offset(&args->to, args->row + row, args->entry + sbl_offset(&args->from, row));
}

typedef struct {
  sbl_work work;
  sbl_storage from;
  void *diagonal;
  sbl_i64 *rows, *columns;
} sbl_reading_args;

SBL_STEP(sparse, sparse_diagonal, sbl_reading_args) {
  const sbl_storage *a = &args->from;
  for (sbl_u64 i = piece.first; i < piece.end; i++) {
    sbl_u64 entry = sbl_entry_of(a, i, i);
    sbl_scalar zero = {0};
    sbl_set_element(args->diagonal, a->dtype, i,
                    entry < a->entries ? sbl_element(a->values, a->dtype, entry) : zero);
  }
}

SBL_ENTRY_STEP(sparse, sparse_coordinates, sbl_reading_args) {
  for (sbl_u64 e = first; e < end; e++) {
    args->rows[e] = (sbl_i64)line + 1;
    args->columns[e] = args->from.indices[e] + 1L;
  }
}
