// SpMV in csr, DIA and SELL-C-sigma, and SpMM in csr.
#include "core/vector.h"
#include "sparse/product/loops.h"

#include <stdbool.h>

// SpMV.

INLINED double row_sum(const real *values, const uint32_t *columns, const real *x, uint64_t e,
                       uint64_t end) {
  double sum = 0;
  for (; e + SBL_NARROW_TERMS <= end; e += SBL_NARROW_TERMS) {
    real pairs[4];
#pragma GCC unroll 4
    for (uint64_t k = 0; k < 4; k++) {
      uint64_t two; // one load for two indices, since loads are what runs out first
      memcpy(&two, columns + e + 2 * k, sizeof two);
      pairs[k] = values[e + 2 * k] * x[(uint32_t)two] + values[e + 2 * k + 1] * x[two >> 32];
    }
    sum += (pairs[0] + pairs[1]) + (pairs[2] + pairs[3]);
  }
  real rest = 0;
  if ((end - e) & 4) {
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++, e++)
      rest += values[e] * x[columns[e]];
  }
  for (; e < end; e++)
    rest += values[e] * x[columns[e]];
  return sum + rest;
}

INLINED void vector_rows(const sbl_product_args *args, bool wide, sbl_path_point from,
                         sbl_path_point to, real *carry) {
  const real *values = args->a.values;
  const uint32_t *columns = args->a.indices;
  const void *offsets = args->a.offsets;
  const real *x = args->b;
  real *y = args->out;
  uint64_t e = from.entry;
  for (uint64_t row = from.line; row < to.line; row++) {
    uint64_t end =
        wide ? ((const uint64_t *)offsets)[row + 1] : ((const uint32_t *)offsets)[row + 1];
    y[row] = (real)row_sum(values, columns, x, e, end);
    e = end;
  }
  if (carry) *carry = (real)row_sum(values, columns, x, e, to.entry);
}

static void by_vector(const sbl_product_args *args, sbl_path_point from, sbl_path_point to,
                      void *carry) {
  if (args->a.wide)
    vector_rows(args, true, from, to, carry);
  else
    vector_rows(args, false, from, to, carry);
}

static void by_diagonals(const sbl_product_args *args, const sbl_diagonals *layout,
                         uint64_t first_band, uint64_t end_band) {
  enum { VECTORS = SBL_BAND_ROWS / PACKED };
  const sbl_diagonals on = *layout;
  for (uint64_t band = first_band; band < end_band; band++) {
    uint64_t row = band * SBL_BAND_ROWS;
    uint64_t end = on.starts[band + 1];
    if (on.starts[band] == end) {
      uint64_t end_row = row + SBL_BAND_ROWS < args->a.rows ? row + SBL_BAND_ROWS : args->a.rows;
      by_vector(args, (sbl_path_point){row, sbl_offset(&args->a, row)},
                (sbl_path_point){end_row, 0}, NULL);
      continue;
    }
    packed sums[VECTORS] = {{0}};
    for (uint64_t d = on.starts[band]; d < end; d++) {
#pragma GCC unroll 8
      for (size_t v = 0; v < VECTORS; v++)
        sums[v] += load_packed((const real *)on.values + d * SBL_BAND_ROWS + v * PACKED, PACKED) *
                   load_packed((const real *)args->b + on.columns[d] + v * PACKED, PACKED);
    }
#pragma GCC unroll 8
    for (size_t v = 0; v < VECTORS; v++)
      store_packed((real *)args->out + row + v * PACKED, sums[v], PACKED);
  }
}

// Padding must not meet an infinity in the vector, so its lanes are masked.
INLINED reals gather_entries(const real *x, const int32_t *padded_columns) {
  typedef int32_t lane_columns __attribute__((vector_size(LANES * sizeof(int32_t))));
  typedef __typeof__((reals){0} < 0) real_mask;
  lane_columns columns;
  uint32_t safe[LANES];
  memcpy(&columns, padded_columns, sizeof columns);
  const lane_columns is_entry = columns >= 0;
  columns &= is_entry;
  memcpy(safe, &columns, sizeof safe);
  return (reals)(__builtin_convertvector(is_entry, real_mask) & (real_mask)gather_reals(x, safe));
}

