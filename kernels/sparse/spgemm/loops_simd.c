// Gustavson's algorithm: a symbolic pass counts each row's entries, and a numeric pass fills them.
#include "core/cancel.h"
#include "core/integers.h"
#include "core/vector.h"
#include "parallel/sort.h"
#include "sparse/spgemm/loops.h"

enum { LOOK_AHEAD = 6, INDEX_LANES = 2 * LANES, MOST_RANKED = 16 * INDEX_LANES };

typedef int32_t indices __attribute__((vector_size(INDEX_LANES * sizeof(int32_t))));

// The rows of `b` come in no order, so the start of each is asked for ahead.
INLINED void look_ahead(const sbl_storage *a, const sbl_storage *b, uint64_t e, bool with_values) {
  if (e + 2 * LOOK_AHEAD >= a->entries) return;
  __builtin_prefetch((const char *)b->offsets +
                     ((uint64_t)a->indices[e + 2 * LOOK_AHEAD] << (b->wide ? 3 : 2)));
  uint64_t start = sbl_offset(b, a->indices[e + LOOK_AHEAD]);
  __builtin_prefetch(b->indices + start);
  if (with_values) __builtin_prefetch((const real *)b->values + start);
}

// Gives how far a hash is shifted.
INLINED int clear_table(uint32_t *table, uint64_t columns) {
  uint64_t buckets = sbl_table_buckets(columns);
  memset(table, 0xff, 2 * buckets * sizeof *table);
  return 64 - __builtin_ctzl(buckets);
}

// The bucket that has the column, or else the empty one where it belongs.
INLINED uint32_t *probe(uint32_t *table, int shift, uint32_t column) {
  uint64_t bucket = column * 0x9e3779b97f4a7c15UL >> shift;
  while ((table[2 * bucket] != column) & (table[2 * bucket] != UINT32_MAX))
    bucket = (bucket + 1) & ~0UL >> shift;
  return table + 2 * bucket;
}

// As the rows of one node of a finite-element mesh do. Their products then have one pattern too.
INLINED bool repeats_pattern(const sbl_storage *a, uint64_t row) {
  enum { LEAST_ENTRIES = 8 }; // for the question to be worth asking
  const uint64_t before = sbl_offset(a, row - 1);
  const uint64_t start = sbl_offset(a, row);
  return start - before >= LEAST_ENTRIES && sbl_offset(a, row + 1) - start == start - before &&
         !memcmp(a->indices + before, a->indices + start, (start - before) * sizeof *a->indices);
}

INLINED void count_rows(const sbl_spgemm_args *args, sbl_accumulator *room, uint64_t row,
                        uint64_t end_row, bool hashes) {
  sbl_storage a = args->a;
  sbl_storage b = args->b;
  a.stype = b.stype = SBL_CSR; // so that the compiler knows
  uint32_t *marks = room->marks;
  for (const uint64_t first_row = row; row < end_row && !sbl_cancelled(); row++) {
    if (row > first_row && repeats_pattern(&a, row)) {
      args->lengths[row] = args->lengths[row - 1];
      continue;
    }
    const uint64_t end = sbl_offset(&a, row + 1);
    uint64_t e = sbl_offset(&a, row);
    if (end - e <= 1) continue; // it has as many entries as products
    const int shift = hashes ? clear_table(marks, sbl_min(args->products[row], b.columns)) : 0;
    const uint32_t stamp = (uint32_t)row + 1;
    uint64_t length = 0;
    for (; e < end; e++) {
      look_ahead(&a, &b, e, false);
      const uint32_t *stop = b.indices + sbl_offset(&b, a.indices[e] + 1UL);
#pragma GCC unroll 2
      for (const uint32_t *column = b.indices + sbl_offset(&b, a.indices[e]); column < stop;
           column++) {
        uint32_t *mark = hashes ? probe(marks, shift, *column) : marks + *column;
        const uint32_t seen = hashes ? *column : stamp;
        length += *mark != seen;
        *mark = seen;
      }
    }
    args->lengths[row] = length;
  }
}

