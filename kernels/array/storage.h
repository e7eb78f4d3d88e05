// An array's buffers and their form, as operations on either device take and give them.
//
// All three forms are lines of entries. A line is a row, except that row_sparse stores only some.
#pragma once

#include "core/element.h"

typedef enum { SBL_DENSE, SBL_CSR, SBL_ROW_SPARSE } sbl_stype;

typedef struct {
  sbl_stype stype;
  sbl_dtype dtype;
  int device;
  int dimensions;        // 1 only if it is dense, and then there is one column
  int wide;              // whether the offsets have 64 bits
  sbl_u64 rows, columns; // below 2^31 if it is sparse
  sbl_u64 lines, entries;
  void *offsets;    // csr: where each row's entries begin, and then their count
  sbl_u32 *indices; // ascending and unique. csr: each row's columns; row_sparse: the lines' rows
  void *values;
} sbl_storage;

// All that the functions below need to know of a form. The switches have no default, so the
// compiler stops at them when a form is added.

SBL_SHARED_CODE int sbl_has_offsets(const sbl_storage *a) {
  switch (a->stype) {
    case SBL_CSR: return 1;
    case SBL_DENSE:
    case SBL_ROW_SPARSE: break;
  }
  return 0;
}

SBL_SHARED_CODE int sbl_lists_rows(const sbl_storage *a) {
  switch (a->stype) {
    case SBL_ROW_SPARSE: return 1;
    case SBL_DENSE:
    case SBL_CSR: break;
  }
  return 0;
}

SBL_SHARED_CODE sbl_u64 sbl_offset(const sbl_storage *a, sbl_u64 line) {
  if (!sbl_has_offsets(a)) return line * a->columns;
  return a->wide ? ((const sbl_u64 *)a->offsets)[line] : ((const sbl_u32 *)a->offsets)[line];
}

SBL_SHARED_CODE void sbl_set_offset(const sbl_storage *a, sbl_u64 line, sbl_u64 entry) {
  if (a->wide)
    ((sbl_u64 *)a->offsets)[line] = entry;
  else
    ((sbl_u32 *)a->offsets)[line] = (sbl_u32)entry;
}

SBL_SHARED_CODE sbl_u64 sbl_line_row(const sbl_storage *a, sbl_u64 line) {
  return sbl_lists_rows(a) ? a->indices[line] : line;
}

SBL_SHARED_CODE sbl_u64 sbl_entry_column(const sbl_storage *a, sbl_u64 line, sbl_u64 entry) {
  return sbl_has_offsets(a) ? a->indices[entry] : entry - line * a->columns;
}

// The first position from `first` whose number is at least `wanted`, or else `end`.
SBL_SHARED_CODE sbl_u64 sbl_lower_bound(const sbl_u32 *sorted, sbl_u64 first, sbl_u64 end,
                                        sbl_u64 wanted) {
  while (first < end) {
    sbl_u64 middle = first + (end - first) / 2;
    if (sorted[middle] < wanted)
      first = middle + 1;
    else
      end = middle;
  }
  return first;
}

// The line that holds a row, or a->lines if none does.
SBL_SHARED_CODE sbl_u64 sbl_row_line(const sbl_storage *a, sbl_u64 row) {
  if (!sbl_lists_rows(a)) return row;
  sbl_u64 line = sbl_lower_bound(a->indices, 0, a->lines, row);
  return line < a->lines && a->indices[line] == row ? line : a->lines;
}

// The entry of an element, or a->entries if it is not stored.
SBL_SHARED_CODE sbl_u64 sbl_entry_of(const sbl_storage *a, sbl_u64 row, sbl_u64 column) {
  sbl_u64 line = sbl_row_line(a, row);
  if (line == a->lines) return a->entries;
  if (!sbl_has_offsets(a)) return line * a->columns + column;
  sbl_u64 end = sbl_offset(a, line + 1);
  sbl_u64 entry = sbl_lower_bound(a->indices, sbl_offset(a, line), end, column);
  return entry < end && a->indices[entry] == column ? entry : a->entries;
}

// The line that holds an entry, which is `line` or a later one. The nearer it is, the quicker.
SBL_SHARED_CODE sbl_u64 sbl_entry_line(const sbl_storage *a, sbl_u64 line, sbl_u64 entry) {
  if (!sbl_has_offsets(a)) return entry / a->columns;
  sbl_u64 step = 1;
  for (; line + step < a->lines && sbl_offset(a, line + step) <= entry; step *= 2)
    line += step;
  for (step /= 2; step > 0; step /= 2)
    if (line + step < a->lines && sbl_offset(a, line + step) <= entry) line += step;
  return line;
}

#ifndef SBL_DEVICE_CODE
#include "core/memory.h"

// Moves those of its buffers that `from` owns to another pool.
static inline void sbl_move_storage(sbl_pool *to, sbl_pool *from, const sbl_storage *a) {
  sbl_move(to, from, a->offsets);
  sbl_move(to, from, a->indices);
  sbl_move(to, from, a->values);
}
#endif