static void by_slices(const sbl_product_args *args, uint64_t first_slice, uint64_t end_slice) {
  enum { VECTORS = SBL_SLICE_ROWS / LANES, BATCH = SBL_NARROW_TERMS * SBL_SLICE_ROWS };
  const sbl_sell on = args->sell;
  for (uint64_t slice = first_slice; slice < end_slice; slice++) {
    doubles sums[VECTORS] = {{0}};
    for (uint64_t at = on.starts[slice], end = on.starts[slice + 1]; at < end;) {
      reals batch[VECTORS] = {{0}};
      for (uint64_t stop = at + BATCH < end ? at + BATCH : end; at < stop; at += SBL_SLICE_ROWS) {
#pragma GCC unroll 16
        for (size_t v = 0; v < VECTORS; v++) {
          reals values;
          memcpy(&values, (const real *)on.values + at + v * LANES, sizeof values);
          batch[v] += values * gather_entries(args->b, on.columns + at + v * LANES);
        }
      }
#pragma GCC unroll 16
      for (size_t v = 0; v < VECTORS; v++)
        sums[v] += widen(batch[v]);
    }
    if (!on.rows && (slice + 1) * SBL_SLICE_ROWS <= args->a.rows) {
#pragma GCC unroll 16
      for (size_t v = 0; v < VECTORS; v++)
        store_reals((real *)args->out + slice * SBL_SLICE_ROWS + v * LANES, narrow(sums[v]), LANES);
      continue;
    }
    for (uint64_t k = 0, slot = slice * SBL_SLICE_ROWS; k < SBL_SLICE_ROWS && slot < args->a.rows;
         k++, slot++)
      ((real *)args->out)[sbl_slot_row(&on, slot)] = (real)sums[k / LANES][k % LANES];
  }
}

// SpMM. A panel of a row of the output stays in registers while a batch of entries is added to it.

enum {
  PANEL_VECTORS = 8,
  PANEL = PANEL_VECTORS * PACKED,
  LONG_BATCH = 128, // which bounds the rounding, since these sums are in the values' own type
  SHORT_BATCH = 8,  // for several panels, so that each row of b is still read in one sweep
  LOOK_AHEAD = 12,
  MOST_CACHED_BYTES = 1 << 19, // of b, which then needs no prefetching
};

typedef struct {
  const real *values, *b;
  const uint32_t *columns;
  uint64_t width, last_entry;
} operands;

INLINED void prefetch_ahead_of(operands on, int vectors, uint64_t e) {
  uint64_t ahead = e + LOOK_AHEAD < on.last_entry ? e + LOOK_AHEAD : on.last_entry;
  const char *later = (const char *)(on.b + on.columns[ahead] * on.width);
#pragma GCC unroll 8
  for (int at = 0; at < vectors * (int)sizeof(packed); at += 64)
    __builtin_prefetch(later + at);
}

// The last of the `vectors` has `tail` elements.
INLINED void add_panel(operands on, int vectors, int tail, uint64_t e, uint64_t end, bool is_first,
                       real *out) {
  packed sums[PANEL_VECTORS];
#pragma GCC unroll 8
  for (int v = 0; v < vectors; v++)
    sums[v] = (packed){0};
  for (; e < end; e++) {
    prefetch_ahead_of(on, vectors, e);
    const real *row = on.b + on.columns[e] * on.width;
#pragma GCC unroll 8
    for (int v = 0; v < vectors; v++)
      sums[v] += on.values[e] * load_packed(row + v * PACKED, v + 1 < vectors ? PACKED : tail);
  }
#pragma GCC unroll 8
  for (int v = 0; v < vectors; v++) {
    int count = v + 1 < vectors ? PACKED : tail;
    if (!is_first) sums[v] += load_packed(out + v * PACKED, count);
    store_packed(out + v * PACKED, sums[v], count);
  }
}

INLINED packed add_entry(operands on, int tail, bool prefetches, uint64_t e, packed sum) {
  if (prefetches) prefetch_ahead_of(on, 1, e);
  return sum + on.values[e] * load_packed(on.b + on.columns[e] * on.width, tail);
}

