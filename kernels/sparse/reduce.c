// Reductions along an axis of an array of any storage type.
#include "array/fold.h"
#include "sparse/parts.h"

// An i64 sum that has wrapped is 2^64 away from the same sum in f64.
static sbl_status check_sums_fit(sbl_pool *pool, sbl_storage a, int axis, sbl_storage sums) {
  sbl_storage rough;
  bool all_fit = false;
  SBL_TRY(sbl_fold_axis(pool, (sbl_fold_args){SBL_FOLD_REAL_SUM, a}, axis, &rough));
  SBL_TRY(sbl_values_allclose(&sums, &rough, 0, 0x1p63, &all_fit));
  if (all_fit) return SBL_OK;
  return sbl_fail(SBL_ARGUMENT, "a sum is past the range of i64: convert with astype(\"f64\")");
}

static sbl_status column_sums(sbl_pool *pool, sbl_storage csr, sbl_storage *result) {
  sbl_storage ones = sbl_dense_view(sbl_vector_shape(csr.rows), csr.dtype, csr.device, NULL);
  SBL_TRY(sbl_fill_anew(pool, (sbl_scalar){1}, &ones));
  return sbl_dot(pool, csr, ones, (sbl_dot_options){.transpose_a = true}, result);
}

// Of a dense array, or along the rows of csr. The result may be wider than the array's type.
static sbl_status fold_lines(sbl_pool *pool, sbl_storage a, int axis, sbl_reduction reduction,
                             double p, sbl_storage *result) {
  static const sbl_fold folds[] = {[SBL_SUMS] = SBL_FOLD_SUM,
                                   [SBL_MEANS] = SBL_FOLD_REAL_SUM,
                                   [SBL_MINIMA] = SBL_FOLD_MIN,
                                   [SBL_MAXIMA] = SBL_FOLD_MAX};
  if (reduction == SBL_NORMS) {
    if (sbl_is_integer(a.dtype)) SBL_TRY(sbl_round_to(pool, a, SBL_F64, &a));
    return sbl_axis_norms(pool, a, axis, p, result);
  }
  SBL_TRY(sbl_fold_axis(pool, (sbl_fold_args){folds[reduction], a}, axis, result));
  return reduction == SBL_SUMS && a.dtype == SBL_I64 ? check_sums_fit(pool, a, axis, *result)
                                                     : SBL_OK;
}

static sbl_status fold_row_sparse(sbl_pool *pool, sbl_storage a, int axis, sbl_reduction reduction,
                                  double p, sbl_storage *result) {
  SBL_TRY(fold_lines(pool, sbl_values_view(&a), axis, reduction, p, result));
  if (axis == 2) {
    sbl_storage by_line = sbl_row_sparse_view(*result, a.indices, a.rows);
    SBL_TRY(sbl_dense_zeros(pool, sbl_vector_shape(a.rows), by_line.dtype, a.device, result));
    return sbl_scatter(SBL_REPLACE, by_line, *result);
  }
  if (a.lines == a.rows || (reduction != SBL_MINIMA && reduction != SBL_MAXIMA)) return SBL_OK;
  return sbl_map_into(reduction == SBL_MINIMA ? SBL_MINIMUM : SBL_MAXIMUM,
                      (sbl_value[]){{result}, {NULL}}, *result);
}

static sbl_status fold_any(sbl_pool *pool, sbl_storage a, int axis, sbl_reduction reduction,
                           double p, sbl_storage *result) {
  if (sbl_lists_rows(&a)) return fold_row_sparse(pool, a, axis, reduction, p, result);
  if (!sbl_has_offsets(&a) || axis == 2) return fold_lines(pool, a, axis, reduction, p, result);
  if (reduction == SBL_SUMS || reduction == SBL_MEANS) return column_sums(pool, a, result);
  SBL_TRY(sbl_transpose(pool, a, &a));
  return fold_lines(pool, a, 2, reduction, p, result);
}

sbl_status sbl_reduce_axis(sbl_pool *pool, sbl_storage a, int axis, sbl_reduction reduction,
                           double p, sbl_storage *result) {
  uint64_t length = axis == 1 ? a.rows : a.columns;
  if (length == 0 && reduction != SBL_SUMS && reduction != SBL_NORMS)
    return sbl_fail(SBL_ARGUMENT, "an axis of length 0 has no %s",
                    reduction == SBL_MEANS ? "mean" : "least or greatest element");
  SBL_TRY(fold_any(pool, a, axis, reduction, p, result));
  if (reduction == SBL_MEANS)
    SBL_TRY(sbl_map_into(SBL_DIVIDE, (sbl_value[]){{result}, {NULL, {(double)length}}}, *result));
  return sbl_is_integer(a.dtype) ? SBL_OK : sbl_round_to(pool, *result, a.dtype, result);
}
