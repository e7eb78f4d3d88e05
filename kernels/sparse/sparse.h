// Operations on arrays of any storage type. Each runs on the device that holds its operands.
#pragma once

#include "array/array.h"

// Arrays with more entries than this have 64-bit offsets. Tests lower it.
extern uint64_t sbl_most_narrow_entries;

// Fails unless a sparse array can have this shape and type.
sbl_status sbl_check_sparse_form(sbl_shape shape, sbl_dtype dtype);

// Dense lines lose their zeros on the way to csr, and dense rows of zeros on the way to row_sparse.
sbl_status sbl_tostype(sbl_pool *pool, sbl_storage a, sbl_stype stype, sbl_storage *result);

// Without the zeros, or the rows of zeros, that it stores.
sbl_status sbl_prune(sbl_pool *pool, sbl_storage a, sbl_storage *result);

// That of row_sparse is csr.
sbl_status sbl_transpose(sbl_pool *pool, sbl_storage a, sbl_storage *result);

// Rows `first` up to `end`.
sbl_status sbl_slice(sbl_pool *pool, sbl_storage a, uint64_t first, uint64_t end,
                     sbl_storage *result);

// The same shape, with only these rows. `rows` counts from 1, in any order and of any type.
sbl_status sbl_retain(sbl_pool *pool, sbl_storage a, sbl_storage rows, sbl_storage *result);

sbl_status sbl_combine(sbl_pool *pool, sbl_operator operation, sbl_storage a, sbl_storage b,
                       sbl_storage *result);
sbl_status sbl_combine_number(sbl_pool *pool, sbl_operator operation, sbl_storage a,
                              sbl_scalar number, bool number_first, sbl_storage *result);

// Whether |a - b| <= absolute + relative * |b| everywhere. Both kinds of type may differ.
sbl_status sbl_allclose(sbl_pool *pool, sbl_storage a, sbl_storage b, double relative,
                        double absolute, bool *close);

// The sums or means down the columns (axis 1) or along the rows (axis 2), as a dense vector.
sbl_status sbl_axis_sums(sbl_pool *pool, sbl_storage a, int axis, bool as_means,
                         sbl_storage *result);

// `out` is NULL, or dense storage of the result's shape that the result is to be.
sbl_status sbl_dot(sbl_pool *pool, sbl_storage a, bool transpose_a, sbl_storage b,
                   const sbl_storage *out, sbl_storage *result);

// The checks of sbl_dot. `shape` is the result's.
sbl_status sbl_check_product(const sbl_storage *a, bool transpose_a, const sbl_storage *b,
                             const sbl_storage *out, sbl_shape *shape);
