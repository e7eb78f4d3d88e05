// The parts that sparse operations are built from.
#pragma once

#include "sparse/convert_steps.h"
#include "sparse/sparse.h"

// With `like`'s type and device. The offsets are zero, and the rest is for the caller to fill.
sbl_status sbl_csr_new(sbl_pool *pool, const sbl_storage *like, uint64_t rows, uint64_t columns,
                       uint64_t entries, sbl_storage *result);

// The same, with rows of these lengths. `lengths` has room for one more, and is freed.
sbl_status sbl_csr_with_lengths(sbl_pool *pool, const sbl_storage *like, uint64_t rows,
                                uint64_t columns, uint64_t *lengths, sbl_storage *result);

// The dense `lines` as the rows `ids` of an array with `rows` rows.
static inline sbl_storage sbl_row_sparse_view(sbl_storage lines, uint32_t *ids, uint64_t rows) {
  lines.stype = SBL_ROW_SPARSE;
  lines.rows = rows;
  lines.indices = ids;
  return lines;
}

// `like`'s shape, type and device, with zeros in the rows `ids`.
sbl_status sbl_row_sparse_zeros(sbl_pool *pool, const sbl_storage *like, uint32_t *ids,
                                uint64_t lines, sbl_storage *result);

// Needs `from`, and what to keep of it.
sbl_status sbl_filter(sbl_pool *pool, sbl_filter_args filter, sbl_storage *result);

// The set of `count` ascending numbers below `bound`.
sbl_status sbl_make_set(sbl_pool *pool, sbl_device device, const uint32_t *sorted, uint64_t count,
                        uint64_t bound, const sbl_set_word **set);

static inline sbl_status sbl_scatter(sbl_operator operation, sbl_storage from, sbl_storage to) {
  return sparse_scatter(to.device, (sbl_scatter_args){sbl_entry_work(&from), operation, from, to});
}

static inline sbl_status sbl_scatter_add(sbl_storage from, double scale, sbl_storage to) {
  return sparse_scatter(to.device,
                        (sbl_scatter_args){sbl_entry_work(&from), SBL_ADD_SCALED, from, to, scale});
}

// Moves row i of the csr array `packed` to row ids[i] of one with `rows` rows.
sbl_status sbl_spread_rows(sbl_pool *pool, sbl_storage packed, const uint32_t *ids, uint64_t rows,
                           sbl_storage *result);

// The transpose of a csr array without its empty rows. `ids` are the rows that it has.
sbl_status sbl_transpose_packed(sbl_pool *pool, sbl_storage a, sbl_storage *packed, uint32_t **ids);

// Zeros in the rows that either row_sparse array has, or with `intersect` both.
sbl_status sbl_merge_rows(sbl_pool *pool, sbl_storage a, sbl_storage b, bool intersect,
                          sbl_storage *result);

// The rows of `a` that are among `count` ascending ones, which are on its device.
sbl_status sbl_retain_sorted(sbl_pool *pool, sbl_storage a, uint32_t *rows, uint64_t count,
                             sbl_storage *result);
