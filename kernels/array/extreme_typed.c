// The CPU's argmin and argmax.
#include "core/typed.h"

#include "array/extreme_args.h"
#include "core/integers.h"

#include <string.h>

#ifdef __AVX2__
#include <immintrin.h>
#endif

#define INLINED static inline __attribute__((always_inline))

#if defined(__AVX512F__)
enum { VECTOR_BYTES = 64 };
#elif defined(__AVX2__)
enum { VECTOR_BYTES = 32 };
#else
enum { VECTOR_BYTES = 16 };
#endif

typedef __typeof__((T)0 + 0) Lane; // u8 is widened, so that a position fits beside it
enum { LANES = VECTOR_BYTES / sizeof(Lane) };
typedef T elements __attribute__((vector_size(LANES * sizeof(T))));
typedef Lane lanes __attribute__((vector_size(VECTOR_BYTES)));
typedef __typeof__(_Generic((T)0, double : 0L, sbl_i64 : 0L, default : 0)) Position;
typedef Position integers __attribute__((vector_size(VECTOR_BYTES)));

#define IS_NAN(x) ((x) != (x))
#define BETTER(x, best, is_max) \
  ((is_max) ? ((x) > (best) ? (x) : (best)) : ((x) < (best) ? (x) : (best)))
// A NaN beats any number, and nothing beats a NaN.
#define BEATS(x, best, is_max) \
  (((best) == (best)) & (((is_max) ? (x) <= (best) : (x) >= (best)) == 0))
#define CHOOSE(mask, a, b) (((mask) & (integers)(a)) | (~(mask) & (integers)(b)))
#define FOR_LANES _Pragma("GCC unroll 16") for (int k = 0; k < LANES; k++)
#define FOR_HALVES _Pragma("GCC unroll 4") for (int half = LANES / 2; half > 0; half /= 2)

INLINED lanes load(const T *xs) {
  elements loaded;
  memcpy(&loaded, xs, sizeof loaded);
  return __builtin_convertvector(loaded, lanes);
}

INLINED lanes better(lanes a, lanes b, int is_max) {
  lanes found;
#pragma omp simd
  for (int k = 0; k < LANES; k++)
    found[k] = BETTER(a[k], b[k], is_max);
  return found;
}

INLINED integers swap_halves(integers given, int half) {
  integers swapped = given;
  FOR_LANES swapped[k] = given[k ^ half];
  return swapped;
}

// A bit for each lane in which the two differ, as a NaN does from anything.
INLINED unsigned unequal_lanes(lanes a, lanes b) {
#if defined(__AVX512F__)
  return _Generic((Lane)0, //
                  double
                  : _mm512_cmpneq_pd_mask((__m512d)a, (__m512d)b), float
                  : _mm512_cmpneq_ps_mask((__m512)a, (__m512)b), sbl_i64
                  : _mm512_cmpneq_epi64_mask((__m512i)a, (__m512i)b), default
                  : _mm512_cmpneq_epi32_mask((__m512i)a, (__m512i)b));
#elif defined(__AVX2__)
  return (unsigned)(sizeof(Lane) == 8 ? _mm256_movemask_pd((__m256d)(a != b))
                                      : _mm256_movemask_ps((__m256)(a != b)));
#else
  unsigned bits = 0;
  FOR_LANES bits |= (unsigned)(a[k] != b[k]) << k;
  return bits;
#endif
}

// Rows.

// Which element wins cannot be predicted, so this chooses by arithmetic. It finds a NaN afterwards.
INLINED sbl_u64 search_plainly(const T *xs, sbl_u64 count, int is_max) {
  T best = xs[0];
  sbl_u64 at = 0;
  int has_nan = IS_NAN(best);
  for (sbl_u64 i = 1; i < count; i++) {
    const T next = BETTER(xs[i], best, is_max);
    at += (i - at) & -(sbl_u64)(next != best);
    has_nan |= IS_NAN(xs[i]);
    best = next;
  }
  if (has_nan)
    for (at = 0; !IS_NAN(xs[at]);)
      at++;
  return at;
}

INLINED Lane best_lane(lanes given, int is_max) {
  FOR_HALVES given = better(given, (lanes)swap_halves((integers)given, half), is_max);
  return given[0];
}

