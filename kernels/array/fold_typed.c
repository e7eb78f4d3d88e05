// The CPU's reductions. A row is added up in the same lanes at every vector level.
#include "core/typed.h"

#include "array/fold_args.h"
#include "core/integers.h"

#define UNUSED __attribute__((unused))

#define FOR_LANES(count) _Pragma("omp simd") for (int k = 0; k < (count); k++)

#define OPEN_LOOP                                                    \
  const sbl_fold_args own_args = *(const sbl_fold_args *)context;    \
  const sbl_fold_args *args = &own_args;                             \
  const T *xs = args->from.values;                                   \
  const T *ys = args->other;                                         \
  const T *owns = args->line_numbers;                                \
  UNUSED const double power = args->power;                           \
  UNUSED const double relative_tolerance = args->relative_tolerance; \
  UNUSED const double absolute_tolerance = args->absolute_tolerance

#define JOIN_TERM(NAME, Total, join, term, total, at, place, line)           \
  {                                                                          \
    const T x = xs[at];                                                      \
    UNUSED const T y = SBL_FOLD_HAS_OTHER(SBL_FOLD_##NAME) ? ys[at] : 0;     \
    UNUSED const T own = SBL_FOLD_HAS_OWN(SBL_FOLD_##NAME) ? owns[line] : 0; \
    UNUSED const sbl_u64 position = (place);                                 \
    const Total before = (total), next = (Total)(term);                      \
    (total) = SBL_JOIN_##join(before, next);                                 \
  }

// A long row goes through many lanes, which are then joined into few. The few take the rest, with
// masks, so that a row's end costs no branch for each element.
#define ROW_LOOP(NAME, Total, join, term)                                                       \
  static void rows_##NAME(const void *context, sbl_piece items) {                               \
    enum {                                                                                      \
      FEW = sizeof(Total) == 8 ? 8 : 16,                                                        \
      MANY = 4 * FEW,                                                                           \
      LONGEST_PLAIN = SBL_FOLD_##join == SBL_FOLD_SUM ? 12 : 2                                  \
    };                                                                                          \
    OPEN_LOOP;                                                                                  \
    const Total identity = SBL_SCALAR_AS(Total, args->identity);                                \
    for (sbl_u64 item = items.first; item < items.end; item++) {                                \
      const sbl_row_part part = sbl_row_part_at(args, item);                                    \
      Total total = part.has_gaps ? 0 : identity;                                               \
      sbl_u64 e = part.first;                                                                   \
      if (part.end - e > LONGEST_PLAIN) {                                                       \
        Total few[FEW];                                                                         \
        FOR_LANES(FEW) few[k] = total;                                                          \
        if (e + MANY <= part.end) {                                                             \
          Total many[MANY];                                                                     \
          FOR_LANES(MANY) many[k] = total;                                                      \
          for (; e + MANY <= part.end; e += MANY)                                               \
            FOR_LANES(MANY)                                                                     \
          JOIN_TERM(NAME, Total, join, term, many[k], e + k, e + k - part.row_start, part.row)  \
          FOR_LANES(2 * FEW) many[k] = SBL_JOIN_##join(many[k], many[k + 2 * FEW]);             \
          FOR_LANES(FEW) few[k] = SBL_JOIN_##join(many[k], many[k + FEW]);                      \
        }                                                                                       \
        for (; e < part.end; e += FEW)                                                          \
          FOR_LANES(FEW) {                                                                      \
            Total lane = few[k];                                                                \
            if (k < (int)sbl_min(part.end - e, FEW))                                            \
              JOIN_TERM(NAME, Total, join, term, lane, e + k, e + k - part.row_start, part.row) \
            few[k] = lane;                                                                      \
          }                                                                                     \
        _Pragma("GCC unroll 4") for (int half = FEW / 2; half > 0; half /= 2) FOR_LANES(half)   \
            few[k] = SBL_JOIN_##join(few[k], few[k + half]);                                    \
        total = few[0];                                                                         \
      }                                                                                         \
      for (; e < part.end; e++)                                                                 \
        JOIN_TERM(NAME, Total, join, term, total, e, e - part.row_start, part.row)              \
      ((Total *)args->totals)[item] = total;                                                    \
    }                                                                                           \
  }

#define COLUMN_LOOP(NAME, Total, join, term)                                                      \
  static void columns_##NAME(const void *context, sbl_piece items) {                              \
    OPEN_LOOP;                                                                                    \
    const sbl_u64 columns = args->from.columns;                                                   \
    const sbl_u64 strips = sbl_divide_up(columns, SBL_FOLD_STRIP);                                \
    for (sbl_u64 item = items.first; item < items.end; item++) {                                  \
      const sbl_u64 part = item / strips;                                                         \
      const sbl_u64 left = item % strips * SBL_FOLD_STRIP;                                        \
      const sbl_u64 width = sbl_min(SBL_FOLD_STRIP, columns - left);                              \
      const sbl_u64 end = sbl_share_start(args->from.rows, part + 1, args->parts);                \
      _Alignas(64) Total totals[SBL_FOLD_STRIP];                                                  \
      for (sbl_u64 k = 0; k < width; k++)                                                         \
        totals[k] = SBL_SCALAR_AS(Total, args->identity);                                         \
      for (sbl_u64 row = sbl_share_start(args->from.rows, part, args->parts); row < end; row++)   \
        _Pragma("omp simd") for (sbl_u64 k = 0; k < width; k++)                                   \
            JOIN_TERM(NAME, Total, join, term, totals[k], row *columns + left + k, row, left + k) \
                __builtin_memcpy((Total *)args->totals + part * columns + left, totals,           \
                                 width * sizeof *totals);                                         \
    }                                                                                             \
  }

#if SBL_TYPE_IS_REAL
#define OWN_FOLDS(X) SBL_FOLDS(X) SBL_REAL_FOLDS(X)
#else
#define OWN_FOLDS(X) SBL_FOLDS(X)
#endif

OWN_FOLDS(ROW_LOOP)
OWN_FOLDS(COLUMN_LOOP)

#define ROW_ENTRY(NAME, Total, join, term) [SBL_FOLD_##NAME] = rows_##NAME,
#define COLUMN_ENTRY(NAME, Total, join, term) [SBL_FOLD_##NAME] = columns_##NAME,
const sbl_fold_loops SBL_TYPED_NAME(sbl_fold_loop_tables) = {{OWN_FOLDS(ROW_ENTRY)},
                                                             {OWN_FOLDS(COLUMN_ENTRY)}};