// Where a row of b is one vector, a single sum would wait for each addition in turn.
INLINED packed narrow_row_sum(operands on, int tail, bool prefetches, uint64_t e, uint64_t end) {
  enum { SUMS = 4 };
  packed total = {0};
  while (e + SUMS <= end) {
    packed sums[SUMS] = {{0}};
    for (uint64_t stop = e + LONG_BATCH < end ? e + LONG_BATCH : end; e + SUMS <= stop; e += SUMS) {
#pragma GCC unroll 4
      for (int k = 0; k < SUMS; k++)
        sums[k] = add_entry(on, tail, prefetches, e + k, sums[k]);
    }
    total += (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }
  for (; e < end; e++)
    total = add_entry(on, tail, prefetches, e, total);
  return total;
}

INLINED void narrow_rows(const sbl_product_args *args, int tail, bool prefetches,
                         sbl_path_point from, sbl_path_point to, real *carry) {
  sbl_storage a = args->a;
  a.stype = SBL_CSR; // so that the compiler knows
  const operands on = {a.values, args->b, a.indices, args->width, a.entries - 1};
  real *out = (real *)args->out + from.line * on.width;
  uint64_t e = from.entry;
  for (uint64_t row = from.line; row < to.line; row++, out += on.width) {
    const uint64_t end = sbl_offset(&a, row + 1);
    store_packed(out, narrow_row_sum(on, tail, prefetches, e, end), tail);
    e = end;
  }
  if (carry) store_packed(carry, narrow_row_sum(on, tail, prefetches, e, to.entry), tail);
}

// The last panel has `vectors`, and any before it are full.
INLINED void matrix_rows(const sbl_product_args *args, int vectors, int tail, sbl_path_point from,
                         sbl_path_point to, real *carry) {
  const sbl_storage a = args->a;
  const operands on = {a.values, args->b, a.indices, args->width, a.entries - 1};
  uint64_t batch = on.width > PANEL ? SHORT_BATCH : LONG_BATCH;
  uint64_t e = from.entry;
  for (uint64_t row = from.line; row < to.line + (carry != NULL); row++) {
    real *out = row < to.line ? (real *)args->out + row * on.width : carry;
    uint64_t row_end = row < to.line ? sbl_offset(&a, row + 1) : to.entry;
    for (bool is_first = true; is_first || e < row_end; is_first = false) {
      uint64_t end = e + batch < row_end ? e + batch : row_end;
      operands part = on;
      for (; part.b + PANEL < on.b + on.width; part.b += PANEL)
        add_panel(part, PANEL_VECTORS, PACKED, e, end, is_first, out + (part.b - on.b));
      add_panel(part, vectors, tail, e, end, is_first, out + (part.b - on.b));
      e = end;
    }
  }
}

static void by_matrix(const sbl_product_args *args, sbl_path_point from, sbl_path_point to,
                      void *carry) {
  const bool is_cached = args->a.columns * args->width * sizeof(real) <= MOST_CACHED_BYTES;
#define NARROW_ROWS(tail)                                      \
  (is_cached ? narrow_rows(args, tail, false, from, to, carry) \
             : narrow_rows(args, tail, true, from, to, carry))
  if (args->width == PACKED) NARROW_ROWS(PACKED);
  if (args->width < PACKED) NARROW_ROWS((int)args->width);
  if (args->width <= PACKED) return;
  int last_panel = (int)((args->width - 1) % PANEL) + 1;
  int tail = (last_panel - 1) % PACKED + 1;
#define ROWS_WITH(vectors)                                 \
  case vectors:                                            \
    if (tail == PACKED)                                    \
      matrix_rows(args, vectors, PACKED, from, to, carry); \
    else                                                   \
      matrix_rows(args, vectors, tail, from, to, carry);   \
    break
  switch ((last_panel + PACKED - 1) / PACKED) {
    ROWS_WITH(1);
    ROWS_WITH(2);
    ROWS_WITH(3);
    ROWS_WITH(4);
    ROWS_WITH(5);
    ROWS_WITH(6);
    ROWS_WITH(7);
    ROWS_WITH(8);
  }
}

const sbl_product_loops SBL_SIMD_NAME(sbl_product_loop_tables) = {by_vector, by_matrix,
                                                                  by_diagonals, by_slices};