// Of LANES elements or more, in vectors that may overlap. A NaN shows in `sums`, which is cheaper
// than a test.
INLINED Lane extreme_of(const T *xs, sbl_u64 count, int is_max, lanes *sums) {
  lanes even = load(xs);
  lanes odd = load(xs + count - LANES);
  if (SBL_IS_REAL(T)) *sums += even + odd;
  sbl_u64 i = LANES;
  for (; i + 2 * LANES <= count; i += 2 * LANES) {
    even = better(load(xs + i), even, is_max);
    odd = better(load(xs + i + LANES), odd, is_max);
    if (SBL_IS_REAL(T)) *sums += load(xs + i) + load(xs + i + LANES);
  }
  if (i + LANES < count) {
    even = better(load(xs + i), even, is_max);
    if (SBL_IS_REAL(T)) *sums += load(xs + i);
  }
  return best_lane(better(even, odd, is_max), is_max);
}

INLINED integers lane_numbers(void) {
  integers numbers = {0};
  FOR_LANES numbers[k] = k;
  return numbers;
}

// Of LANES elements or more, in one pass. Each lane keeps its best value, and where that first was.
INLINED sbl_u64 search_block(const T *xs, sbl_u64 count, int is_max) {
  integers next = lane_numbers();
  integers at = next;
  lanes best = load(xs);
  lanes sums = best;
#define FOLLOW(first, positions)                                      \
  do {                                                                \
    const lanes later = load(xs + (first));                           \
    at = CHOOSE(is_max ? later > best : later < best, positions, at); \
    best = better(later, best, is_max);                               \
    if (SBL_IS_REAL(T)) sums += later;                                \
  } while (0)
  for (sbl_u64 i = LANES; i + LANES < count; i += LANES) {
    next += LANES;
    FOLLOW(i, next);
  }
  FOLLOW(count - LANES, lane_numbers() + (Position)(count - LANES));
  if (unequal_lanes(sums, sums)) return search_plainly(xs, count, is_max);
  at = CHOOSE(best == best_lane(best, is_max), at, (integers){0} + (Position)count);
  FOR_HALVES {
    const integers other = swap_halves(at, half);
#pragma omp simd
    for (int k = 0; k < LANES; k++)
      at[k] = BETTER(other[k], at[k], 0);
  }
  return (sbl_u64)at[0];
}

// Of fewer than LANES elements. The vector runs on into the next row, in lanes that are replaced.
INLINED sbl_u64 search_one_vector(const T *xs, sbl_u64 count, int is_max) {
  const lanes row = (lanes)CHOOSE(lane_numbers() < (Position)count, load(xs), (lanes){0} + xs[0]);
  const unsigned nans = unequal_lanes(row, row);
  return (sbl_u64)__builtin_ctz(nans ? nans
                                     : ~unequal_lanes(row, (lanes){0} + best_lane(row, is_max)));
}

// Only the first block that has the extreme is read twice.
INLINED sbl_u64 search(const T *xs, sbl_u64 count, const T *array_end, int is_max) {
  enum { SHORT_BLOCK = 16 * LANES, LONG_BLOCK = 64 * LANES };
  if (count < LANES)
    return array_end - xs >= LANES ? search_one_vector(xs, count, is_max)
                                   : search_plainly(xs, count, is_max);
  if (count <= 2 * SHORT_BLOCK) return search_block(xs, count, is_max);
  const sbl_u64 length = count > 4 * LONG_BLOCK ? LONG_BLOCK : SHORT_BLOCK;
  lanes sums = {0};
  Lane best = extreme_of(xs, length, is_max, &sums);
  sbl_u64 best_block = 0;
  for (sbl_u64 next = length; next < count; next += length) {
    const sbl_u64 block = sbl_min(next, count - length);
    const Lane found = extreme_of(xs + block, length, is_max, &sums);
    const Lane leader = BETTER(found, best, is_max);
    best_block += (block - best_block) & -(sbl_u64)(leader != best);
    best = leader;
  }
  if (unequal_lanes(sums, sums)) return search_plainly(xs, count, is_max);
  return best_block + search_block(xs + best_block, length, is_max);
}