// A vector load of numbers that have just been stored one by one would wait for them all to retire.
INLINED indices load_columns(const uint32_t *columns, uint32_t length) {
  indices loaded = {0};
  indices positions = {0};
  if (length > INDEX_LANES) return *(const indices *)memcpy(&loaded, columns, sizeof loaded);
#pragma GCC unroll 16
  for (int lane = 0; lane < INDEX_LANES; lane++)
    positions[lane] = lane;
  for (uint32_t slot = 0; slot < length; slot++)
    loaded |= (positions == (int32_t)slot) & (int32_t)columns[slot];
  return loaded;
}

// An entry's rank is the number of smaller columns. For a short row that beats any sort.
INLINED void write_by_rank(sbl_accumulator *room, uint32_t length, uint32_t *columns,
                           real *values) {
  for (uint32_t first = 0; first < length; first += INDEX_LANES) {
    const indices own = load_columns(room->columns + first, length);
    indices ranks = {0};
#pragma GCC unroll 4
    for (uint32_t other = 0; other < length; other++)
      ranks -= own > (int32_t)room->columns[other];
    int32_t rank_of[INDEX_LANES];
    memcpy(rank_of, &ranks, sizeof rank_of);
    for (uint32_t slot = first; slot < sbl_min(first + INDEX_LANES, length); slot++) {
      columns[rank_of[slot - first]] = room->columns[slot];
      values[rank_of[slot - first]] = (real)room->sums[slot];
      room->sums[slot] = 0;
    }
  }
}

// False if the columns lie too far apart for that to pay.
static bool write_by_bitmap(sbl_accumulator *room, uint32_t length, uint32_t *columns,
                            real *values) {
  uint32_t least = UINT32_MAX;
  uint32_t most = 0;
#pragma omp simd reduction(min : least) reduction(max : most)
  for (uint64_t slot = 0; slot < length; slot++) {
    least = room->columns[slot] < least ? room->columns[slot] : least;
    most = room->columns[slot] > most ? room->columns[slot] : most;
  }
  if ((most - least) / 64 > 2 * length) return false;
  for (uint32_t slot = 0; slot < length; slot++)
    room->bitmap[room->columns[slot] / 64] |= 1UL << room->columns[slot] % 64;
  uint32_t *next = columns;
  for (uint32_t word = least / 64; word <= most / 64; room->bitmap[word++] = 0)
    for (uint64_t bits = room->bitmap[word]; bits; bits &= bits - 1)
      *next++ = word * 64 + (uint32_t)__builtin_ctzl(bits);
  for (uint32_t k = 0, base = room->base; k < length; k++)
    values[k] = (real)room->sums[room->marks[columns[k]] - base];
  return true;
}

static void write_by_sorting(sbl_accumulator *room, uint32_t length, int bits, uint32_t *columns,
                             real *values) {
  sbl_sortable items = {room->keys, room->spare_keys, .count = length};
  for (uint64_t slot = 0; slot < length; slot++)
    items.keys[slot] = slot << 32 | room->columns[slot];
  sbl_radix_sort(&items, 0, bits); // on one thread, where only cancelling can stop it
  for (uint32_t k = 0; k < length; k++) {
    columns[k] = (uint32_t)items.keys[k];
    values[k] = (real)room->sums[items.keys[k] >> 32];
  }
}

INLINED void add_row_with_few_new(const sbl_storage *b, uint64_t row, double factor,
                                  const sbl_accumulator room, uint32_t *length) {
#pragma GCC unroll 2
  for (uint64_t e = sbl_offset(b, row), end = sbl_offset(b, row + 1); e < end; e++) {
    uint32_t slot = room.marks[b->indices[e]] - room.base;
    if (__builtin_expect(slot > INT32_MAX, false)) {
      slot = (*length)++;
      room.marks[b->indices[e]] = slot + room.base;
      room.columns[slot] = b->indices[e];
    }
    room.sums[slot] += factor * ((const real *)b->values)[e];
  }
}

