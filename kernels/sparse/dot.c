// sbl.dot: which kernel multiplies each pair of storage types.
#include "array/dense.h"
#include "sparse/parts.h"
#include "sparse/product/product.h"
#include "sparse/spgemm/spgemm.h"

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

// A csr array's transpose without its empty rows, and the rows that it has.
typedef struct {
  sbl_form form;
  sbl_storage packed;
  uint32_t *ids;
} transposition;

static sbl_status build_transposition(void *form, const void *a, sbl_pool *scratch) {
  (void)scratch;
  transposition *made = form;
  return sbl_transpose_packed(&made->form.pool, *(const sbl_storage *)a, &made->packed, &made->ids);
}

// Kept among the array's forms, if those are given.
static sbl_status transpose_packed(sbl_pool *pool, sbl_storage a, sbl_forms *forms,
                                   sbl_storage *packed, uint32_t **ids) {
  static const sbl_form_type type = {sizeof(transposition), build_transposition};
  if (!forms) return sbl_transpose_packed(pool, a, packed, ids);
  const transposition *kept = NULL;
  SBL_TRY(sbl_form_for(pool, forms, &type, (sbl_form_key){{0}}, &a, &kept));
  *packed = kept->packed;
  *ids = kept->ids;
  return SBL_OK;
}

// The result is row_sparse, with a line for each column of `a` that meets a line of `b`.
static sbl_status multiply_transposed(sbl_pool *pool, sbl_storage a, sbl_forms *forms,
                                      sbl_storage b, sbl_storage *result) {
  sbl_storage packed;
  sbl_storage lines;
  uint32_t *ids = NULL;
  if (sbl_lists_rows(&b)) SBL_TRY(sbl_retain_sorted(pool, a, b.indices, b.lines, &a));
  SBL_TRY(transpose_packed(pool, a, sbl_lists_rows(&b) ? NULL : forms, &packed, &ids));
  SBL_TRY(sbl_dense_new(pool, (sbl_shape){2, packed.rows, b.columns}, a.dtype, a.device, &lines));
  *result = sbl_row_sparse_view(lines, ids, a.columns);
  return multiply_csr(pool, packed, b, lines);
}

// a' * b as a dense array of two dimensions, where `b` is dense.
static sbl_status multiply_transposed_densely(sbl_pool *pool, sbl_storage a, sbl_forms *forms,
                                              sbl_storage b, sbl_storage *result) {
  if (forms && sbl_may_keep_product(&a, &b)) {
    SBL_TRY(sbl_dense_new(pool, (sbl_shape){2, a.columns, 1}, a.dtype, a.device, result));
    return sbl_multiply_again(pool, forms, (sbl_product_operands){a, b, *result}, true);
  }
  if (b.columns == 1 && a.device == SBL_CPU && a.entries >= a.columns / 8)
    return sbl_scatter_product(pool, a, b, result);
  sbl_storage transposed;
  uint32_t *ids = NULL;
  SBL_TRY(transpose_packed(pool, a, forms, &transposed, &ids));
  if (transposed.rows < a.columns)
    SBL_TRY(sbl_spread_rows(pool, transposed, ids, a.columns, &transposed));
  SBL_TRY(sbl_dense_new(pool, (sbl_shape){2, a.columns, b.columns}, a.dtype, a.device, result));
  return sbl_multiply(transposed, b, *result);
}

// a * b is the transpose of b' * a'.
static sbl_status multiply_by_csr(sbl_pool *pool, sbl_storage a, sbl_storage b,
                                  sbl_dot_options options, sbl_storage *result) {
  if (!options.transpose_a) SBL_TRY(sbl_dense_transpose(pool, a, &a));
  SBL_TRY(multiply_transposed_densely(pool, b, options.forms, a, result));
  return sbl_dense_transpose(pool, *result, result);
}

static sbl_status multiply_sparse(sbl_pool *pool, sbl_storage a, sbl_storage b,
                                  sbl_dot_options options, sbl_storage *result) {
  if (options.out)
    return sbl_fail(SBL_ARGUMENT, "out is for dense products, and this one is %s",
                    sbl_has_offsets(&b) ? "csr" : "row_sparse");
  SBL_TRY(sbl_check_sparse_form((sbl_shape){2, a.columns, b.columns}, a.dtype));
  if (!sbl_has_offsets(&b)) return multiply_transposed(pool, a, options.forms, b, result);
  if (options.transpose_a) SBL_TRY(sbl_transpose(pool, a, &a));
  return sbl_multiply_csr_by_csr(pool, a, b, result);
}

sbl_status sbl_dot(sbl_pool *pool, sbl_storage a, sbl_storage b, sbl_dot_options options,
                   sbl_storage *result) {
  sbl_shape shape;
  const sbl_storage *out = options.out;
  SBL_TRY(sbl_check_product(&a, options.transpose_a, &b, out, &shape));
  if (sbl_has_offsets(&a) && (sbl_has_offsets(&b) || (options.transpose_a && b.dimensions == 2)))
    return multiply_sparse(pool, a, b, options, result);
  if (sbl_has_offsets(&b) || (sbl_has_offsets(&a) && options.transpose_a)) {
    SBL_TRY(sbl_has_offsets(&b) ? multiply_by_csr(pool, a, b, options, result)
                                : multiply_transposed_densely(pool, a, options.forms, b, result));
    *result = sbl_dense_view(shape, a.dtype, a.device, result->values);
    return out ? sbl_copy(out->values, a.device, result->values, a.device, sbl_values_bytes(out))
               : SBL_OK;
  }
  if (out)
    *result = *out;
  else
    SBL_TRY(sbl_dense_new(pool, shape, a.dtype, a.device, result));
  if (a.stype == SBL_DENSE && a.dimensions == 1) return sbl_dense_multiply(b, true, a, *result);
  if (a.stype == SBL_DENSE) return sbl_dense_multiply(a, options.transpose_a, b, *result);
  if (options.forms && sbl_may_keep_product(&a, &b))
    return sbl_multiply_again(pool, options.forms, (sbl_product_operands){a, b, *result}, false);
  return multiply_csr(pool, a, b, *result);
}
