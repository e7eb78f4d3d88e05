#include "array/dense.h"
#include "core/integers.h"
#include "parallel/sort.h"
#include "sparse/parts.h"
#include "sparse/transpose_steps.h"

static sbl_status sort_by_column(sbl_pool *pool, sbl_storage a, sbl_sortable *items) {
  *items = (sbl_sortable){.count = a.entries, .capacity = a.entries};
  SBL_TRY(SBL_NEW_ON(pool, a.device, items->keys, a.entries));
  SBL_TRY(SBL_NEW_ON(pool, a.device, items->values, a.entries));
  SBL_TRY(SBL_NEW_ON(pool, a.device, items->spare_keys, a.entries));
  SBL_TRY(SBL_NEW_ON(pool, a.device, items->spare_values, a.entries));
  SBL_TRY(sparse_make_keys(a.device, (sbl_keys_args){sbl_entry_work(&a), a, .keys = items->keys,
                                                     .values = items->values}));
  SBL_TRY(sbl_radix_sort_on(pool, a.device, items, 32, sbl_bit_width(sbl_max(a.columns, 1) - 1)));
  sbl_release(pool, items->spare_keys);
  sbl_release(pool, items->spare_values);
  return SBL_OK;
}

sbl_status sbl_transpose_packed(sbl_pool *pool, sbl_storage a, sbl_storage *packed,
                                uint32_t **ids) {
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
  SBL_TRY(sbl_transpose_packed(pool, a, &packed, &ids));
  return sbl_spread_rows(pool, packed, ids, a.columns, result);
}
