// A csr array is transposed by a counting sort on the CPU (Gustavson, 1978), and by a radix sort on
// a GPU or where it has far more columns than entries.
#include "array/dense.h"
#include "core/cancel.h"
#include "core/integers.h"
#include "core/threads.h"
#include "parallel/sort.h"
#include "sparse/inspect.h"
#include "sparse/parts.h"
#include "sparse/row_marks.h"
#include "sparse/transpose_steps.h"

static bool suits_counting(const sbl_storage *a) {
  return a->device == SBL_CPU && !a->wide && a->columns / 4 <= a->entries && a->entries > 0;
}

// The hardware cannot follow so many streams of writes. Where each is short, the
// place of a later entry is prefetched, and otherwise, more cheaply, the next cache line of an
// entry's own stream.
static bool has_short_streams(const sbl_storage *a) {
  enum { MOST_CACHED = 1 << 17, LONG_STREAM = 32 };
  return a->entries > MOST_CACHED && a->entries < LONG_STREAM * a->columns;
}

SBL_TYPED_CODE void deal_entries(const sbl_storage a, uint64_t e, uint64_t end, uint32_t *cursors,
                                 const sbl_storage to, bool looks_ahead, sbl_dtype dtype) {
  enum { BLOCK = 1024, LOOK_AHEAD = 16 };
  uint32_t marks[BLOCK];
  for (uint32_t row = (uint32_t)sbl_entry_line(&a, 0, e); e < end && !sbl_cancelled();) {
    const uint64_t count = sbl_min(BLOCK, end - e);
    sbl_mark_rows(a, row, e, count, marks);
    for (uint64_t i = 0; i < count; i++, e++) {
      if (looks_ahead && e + 2 * LOOK_AHEAD < end) {
        __builtin_prefetch(cursors + a.indices[e + 2 * LOOK_AHEAD], 1);
        uint32_t later = cursors[a.indices[e + LOOK_AHEAD]];
        __builtin_prefetch(to.indices + later, 1);
        __builtin_prefetch((char *)to.values + later * sbl_dtype_bytes(dtype), 1);
      }
      row = marks[i] > row ? marks[i] : row;
      uint32_t at = cursors[a.indices[e]]++;
      if (!looks_ahead) {
        __builtin_prefetch((char *)(to.indices + at) + 64, 1);
        __builtin_prefetch((char *)to.values + at * sbl_dtype_bytes(dtype) + 64, 1);
      }
      to.indices[at] = row;
      sbl_set_real(to.values, dtype, at, sbl_real(a.values, dtype, e));
    }
  }
}

// Turns each part's tallies into the entries at which it starts in each row of `to`.
static void start_cursors(uint32_t *tallies, size_t parts, const sbl_storage to) {
  uint32_t total = 0;
  for (uint64_t row = 0; row < to.rows; row++) {
    for (uint32_t *tally = tallies + row; tally < tallies + parts * to.rows; tally += to.rows) {
      uint32_t count = *tally;
      *tally = total;
      total += count;
    }
    sbl_set_offset(&to, row + 1, total);
  }
}

static sbl_status transpose_by_counting(sbl_pool *pool, sbl_storage a, sbl_storage *result) {
  const size_t parts = sbl_clamp(2 * a.entries / a.columns, 1, sbl_team_for(4 * a.entries));
  uint32_t *cursors = NULL;
  sbl_storage to;
  SBL_TRY(sbl_tally_columns(pool, a, parts, &cursors));
  SBL_TRY(sbl_csr_new(pool, &a, a.columns, a.rows, a.entries, &to));
  start_cursors(cursors, parts, to);
  const bool looks_ahead = has_short_streams(&a);
#pragma omp parallel for schedule(static) if (parts > 1)
  for (size_t part = 0; part < parts; part++) {
    const uint64_t first = sbl_share_start(a.entries, part, parts);
    const uint64_t end = sbl_share_start(a.entries, part + 1, parts);
    uint32_t *own = cursors + part * a.columns;
    if (looks_ahead)
      SBL_FOR_REAL_DTYPE(a.dtype, deal_entries, a, first, end, own, to, true);
    else
      SBL_FOR_REAL_DTYPE(a.dtype, deal_entries, a, first, end, own, to, false);
  }
  sbl_release(pool, cursors);
  *result = to;
  return sbl_cancel_status();
}

