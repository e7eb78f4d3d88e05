// Every product and axis sum of a csr array comes down to one kernel, csr times dense.
#include "array/dense.h"
#include "sparse/parts.h"
#include "sparse/product/product.h"

static sbl_status check_out(const sbl_storage *a, const sbl_storage *b, const sbl_storage *out,
                            sbl_shape shape) {
  sbl_storage wanted = sbl_dense_view(shape, a->dtype, a->device, NULL);
  if (out->stype != SBL_DENSE ||
      sbl_check_alike(out, &wanted, SBL_SAME_SHAPE | SBL_SAME_TYPE | SBL_SAME_DEVICE) != SBL_OK)
    return sbl_fail(SBL_ARGUMENT, "out is %s, but the product is %s", sbl_storage_label(out).text,
                    sbl_storage_label(&wanted).text);
  if (out->values == a->values || out->values == b->values)
    return sbl_fail(SBL_ARGUMENT, "out cannot be one of the operands");
  return SBL_OK;
}

sbl_status sbl_check_product(const sbl_storage *a, bool transpose_a, const sbl_storage *b,
                             const sbl_storage *out, sbl_shape *shape) {
  SBL_TRY(sbl_check_alike(a, b, SBL_SAME_TYPE | SBL_SAME_DEVICE));
  if (sbl_is_integer(a->dtype))
    return sbl_fail(SBL_ARGUMENT, "a product needs f32 or f64, not %s (astype converts)",
                    sbl_dtype_names[a->dtype]);
  bool by_rows = transpose_a || a->dimensions == 1;
  uint64_t inner = by_rows ? a->rows : a->columns;
  if (inner != b->rows)
    return sbl_fail(SBL_ARGUMENT,
                    "the shapes do not match: %s%s has %lu columns, but %s has %lu rows",
                    transpose_a ? "the transpose of " : "", sbl_storage_label(a).text, inner,
                    sbl_storage_label(b).text, b->rows);
  if (sbl_lists_rows(a) || (!sbl_has_offsets(a) && sbl_lists_rows(b)))
    return sbl_fail(SBL_ARGUMENT,
                    "dot(%s, %s) has no sparse kernel: convert the row_sparse array with "
                    "tostype(\"csr\") or tostype(\"dense\")",
                    sbl_stype_names[a->stype], sbl_stype_names[b->stype]);
  if (a->stype == SBL_CSR && b->stype == SBL_CSR)
    return sbl_fail(SBL_ARGUMENT, "dot(csr, csr) has no sparse kernel: convert the right side with "
                                  "tostype(\"row_sparse\") or tostype(\"dense\")");
  *shape = a->dimensions == 1
               ? sbl_vector_shape(b->columns)
               : (sbl_shape){b->dimensions, by_rows ? a->columns : a->rows, b->columns};
  return out ? check_out(a, b, out, *shape) : SBL_OK;
}

// Of a row_sparse `b`, only the lines take part, and so only their columns of `a`.
static sbl_status multiply_csr(sbl_pool *pool, sbl_storage a, sbl_storage b, sbl_storage out) {
  if (sbl_lists_rows(&b) && b.lines < b.rows) {
    sbl_filter_args filter = {.from = a};
    SBL_TRY(sbl_make_set(pool, a.device, b.indices, b.lines, b.rows, &filter.columns));
    SBL_TRY(sbl_filter(pool, filter, &a));
    sbl_release(pool, filter.columns);
    a.columns = b.lines;
  }
  return sbl_multiply(a, sbl_values_view(&b), out);
}

// The result is row_sparse, with a line for each column of `a` that meets a line of `b`.
static sbl_status multiply_transposed(sbl_pool *pool, sbl_storage a, sbl_storage b,
                                      sbl_storage *result) {
  sbl_storage like = sbl_dense_view((sbl_shape){2, a.columns, b.columns}, a.dtype, a.device, NULL);
  uint32_t *ids = NULL;
  if (sbl_lists_rows(&b)) SBL_TRY(sbl_retain_sorted(pool, a, b.indices, b.lines, &a));
  SBL_TRY(sbl_transpose_packed(pool, a, &a, &ids));
  SBL_TRY(sbl_row_sparse_zeros(pool, &like, ids, a.rows, result));
  return multiply_csr(pool, a, b, sbl_values_view(result));
}

