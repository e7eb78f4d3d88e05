#include "sparse/parts.h"

#include "array/dense.h"
#include "core/integers.h"
#include "parallel/scan.h"

uint64_t sbl_most_narrow_entries = INT32_MAX;

sbl_status sbl_check_sparse_form(sbl_shape shape, sbl_dtype dtype) {
  if (shape.dimensions != 2)
    return sbl_fail(SBL_ARGUMENT,
                    "a sparse array has two dimensions; reshape{n, 1} makes a column");
  if (sbl_is_integer(dtype))
    return sbl_fail(SBL_ARGUMENT, "a sparse array holds f32 or f64, not %s (astype converts)",
                    sbl_dtype_names[dtype]);
  if (shape.rows > INT32_MAX || shape.columns > INT32_MAX)
    return sbl_fail(SBL_ARGUMENT, "%lu by %lu is past the limit of 2^31 - 1 rows or columns",
                    shape.rows, shape.columns);
  return SBL_OK;
}

sbl_status sbl_csr_new(sbl_pool *pool, const sbl_storage *like, uint64_t rows, uint64_t columns,
                       uint64_t entries, sbl_storage *result) {
  sbl_storage csr = {.stype = SBL_CSR,
                     .dtype = like->dtype,
                     .device = like->device,
                     .dimensions = 2,
                     .wide = entries > sbl_most_narrow_entries,
                     .rows = rows,
                     .columns = columns,
                     .lines = rows,
                     .entries = entries};
  if (entries < 1ULL << 58) SBL_TRY(sbl_memory_check(csr.device, sbl_storage_bytes(&csr)));
  SBL_TRY(SBL_NEW_UNWRITTEN(pool, csr.device, csr.indices, entries));
  SBL_TRY(
      sbl_allocate_unwritten(pool, csr.device, entries, sbl_dtype_bytes(csr.dtype), &csr.values));
  SBL_TRY(sbl_allocate_zeroed(pool, csr.device, sbl_offsets_bytes(&csr), 1, &csr.offsets));
  *result = csr;
  return SBL_OK;
}

sbl_status sbl_csr_with_lengths(sbl_pool *pool, const sbl_storage *like, uint64_t rows,
                                uint64_t columns, uint64_t *lengths, sbl_storage *result) {
  sbl_device device = like->device;
  uint64_t entries = 0;
  SBL_TRY(sbl_zero(lengths + rows, device, sizeof *lengths));
  SBL_TRY(sbl_scan(pool, device, lengths, rows + 1, &entries));
  SBL_TRY(sbl_csr_new(pool, like, rows, columns, entries, result));
  sbl_storage summed = {.stype = SBL_CSR, .wide = true, .offsets = lengths};
  SBL_TRY(
      sparse_move_offsets(device, (sbl_offsets_args){sbl_each(device, rows + 1), summed, *result}));
  sbl_release(pool, lengths);
  return SBL_OK;
}

sbl_status sbl_row_sparse_zeros(sbl_pool *pool, const sbl_storage *like, uint32_t *ids,
                                uint64_t lines, sbl_storage *result) {
  uint64_t rows = like->rows;
  SBL_TRY(sbl_dense_zeros(pool, (sbl_shape){2, lines, like->columns}, like->dtype, like->device,
                          result));
  *result = sbl_row_sparse_view(*result, ids, rows);
  return SBL_OK;
}

sbl_status sbl_filter(sbl_pool *pool, sbl_filter_args filter, sbl_storage *result) {
  const sbl_storage *from = &filter.from;
  sbl_device device = from->device;
  uint64_t kept = 0;
  bool needs_lines = filter.rows || filter.columns || filter.right;
  filter.work = needs_lines ? sbl_entry_work(from) : sbl_each(device, from->entries);
  SBL_TRY(sbl_selection_begin(pool, device, from->entries, &filter.kept));
  SBL_TRY((needs_lines ? sparse_filter_select : sparse_select_nonzeros)(device, filter));
  SBL_TRY(sbl_selection_count(pool, device, from->entries, &filter.kept, &kept));
  if (kept == from->entries && sbl_has_offsets(from) && !needs_lines) {
    sbl_selection_release(pool, filter.kept);
    *result = *from;
    return SBL_OK;
  }
  SBL_TRY(sbl_csr_new(pool, from, from->lines,
                      filter.right ? filter.right - filter.left : from->columns, kept, &filter.to));
  filter.work = sbl_each(device, from->entries);
  SBL_TRY(sparse_filter_move(device, filter));
  filter.work = sbl_each(device, from->lines + 1);
  SBL_TRY(sparse_filter_offsets(device, filter));
  sbl_selection_release(pool, filter.kept);
  *result = filter.to;
  return SBL_OK;
}

sbl_status sbl_make_set(sbl_pool *pool, sbl_device device, const uint32_t *sorted, uint64_t count,
                        uint64_t bound, const sbl_set_word **set) {
  sbl_set_args args = {sbl_runs(device, sbl_divide_up(bound, 32)), sorted, count, NULL};
  SBL_TRY(SBL_NEW_ON(pool, device, args.set, args.work.items));
  *set = args.set;
  return sparse_make_set(device, args);
}

sbl_status sbl_spread_rows(sbl_pool *pool, sbl_storage packed, const uint32_t *ids, uint64_t rows,
                           sbl_storage *result) {
  *result = packed;
  result->rows = result->lines = rows;
  SBL_TRY(sbl_allocate(pool, packed.device, sbl_offsets_bytes(result), 1, &result->offsets));
  return sparse_move_offsets(packed.device, (sbl_offsets_args){sbl_each(packed.device, rows + 1),
                                                               packed, *result, ids, 0});
}