static sbl_status drop_empty_rows(sbl_pool *pool, sbl_storage *csr, uint32_t **ids) {
  sbl_storage full = *csr;
  uint64_t kept = 0;
  for (uint64_t row = 0; row < full.rows; row++)
    kept += sbl_offset(&full, row + 1) > sbl_offset(&full, row);
  csr->rows = csr->lines = kept;
  SBL_TRY(SBL_NEW_UNWRITTEN(pool, SBL_CPU, *ids, kept));
  SBL_TRY(sbl_allocate_unwritten(pool, SBL_CPU, sbl_offsets_bytes(csr), 1, &csr->offsets));
  for (uint64_t row = 0, line = 0; line < kept; row++) {
    (*ids)[line] = (uint32_t)row;
    sbl_set_offset(csr, line, sbl_offset(&full, row));
    line += sbl_offset(&full, row + 1) > sbl_offset(&full, row);
  }
  sbl_set_offset(csr, kept, full.entries);
  sbl_release(pool, full.offsets);
  return SBL_OK;
}

static sbl_status sort_by_column(sbl_pool *pool, sbl_storage a, sbl_sortable *items) {
  SBL_TRY(sbl_sortable_new(pool, a.device, a.entries, true, items));
  SBL_TRY(sparse_make_keys(a.device, (sbl_keys_args){sbl_entry_work(&a), a, .keys = items->keys,
                                                     .values = items->values}));
  SBL_TRY(sbl_radix_sort_on(pool, a.device, items, 32, sbl_bit_width(sbl_max(a.columns, 1) - 1)));
  sbl_release(pool, items->spare_keys);
  sbl_release(pool, items->spare_values);
  return SBL_OK;
}

sbl_status sbl_transpose_packed(sbl_pool *pool, sbl_storage a, sbl_storage *packed,
                                uint32_t **ids) {
  if (suits_counting(&a)) {
    SBL_TRY(transpose_by_counting(pool, a, packed));
    return drop_empty_rows(pool, packed, ids);
  }
  sbl_sortable items;
  SBL_TRY(sort_by_column(pool, a, &items));
  sbl_keys_args args = {
      .work = sbl_each(a.device, a.entries), .keys = items.keys, .values = items.values};
  uint64_t lines = 0;
  SBL_TRY(sbl_selection_begin(pool, a.device, a.entries, &args.line_ends));
  SBL_TRY(sparse_find_line_ends(a.device, args));
  SBL_TRY(sbl_selection_count(pool, a.device, a.entries, &args.line_ends, &lines));
  SBL_TRY(sbl_csr_new(pool, &a, lines, a.rows, a.entries, &args.to));
  SBL_TRY(SBL_NEW_ON(pool, a.device, args.ids, lines));
  SBL_TRY(sparse_unpack_keys(a.device, args));
  sbl_release(pool, items.keys);
  sbl_release(pool, items.values);
  sbl_selection_release(pool, args.line_ends);
  *packed = args.to;
  *ids = args.ids;
  return SBL_OK;
}

sbl_status sbl_transpose(sbl_pool *pool, sbl_storage a, sbl_storage *result) {
  if (a.stype == SBL_DENSE) return sbl_dense_transpose(pool, a, result);
  sbl_storage packed;
  uint32_t *ids = NULL;
  SBL_TRY(sbl_tostype(pool, a, SBL_CSR, &a));
  if (suits_counting(&a)) return transpose_by_counting(pool, a, result);
  SBL_TRY(sbl_transpose_packed(pool, a, &packed, &ids));
  return sbl_spread_rows(pool, packed, ids, a.columns, result);
}
