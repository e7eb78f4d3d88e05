// Operations on arrays of any storage type. Each runs on the device that holds its operands.
#pragma once

#include "array/fold_args.h"
#include "array/map.h"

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

// Rows (axis 1) or columns (axis 2) `first` up to `end`.
sbl_status sbl_slice(sbl_pool *pool, sbl_storage a, int axis, uint64_t first, uint64_t end,
                     sbl_storage *result);

// The rows or columns at a user's positions, which count from 1, in their order.
sbl_status sbl_take(sbl_pool *pool, sbl_storage a, int axis, sbl_storage positions,
                    sbl_storage *result);

// The same, where each position must be there once.
sbl_status sbl_permute(sbl_pool *pool, sbl_storage a, int axis, sbl_storage positions,
                       sbl_storage *result);

// One under another (axis 1), or side by side. There is one at least.
sbl_status sbl_concat(sbl_pool *pool, sbl_storage *parts, uint64_t count, int axis,
                      sbl_storage *result);

sbl_status sbl_identity(sbl_pool *pool, uint64_t side, sbl_dtype dtype, sbl_device device,
                        sbl_stype stype, sbl_storage *result);
sbl_status sbl_diagonal(sbl_pool *pool, sbl_storage a, sbl_storage *result);
// Of a dense vector, from 1, as i32.
sbl_status sbl_nonzero_positions(sbl_pool *pool, sbl_storage vector, sbl_storage *result);

// Three vectors: the row and the column of each entry of csr, from 1, and its value.
sbl_status sbl_triples(sbl_pool *pool, sbl_storage csr, sbl_storage *result);

// The same shape, with only these rows. `rows` counts from 1, in any order and of any type.
sbl_status sbl_retain(sbl_pool *pool, sbl_storage a, sbl_storage rows, sbl_storage *result);

// As sbl_map. What would make a sparse array dense is an error, but for a sum with a dense one.
sbl_status sbl_apply(sbl_pool *pool, sbl_operator operation, const sbl_value *values,
                     sbl_storage *result);

// a += scale * b, where `a` is dense.
sbl_status sbl_add_into(sbl_storage a, sbl_value b, sbl_scalar scale);

// Whether |a - b| <= absolute + relative * |b| everywhere. Both kinds of type may differ.
sbl_status sbl_allclose(sbl_pool *pool, sbl_storage a, sbl_storage b, double relative,
                        double absolute, bool *close);

typedef enum { SBL_SUMS, SBL_MEANS, SBL_MINIMA, SBL_MAXIMA, SBL_NORMS } sbl_reduction;

// Down the columns (axis 1) or along the rows (axis 2), as a dense vector. `p` is the norms'.
sbl_status sbl_reduce_axis(sbl_pool *pool, sbl_storage a, int axis, sbl_reduction reduction,
                           double p, sbl_storage *result);

typedef struct {
  bool transpose_a;
  const sbl_storage *out; // NULL, or dense storage of the result's shape that the result is to be
  sbl_forms *forms;       // NULL, or those of the csr operand, which may then keep a layout
} sbl_dot_options;

sbl_status sbl_dot(sbl_pool *pool, sbl_storage a, sbl_storage b, sbl_dot_options options,
                   sbl_storage *result);

// The checks of sbl_dot. `shape` is the result's.
sbl_status sbl_check_product(const sbl_storage *a, bool transpose_a, const sbl_storage *b,
                             const sbl_storage *out, sbl_shape *shape);