INLINED void search_rows(const sbl_extreme_args args, sbl_piece items, int is_max) {
  sbl_u64 row = items.first / args.parts;
  for (sbl_u64 item = items.first, part = item % args.parts; item < items.end; item++) {
    const sbl_u64 first = part * args.part_length;
    const sbl_u64 at = search((const T *)args.values + row * args.columns + first,
                              sbl_min(args.part_length, args.columns - first),
                              (const T *)args.values + args.rows * args.columns, is_max);
    args.positions[part * args.rows + row] = (sbl_i64)(first + at + 1);
    if (++part == args.parts) part = 0, row++;
  }
}

// Columns. Each lane keeps its best value, and where that was.

typedef struct {
  lanes values;
  integers at;
} leaders;

INLINED leaders follow(leaders best, leaders later, int is_max) {
  const integers wins = BEATS(later.values, best.values, is_max);
  return (leaders){(lanes)CHOOSE(wins, later.values, best.values), CHOOSE(wins, later.at, best.at)};
}

// A strip's last vector runs on into the next row, in lanes that are not used. Where it would pass
// the end of the array, it is copied.
INLINED leaders load_strip(const sbl_extreme_args *args, sbl_u64 element, sbl_u64 position) {
  const T *xs = (const T *)args->values + element;
  const sbl_u64 left = args->rows * args->columns - element;
  if (__builtin_expect(left >= LANES, 1))
    return (leaders){load(xs), (integers){0} + (Position)position};
  T padded[LANES] = {0};
  memcpy(padded, xs, left * sizeof(T));
  return (leaders){load(padded), (integers){0} + (Position)position};
}

INLINED void search_columns(const sbl_extreme_args args, sbl_piece items, int is_max) {
  enum { BATCH = 4 }; // of rows, for which a vector stays in registers
  const sbl_u64 strips = sbl_divide_up(args.columns, SBL_EXTREME_STRIP);
  for (sbl_u64 item = items.first; item < items.end; item++) {
    const sbl_u64 left = item % strips * SBL_EXTREME_STRIP;
    const sbl_u64 width = sbl_min(SBL_EXTREME_STRIP, args.columns - left);
    const sbl_u64 top = item / strips * args.part_length;
    const sbl_u64 height = sbl_min(args.part_length, args.rows - top);
    leaders best[SBL_EXTREME_STRIP / LANES];
    for (sbl_u64 first = 0; first < height; first += BATCH)
      for (sbl_u64 k = 0; k < width; k += LANES) {
        leaders batch = load_strip(&args, (top + first) * args.columns + left + k, first);
        for (sbl_u64 row = first + 1; row < sbl_min(first + BATCH, height); row++)
          batch =
              follow(batch, load_strip(&args, (top + row) * args.columns + left + k, row), is_max);
        best[k / LANES] = first ? follow(best[k / LANES], batch, is_max) : batch;
      }
    for (sbl_u64 k = 0; k < width; k++)
      args.positions[item / strips * args.columns + left + k] =
          (sbl_i64)top + best[k / LANES].at[k % LANES] + 1;
  }
}

#define FOR_BOTH_ENDS(name, loop)                          \
  static void name(const void *context, sbl_piece items) { \
    const sbl_extreme_args *args = context;                \
    if (args->is_max)                                      \
      loop(*args, items, 1);                               \
    else                                                   \
      loop(*args, items, 0);                               \
  }
FOR_BOTH_ENDS(rows, search_rows)
FOR_BOTH_ENDS(columns, search_columns)

static void join_parts(const void *context, sbl_piece lines) {
  const sbl_extreme_args *args = context;
  const sbl_u64 count = args->by_rows ? args->rows : args->columns;
  const sbl_u64 step = args->by_rows ? 1 : args->columns;
  for (sbl_u64 line = lines.first; line < lines.end; line++) {
    const T *xs = (const T *)args->values + line * (args->by_rows ? args->columns : 1);
    sbl_i64 *best = args->positions + line;
    for (const sbl_i64 *next = best + count; next < best + args->parts * count; next += count)
      if (BEATS(xs[(*next - 1) * step], xs[(*best - 1) * step], args->is_max)) *best = *next;
  }
}

const sbl_extreme_loops SBL_TYPED_NAME(sbl_extreme_loop_tables) = {rows, columns, join_parts};
