#include "array/dense.h"
#include "core/integers.h"
#include "parallel/sort.h"
#include "sparse/parts.h"
#include "sparse/transpose_steps.h"

enum { SORT_GRAIN = 256 };

static sbl_status sort_on_gpu(sbl_pool *pool, sbl_sortable *items, int first_bit, int bits) {
  for (int shift = first_bit; shift < first_bit + bits; shift += SBL_DIGIT_BITS) {
    sbl_digit_args args = {
        {items->count, SORT_GRAIN}, {0}, shift, items->keys, items->values, items->spare_keys,
        items->spare_values};
    uint64_t counts = sbl_piece_count(args.work) << SBL_DIGIT_BITS;
    uint64_t total = 0;
    SBL_TRY(sbl_tally_begin(pool, SBL_CUDA, counts, &args.tally));
    SBL_TRY(sparse_sort_digit(SBL_CUDA, args));
    SBL_TRY(sbl_tally_sum(pool, SBL_CUDA, counts, &args.tally, &total));
    SBL_TRY(sparse_sort_digit(SBL_CUDA, args));
    sbl_release(pool, args.tally.counts);
    sbl_sortable_swap(items);
  }
  return SBL_OK;
}

static sbl_status sort_by_column(sbl_pool *pool, sbl_storage a, sbl_sortable *items) {
  *items = (sbl_sortable){.count = a.entries, .capacity = a.entries};
  SBL_TRY(SBL_NEW_ON(pool, a.device, items->keys, a.entries));
  SBL_TRY(SBL_NEW_ON(pool, a.device, items->values, a.entries));
  SBL_TRY(SBL_NEW_ON(pool, a.device, items->spare_keys, a.entries));
  SBL_TRY(SBL_NEW_ON(pool, a.device, items->spare_values, a.entries));
  SBL_TRY(sparse_make_keys(a.device,
                           (sbl_keys_args){sbl_path_work(&a), {0}, a, items->keys, items->values}));
  int bits = sbl_bit_width(sbl_max(a.columns, 1) - 1);
  SBL_TRY(a.device == SBL_CPU ? sbl_radix_sort(items, 32, bits)
                              : sort_on_gpu(pool, items, 32, bits));
  sbl_release(pool, items->spare_keys);
  sbl_release(pool, items->spare_values);
  return SBL_OK;
}

sbl_status sbl_transpose_packed(sbl_pool *pool, sbl_storage a, sbl_storage *packed,
                                uint32_t **ids) {
  sbl_sortable items;
  SBL_TRY(sort_by_column(pool, a, &items));
  sbl_keys_args args = {
      .work = sbl_runs(a.device, a.entries), .keys = items.keys, .values = items.values};
  uint64_t pieces = sbl_piece_count(args.work);
  uint64_t lines = 0;
  SBL_TRY(sbl_tally_begin(pool, a.device, pieces, &args.tally));
  SBL_TRY(sparse_unpack_keys(a.device, args));
  SBL_TRY(sbl_tally_sum(pool, a.device, pieces, &args.tally, &lines));
  SBL_TRY(sbl_csr_new(pool, &a, lines, a.rows, a.entries, &args.csr));
  SBL_TRY(SBL_NEW_ON(pool, a.device, args.ids, lines));
  SBL_TRY(sparse_unpack_keys(a.device, args));
  sbl_release(pool, items.keys);
  sbl_release(pool, items.values);
  *packed = args.csr;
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
