// The reductions. Every typed loop, on both devices, is made from these lists.
//
// A row is X(NAME, the type of its totals, how they join, a term). The term sees the element x, its
// `position` along the axis from 0, the element y of a second array, and `own`, a number that its
// line has to itself. T is their type, and Wide is that of a sum.
#pragma once

#include "array/operators.h"
#include "array/storage.h"
#include "parallel/step.h"

// clang-format off
#define SBL_FOLDS(X)                                                                                \
  X(SUM,         Wide,    SUM, x)                                                                   \
  X(MIN,         T,       MIN, x)                                                                   \
  X(MAX,         T,       MAX, x)                                                                   \
  X(REAL_SUM,    double,  SUM, x)                                                                   \
  X(ZEROS,       double,  SUM, x == 0)                                                              \
  X(FIRST_MATCH, sbl_i64, MIN, ((x == own) | (x != x)) ? (sbl_i64)position + 1 : 0x7fffffffffffffffL) \
  X(MISMATCHES,  double,  SUM, !SBL_IS_CLOSE(x, y))

#define SBL_REAL_FOLDS(X)                                                        \
  X(DOT,           double, SUM, (double)x * y)                                   \
  X(MAGNITUDE_SUM, double, SUM, fabs(x))                                         \
  X(SQUARE_SUM,    double, SUM, (double)x * x)                                   \
  X(MAX_MAGNITUDE, T,      MAX, fabs(x))                                         \
  X(POWER_SUM,     double, SUM, pow(fabs((double)x) / (own > 0 && own <= SBL_GREATEST_F64 ? own : 1), power))
// clang-format on

#define SBL_JOIN_SUM(a, b) ((a) + (b))
#define SBL_JOIN_MIN SBL_LESSER
#define SBL_JOIN_MAX SBL_GREATER

// An infinity is close only to itself, and integers are told apart however large they are.
#define SBL_DISTANCE(x, y)                          \
  (SBL_IS_REAL(T) ? fabs((double)(x) - (double)(y)) \
                  : (double)((x) > (y) ? (Wide)(x) - (Wide)(y) : (Wide)(y) - (Wide)(x)))
#define SBL_IS_CLOSE(x, y)                                                                \
  (((x) == (y)) |                                                                         \
   ((SBL_DISTANCE(x, y) <= absolute_tolerance + relative_tolerance * fabs((double)(y))) & \
    (SBL_DISTANCE(x, y) <= SBL_GREATEST_F64)))

#define SBL_FOLD_CONSTANT(NAME, Total, join, term) SBL_FOLD_##NAME,
typedef enum {
  SBL_FOLDS(SBL_FOLD_CONSTANT) SBL_REAL_FOLDS(SBL_FOLD_CONSTANT) SBL_FOLD_COUNT
} sbl_fold;

// A line is a row of `from`, which is dense or csr, or else a column of a dense one. It is cut into
// `parts`, each of which gives a total.
typedef struct {
  sbl_fold fold;
  sbl_storage from;
  const void *other, *line_numbers; // y and `own`, for the folds that have them
  double power, relative_tolerance, absolute_tolerance;

  sbl_scalar identity; // of the join
  sbl_u64 parts;
  void *totals;   // by row and then part, or by part and then column
  unsigned lanes; // on a GPU, the threads that share a part of a row
} sbl_fold_args;

#define SBL_FOLD_HAS_OTHER(fold) ((fold) == SBL_FOLD_MISMATCHES || (fold) == SBL_FOLD_DOT)
#define SBL_FOLD_HAS_OWN(fold) ((fold) == SBL_FOLD_FIRST_MATCH || (fold) == SBL_FOLD_POWER_SUM)

typedef struct {
  sbl_u64 row, row_start, first, end;
  int has_gaps; // the row leaves out elements, which count as zeros
} sbl_row_part;

SBL_SHARED_CODE sbl_row_part sbl_row_part_at(const sbl_fold_args *args, sbl_u64 item) {
  sbl_u64 row = args->parts == 1 ? item : item / args->parts;
  sbl_u64 start = sbl_offset(&args->from, row);
  sbl_u64 length = sbl_offset(&args->from, row + 1) - start;
  sbl_row_part part = {row, start, start, start + length, length < args->from.columns};
  if (args->parts == 1) return part;
  sbl_u64 share = (length / args->parts / 64 + 1) * 64;
  sbl_u64 before = (item - row * args->parts) * share;
  part.first += before < length ? before : length;
  if (before + share < length) part.end = part.first + share;
  return part;
}

enum { SBL_FOLD_BLOCK = 256, SBL_FOLD_STRIP = 1024 };

#ifndef SBL_DEVICE_CODE
// The items are parts of rows, or parts of strips of SBL_FOLD_STRIP columns.
typedef void sbl_fold_loop(const void *args, sbl_piece items);

// Of one type.
typedef struct {
  sbl_fold_loop *rows[SBL_FOLD_COUNT], *columns[SBL_FOLD_COUNT];
} sbl_fold_loops;
#endif
