// Choosing rows.
#include "core/integers.h"
#include "parallel/sort.h"
#include "sparse/inspect.h"
#include "sparse/parts.h"

sbl_status sbl_slice(sbl_pool *pool, sbl_storage a, uint64_t first, uint64_t end,
                     sbl_storage *result) {
  sbl_place from;
  sbl_place to;
  SBL_TRY(sbl_row_start(&a, first, &from));
  SBL_TRY(sbl_row_start(&a, end, &to));
  *result = a;
  result->rows = end - first;
  result->lines = to.line - from.line;
  result->entries = to.entry - from.entry;
  result->values = (char *)a.values + from.entry * sbl_dtype_bytes(a.dtype);
  if (sbl_lists_rows(&a)) {
    SBL_TRY(SBL_NEW_ON(pool, a.device, result->indices, result->lines));
    sbl_indices_args args = {sbl_each(a.device, result->lines), a.indices + from.line,
                             (uint32_t)first, result->indices};
    return sparse_copy_indices(a.device, args);
  }
  if (!sbl_has_offsets(&a)) return SBL_OK;
  result->indices = a.indices + from.entry;
  result->wide = result->entries > sbl_most_narrow_entries;
  SBL_TRY(sbl_allocate(pool, a.device, sbl_offsets_bytes(result), 1, &result->offsets));
  return sparse_move_offsets(
      a.device, (sbl_offsets_args){sbl_each(a.device, result->rows + 1), a, *result, NULL, first});
}

sbl_status sbl_retain_sorted(sbl_pool *pool, sbl_storage a, uint32_t *rows, uint64_t count,
                             sbl_storage *result) {
  sbl_filter_args filter = {.from = a};
  sbl_storage wanted = {.lines = count, .indices = rows, .device = a.device};
  switch (a.stype) {
    case SBL_CSR:
      SBL_TRY(sbl_make_set(pool, a.device, rows, count, a.rows, &filter.rows));
      return sbl_filter(pool, filter, result);
    case SBL_DENSE: SBL_TRY(sbl_row_sparse_zeros(pool, &a, rows, count, result)); break;
    case SBL_ROW_SPARSE: SBL_TRY(sbl_merge_rows(pool, wanted, a, true, result)); break;
  }
  SBL_TRY(sbl_scatter(SBL_REPLACE, a, *result));
  return sbl_tostype(pool, *result, a.stype, result);
}

sbl_status sbl_retain(sbl_pool *pool, sbl_storage a, sbl_storage rows, sbl_storage *result) {
  SBL_TRY(sbl_check_sparse_form(sbl_shape_of(&a), a.dtype));
  uint32_t *ids = NULL;
  SBL_TRY(sbl_read_positions(pool, rows, "rows", a.rows, &ids));
  sbl_sortable items = {0};
  SBL_TRY(sbl_sortable_resize(&items, pool, rows.entries, false));
  for (size_t i = 0; i < items.count; i++)
    items.keys[i] = ids[i];
  SBL_TRY(sbl_radix_sort(&items, 0, sbl_bit_width(a.rows)));
  uint64_t count = 0;
  for (size_t i = 0; i < items.count; i++)
    if (i == 0 || items.keys[i] != items.keys[i - 1]) ids[count++] = (uint32_t)items.keys[i];
  SBL_TRY(sbl_clone(pool, a.device, ids, SBL_CPU, count * sizeof *ids, &ids));
  return sbl_retain_sorted(pool, a, ids, count, result);
}