// Otherwise, whether a column is new cannot be predicted, and is chosen by arithmetic.
INLINED void add_row(const sbl_storage *b, uint64_t row, double factor, const sbl_accumulator room,
                     int shift, uint32_t *length, bool hashes) {
  uint32_t next = *length;
  for (uint64_t e = sbl_offset(b, row), end = sbl_offset(b, row + 1); e < end; e++) {
    const uint32_t column = b->indices[e];
    uint32_t *mark = hashes ? probe(room.marks, shift, column) : room.marks + column;
    const uint32_t seen = hashes ? mark[1] : *mark - room.base; // far too large if it is new
    const uint32_t slot = seen < next ? seen : next;
    if (hashes) mark[1] = slot;
    *mark = hashes ? column : slot + room.base;
    room.columns[next] = column;
    room.sums[slot] += factor * ((const real *)b->values)[e];
    next += seen >= next;
  }
  *length = next;
}

// The marks of the row before still give each column its slot, and its columns are already sorted.
static void fill_like_row_before(const sbl_spgemm_args *args, sbl_accumulator *room, uint64_t row) {
  const sbl_storage *a = &args->a;
  const uint64_t start = sbl_offset(&args->out, row);
  uint32_t length = (uint32_t)(sbl_offset(&args->out, row + 1) - start);
  sbl_accumulator before = *room;
  before.base -= length;
  for (uint64_t e = sbl_offset(a, row); e < sbl_offset(a, row + 1); e++)
    add_row_with_few_new(&args->b, a->indices[e], ((const real *)a->values)[e], before, &length);
  uint32_t *columns = args->out.indices + start;
  memcpy(columns, columns - length, length * sizeof *columns);
  for (uint32_t k = 0; k < length; k++)
    ((real *)args->out.values)[start + k] =
        (real)before.sums[before.marks[columns[k]] - before.base];
  memset(before.sums, 0, length * sizeof *before.sums);
}

INLINED void fill_rows(const sbl_spgemm_args *args, sbl_accumulator *room, uint64_t row,
                       uint64_t end_row, bool hashes) {
  sbl_storage a = args->a;
  sbl_storage b = args->b;
  a.stype = b.stype = SBL_CSR;
  for (const uint64_t first_row = row; row < end_row && !sbl_cancelled(); row++) {
    if (!hashes && row > first_row && repeats_pattern(&a, row)) {
      fill_like_row_before(args, room, row);
      continue;
    }
    const uint64_t start = sbl_offset(&args->out, row);
    const int shift =
        hashes ? clear_table(room->marks, sbl_offset(&args->out, row + 1) - start) : 0;
    if (!hashes && room->base > INT32_MAX) {
      memset(room->marks, 0, b.columns * sizeof *room->marks);
      room->base = 1;
    }
    uint32_t length = 0;
    for (uint64_t e = sbl_offset(&a, row), end = sbl_offset(&a, row + 1); e < end; e++) {
      look_ahead(&a, &b, e, true);
      if (!hashes && room->has_few_new)
        add_row_with_few_new(&b, a.indices[e], ((const real *)a.values)[e], *room, &length);
      else
        add_row(&b, a.indices[e], ((const real *)a.values)[e], *room, shift, &length, hashes);
    }
    uint32_t *columns = args->out.indices + start;
    real *values = (real *)args->out.values + start;
    if (length <= MOST_RANKED) {
      write_by_rank(room, length, columns, values);
    } else {
      if (hashes || !write_by_bitmap(room, length, columns, values))
        write_by_sorting(room, length, sbl_bit_width(b.columns - 1), columns, values);
      memset(room->sums, 0, length * sizeof *room->sums);
    }
    room->base += length;
  }
}

#define LOOP(name, rows, hashes)                                                       \
  static void name(const sbl_spgemm_args *args, sbl_accumulator *room, uint64_t first, \
                   uint64_t end) {                                                     \
    rows(args, room, first, end, hashes);                                              \
  }
LOOP(count_dense, count_rows, false)
LOOP(count_hash, count_rows, true)
LOOP(fill_dense, fill_rows, false)
LOOP(fill_hash, fill_rows, true)

const sbl_spgemm_loops SBL_SIMD_NAME(sbl_spgemm_loop_tables) = {{count_dense, count_hash},
                                                                {fill_dense, fill_hash}};