// a * b is the transpose of b' * a'.
static sbl_status multiply_by_csr(sbl_pool *pool, sbl_storage a, bool transpose_a, sbl_storage b,
                                  sbl_storage out) {
  sbl_storage product;
  if (!transpose_a) SBL_TRY(sbl_dense_transpose(pool, a, &a));
  SBL_TRY(sbl_transpose(pool, b, &b));
  SBL_TRY(sbl_dense_new(pool, (sbl_shape){2, b.rows, a.columns}, a.dtype, a.device, &product));
  SBL_TRY(sbl_multiply(b, a, product));
  SBL_TRY(sbl_dense_transpose(pool, product, &product));
  return sbl_copy(out.values, out.device, product.values, out.device, sbl_values_bytes(&out));
}

sbl_status sbl_dot(sbl_pool *pool, sbl_storage a, bool transpose_a, sbl_storage b,
                   const sbl_storage *out, sbl_storage *result) {
  sbl_shape shape;
  SBL_TRY(sbl_check_product(&a, transpose_a, &b, out, &shape));
  if (a.stype == SBL_CSR && transpose_a && b.dimensions == 2) {
    if (out) return sbl_fail(SBL_ARGUMENT, "out is for dense products, and this one is row_sparse");
    SBL_TRY(sbl_check_sparse_form(shape, a.dtype));
    return multiply_transposed(pool, a, b, result);
  }
  if (out)
    *result = *out;
  else
    SBL_TRY(sbl_dense_new(pool, shape, a.dtype, a.device, result));

  if (sbl_has_offsets(&b)) return multiply_by_csr(pool, a, transpose_a, b, *result);
  if (a.stype == SBL_DENSE && a.dimensions == 1) return sbl_dense_multiply(b, true, a, *result);
  if (a.stype == SBL_DENSE) return sbl_dense_multiply(a, transpose_a, b, *result);
  if (!transpose_a) return multiply_csr(pool, a, b, *result);
  sbl_storage present;
  SBL_TRY(multiply_transposed(pool, a, b, &present));
  SBL_TRY(sbl_zero(result->values, a.device, sbl_values_bytes(result)));
  return sbl_scatter(SBL_REPLACE, present, *result);
}

static sbl_status csr_sums(sbl_pool *pool, sbl_storage a, int axis, double divisor,
                           sbl_storage *result) {
  sbl_storage ones =
      sbl_dense_view(sbl_vector_shape(axis == 1 ? a.rows : a.columns), a.dtype, a.device, NULL);
  sbl_operand one = {.dtype = a.dtype, .constant.real = 1};
  SBL_TRY(sbl_combine_values(pool, SBL_REPLACE, one, one, &ones));
  SBL_TRY(sbl_dot(pool, a, axis == 1, ones, NULL, result));
  if (divisor == 1) return SBL_OK;
  return sbl_combine_number(pool, SBL_DIVIDE, *result, (sbl_scalar){divisor}, false, result);
}

// An i64 sum that has wrapped is 2^64 away from the same sum in f64.
static sbl_status check_sums_fit(sbl_pool *pool, sbl_storage a, int axis, sbl_storage sums) {
  sbl_storage rough;
  bool all_fit = false;
  SBL_TRY(sbl_dense_sums(pool, a, axis, 1, SBL_F64, &rough));
  SBL_TRY(sbl_allclose(pool, sums, rough, 0, 0x1p63, &all_fit));
  if (all_fit) return SBL_OK;
  return sbl_fail(SBL_ARGUMENT, "a sum is past the range of i64: convert with astype(\"f64\")");
}

sbl_status sbl_axis_sums(sbl_pool *pool, sbl_storage a, int axis, bool as_means,
                         sbl_storage *result) {
  if (a.dimensions == 1) return sbl_fail(SBL_ARGUMENT, "an axis is for 2-D arrays");
  double divisor = as_means ? (double)(axis == 1 ? a.rows : a.columns) : 1;
  if (divisor == 0) return sbl_fail(SBL_ARGUMENT, "an axis of length 0 has no mean");
  if (sbl_has_offsets(&a)) return csr_sums(pool, a, axis, divisor, result);
  sbl_dtype dtype = !sbl_is_integer(a.dtype) ? a.dtype : as_means ? SBL_F64 : SBL_I64;
  SBL_TRY(sbl_dense_sums(pool, sbl_values_view(&a), axis, divisor, dtype, result));
  if (a.dtype == SBL_I64 && !as_means) SBL_TRY(check_sums_fit(pool, a, axis, *result));
  if (!sbl_lists_rows(&a) || axis == 1) return SBL_OK;

  sbl_storage by_line = a;
  by_line.columns = 1;
  by_line.entries = a.lines;
  by_line.values = result->values;
  SBL_TRY(sbl_dense_zeros(pool, sbl_vector_shape(a.rows), dtype, a.device, result));
  return sbl_scatter(SBL_REPLACE, by_line, *result);
}
