// Choosing rows and columns.
#include "array/dense.h"
#include "array/fold.h"
#include "array/map.h"
#include "core/integers.h"
#include "parallel/sort.h"
#include "sparse/inspect.h"
#include "sparse/parts.h"
#include "sparse/select_steps.h"

// `a`, which is not csr, with other lines of the same number.
static sbl_storage with_lines(sbl_storage a, sbl_storage lines) {
  a.columns = lines.columns;
  a.entries = lines.entries;
  a.values = lines.values;
  return a;
}

static sbl_status slice_columns(sbl_pool *pool, sbl_storage a, uint64_t first, uint64_t end,
                                sbl_storage *result) {
  if (sbl_has_offsets(&a))
    return first == end
               ? sbl_csr_new(pool, &a, a.rows, 0, 0, result)
               : sbl_filter(
                     pool,
                     (sbl_filter_args){.from = a, .left = (uint32_t)first, .right = (uint32_t)end},
                     result);
  sbl_storage lines;
  SBL_TRY(sbl_dense_new(pool, (sbl_shape){2, a.lines, end - first}, a.dtype, a.device, &lines));
  *result = with_lines(a, lines);
  return sbl_copy_columns(a, first, end - first, lines, 0);
}

sbl_status sbl_slice(sbl_pool *pool, sbl_storage a, int axis, uint64_t first, uint64_t end,
                     sbl_storage *result) {
  if (axis == 2) return slice_columns(pool, a, first, end, result);
  sbl_path_point from;
  sbl_path_point to;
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

static sbl_status take_csr_rows(sbl_pool *pool, sbl_storage a, sbl_storage positions,
                                sbl_storage *result) {
  sbl_take_rows_args args = {sbl_each(a.device, positions.entries), .source = a,
                             .positions = positions.values, .position_dtype = positions.dtype};
  SBL_TRY(SBL_NEW_UNWRITTEN(pool, a.device, args.lengths, positions.entries + 1));
  SBL_TRY(sparse_taken_lengths(a.device, args));
  SBL_TRY(sbl_csr_with_lengths(pool, &a, positions.entries, a.columns, args.lengths, &args.from));
  args.work = sbl_entry_work(&args.from);
  *result = args.from;
  return sparse_take_entries(a.device, args);
}

static sbl_status take_valid(sbl_pool *pool, sbl_storage a, int axis, sbl_storage positions,
                             sbl_storage *result) {
  if (a.stype == SBL_DENSE) return sbl_dense_take(pool, a, positions, axis, result);
  SBL_TRY(sbl_check_sparse_form((sbl_shape){2, positions.entries, 1}, a.dtype));
  sbl_storage made;
  if (sbl_lists_rows(&a) && axis == 2) {
    SBL_TRY(sbl_dense_take(pool, sbl_values_view(&a), positions, axis, &made));
    *result = with_lines(a, made);
    return SBL_OK;
  }
  SBL_TRY(axis == 2 ? sbl_transpose(pool, a, &made) : sbl_tostype(pool, a, SBL_CSR, &made));
  SBL_TRY(take_csr_rows(pool, made, positions, &made));
  return axis == 2 ? sbl_transpose(pool, made, result) : sbl_tostype(pool, made, a.stype, result);
}

sbl_status sbl_take(sbl_pool *pool, sbl_storage a, int axis, sbl_storage positions,
                    sbl_storage *result) {
  SBL_TRY(sbl_valid_positions(pool, positions, "positions", axis == 1 ? a.rows : a.columns,
                              a.device, &positions));
  return take_valid(pool, a, axis, positions, result);
}

sbl_status sbl_permute(sbl_pool *pool, sbl_storage a, int axis, sbl_storage positions,
                       sbl_storage *result) {
  const char *what = axis == 1 ? "rows" : "cols";
  uint64_t extent = axis == 1 ? a.rows : a.columns;
  SBL_TRY(sbl_check_permutation(pool, positions, what, extent, &positions));
  SBL_TRY(sbl_storage_on(pool, positions, a.device, &positions));
  return take_valid(pool, a, axis, positions, result);
}

sbl_status sbl_diagonal(sbl_pool *pool, sbl_storage a, sbl_storage *result) {
  SBL_TRY(
      sbl_dense_new(pool, sbl_vector_shape(sbl_min(a.rows, a.columns)), a.dtype, a.device, result));
  return sparse_diagonal(
      a.device, (sbl_reading_args){sbl_each(a.device, result->entries), a, result->values});
}

// They are the columns of the vector as one csr row.
sbl_status sbl_nonzero_positions(sbl_pool *pool, sbl_storage vector, sbl_storage *result) {
  sbl_storage row = sbl_as_one_row(&vector);
  if (sbl_is_integer(row.dtype)) SBL_TRY(sbl_round_to(pool, row, SBL_F32, &row));
  SBL_TRY(sbl_tostype(pool, row, SBL_CSR, &row));
  *result = sbl_dense_view(sbl_vector_shape(row.entries), SBL_I32, row.device, row.indices);
  return sbl_map_into(SBL_ADD, (sbl_value[]){{result}, {.number.integer = 1}}, *result);
}

sbl_status sbl_triples(sbl_pool *pool, sbl_storage csr, sbl_storage *result) {
  for (int k = 0; k < 2; k++)
    SBL_TRY(sbl_dense_new(pool, sbl_vector_shape(csr.entries), SBL_I64, csr.device, &result[k]));
  result[2] = sbl_values_view(&csr);
  return sparse_coordinates(csr.device, (sbl_reading_args){sbl_entry_work(&csr), csr, NULL,
                                                           result[0].values, result[1].values});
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
