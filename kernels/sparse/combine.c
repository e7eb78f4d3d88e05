// Element-by-element arithmetic. An element that is not stored is an exact zero, which no factor
// changes, not even a NaN.
#include "array/dense.h"
#include "array/fold.h"
#include "parallel/scan.h"
#include "sparse/merge_steps.h"
#include "sparse/parts.h"

static const char *const operator_signs[] = {"+", "-", "*", "/", "="};

static sbl_operand values_of(sbl_storage a) {
  return (sbl_operand){a.values, a.dtype};
}

static sbl_status count_merge(sbl_pool *pool, sbl_merge_args *args, uint64_t *count) {
  sbl_device device = args->left.device;
  args->work = sbl_runs(device, sbl_path_length(&args->left) + args->right.entries);
  SBL_TRY(SBL_NEW_ON(pool, device, args->tally.counts, sbl_piece_count(args->work)));
  SBL_TRY(sparse_merge(device, *args));
  args->tally.filling = true;
  return sbl_scan(pool, device, args->tally.counts, sbl_piece_count(args->work), count);
}

// The result has b's type, which only SBL_REPLACE allows to differ from a's.
static sbl_status combine_csr(sbl_pool *pool, sbl_operator operation, sbl_storage a, sbl_storage b,
                              sbl_storage *result) {
  sbl_merge_args args = {.operation = operation, .left = a, .right = b};
  uint64_t entries = 0;
  SBL_TRY(count_merge(pool, &args, &entries));
  SBL_TRY(sbl_csr_new(pool, &b, b.rows, b.columns, entries, &args.to));
  *result = args.to;
  return sparse_merge(a.device, args);
}

static sbl_storage ids_as_one_line(sbl_storage a) {
  sbl_storage line = sbl_dense_view((sbl_shape){2, 1, a.lines}, a.dtype, a.device, NULL);
  line.indices = a.indices;
  return line;
}

sbl_status sbl_merge_rows(sbl_pool *pool, sbl_storage a, sbl_storage b, bool intersect,
                          sbl_storage *result) {
  sbl_merge_args args = {.operation = intersect ? SBL_MULTIPLY : SBL_ADD,
                         .left = ids_as_one_line(a),
                         .right = ids_as_one_line(b)};
  uint64_t lines = 0;
  SBL_TRY(count_merge(pool, &args, &lines));
  SBL_TRY(SBL_NEW_ON(pool, a.device, args.to.indices, lines));
  SBL_TRY(sparse_merge(a.device, args));
  return sbl_row_sparse_zeros(pool, &b, args.to.indices, lines, result);
}

static sbl_status combine_sparse(sbl_pool *pool, sbl_operator operation, sbl_storage a,
                                 sbl_storage b, sbl_storage *result) {
  switch (a.stype) {
    case SBL_CSR: return combine_csr(pool, operation, a, b, result);
    case SBL_DENSE: return sbl_fail(SBL_ARGUMENT, "a dense array has no pattern to merge");
    case SBL_ROW_SPARSE: break;
  }
  SBL_TRY(sbl_merge_rows(pool, a, b, operation == SBL_MULTIPLY, result));
  if (operation != SBL_REPLACE) SBL_TRY(sbl_scatter(SBL_REPLACE, a, *result));
  return sbl_scatter(operation, b, *result);
}

static sbl_status multiply_by_dense(sbl_pool *pool, sbl_storage sparse, sbl_storage dense,
                                    sbl_storage *result) {
  *result = sparse;
  SBL_TRY(sbl_allocate(pool, sparse.device, sbl_values_bytes(&sparse), 1, &result->values));
  SBL_TRY(sparse_times_dense(
      sparse.device, (sbl_gather_args){sbl_entry_work(&sparse), sparse, dense, result->values}));
  return sparse.stype == SBL_CSR ? sbl_prune(pool, *result, result) : SBL_OK;
}

static sbl_status combine_mixed(sbl_pool *pool, sbl_operator operation, sbl_storage a,
                                sbl_storage b, sbl_storage *result) {
  bool dense_first = a.stype == SBL_DENSE;
  sbl_storage dense = dense_first ? a : b;
  sbl_storage sparse = dense_first ? b : a;
  if (operation == SBL_MULTIPLY) return multiply_by_dense(pool, sparse, dense, result);
  sbl_operand zero = {.dtype = a.dtype};
  *result = dense;
  SBL_TRY(sbl_combine_values(pool, dense_first ? SBL_REPLACE : operation, zero, values_of(dense),
                             result));
  return sbl_scatter(dense_first ? operation : SBL_ADD, sparse, *result);
}

static sbl_status check_division(sbl_operator operation, sbl_dtype dtype) {
  if (operation != SBL_DIVIDE || !sbl_is_integer(dtype)) return SBL_OK;
  return sbl_fail(SBL_ARGUMENT, "an %s array cannot be divided: convert it with astype(\"f64\")",
                  sbl_dtype_names[dtype]);
}

sbl_status sbl_combine(sbl_pool *pool, sbl_operator operation, sbl_storage a, sbl_storage b,
                       sbl_storage *result) {
  SBL_TRY(sbl_check_alike(&a, &b, SBL_SAME_SHAPE | SBL_SAME_TYPE | SBL_SAME_DEVICE));
  SBL_TRY(check_division(operation, a.dtype));
  *result = a;
  if (a.stype == SBL_DENSE && b.stype == SBL_DENSE)
    return sbl_combine_values(pool, operation, values_of(a), values_of(b), result);
  bool has_dense = a.stype == SBL_DENSE || b.stype == SBL_DENSE;
  if (operation == SBL_DIVIDE || (!has_dense && a.stype != b.stype))
    return sbl_fail(SBL_ARGUMENT, "%s %s %s has no sparse kernel: convert with tostype(\"%s\")",
                    sbl_stype_names[a.stype], operator_signs[operation], sbl_stype_names[b.stype],
                    operation == SBL_DIVIDE ? "dense" : "csr");
  return (has_dense ? combine_mixed : combine_sparse)(pool, operation, a, b, result);
}

sbl_status sbl_combine_number(sbl_pool *pool, sbl_operator operation, sbl_storage a,
                              sbl_scalar number, bool number_first, sbl_storage *result) {
  SBL_TRY(check_division(operation, a.dtype));
  sbl_scalar zero = {.real = 0};
  sbl_scalar unstored =
      sbl_operate(operation, false, number_first ? number : zero, number_first ? zero : number);
  if (a.stype != SBL_DENSE && unstored.real != 0)
    return sbl_fail(SBL_ARGUMENT,
                    "%s with %g would change the zeros of a %s array: convert it with "
                    "tostype(\"dense\")",
                    operator_signs[operation], number.real, sbl_stype_names[a.stype]);
  sbl_operand constant = {.dtype = a.dtype, .constant = number};
  *result = a;
  return sbl_combine_values(pool, operation, number_first ? constant : values_of(a),
                            number_first ? values_of(a) : constant, result);
}

sbl_status sbl_allclose(sbl_pool *pool, sbl_storage a, sbl_storage b, double relative,
                        double absolute, bool *close) {
  SBL_TRY(sbl_check_alike(&a, &b, SBL_SAME_SHAPE | SBL_SAME_DEVICE));
  sbl_stype common = a.stype < b.stype ? a.stype : b.stype; // dense only if one already is
  SBL_TRY(sbl_tostype(pool, a, common, &a));
  SBL_TRY(sbl_tostype(pool, b, common, &b));
  if (common != SBL_DENSE) { // each gets the elements that only the other stores
    SBL_TRY(combine_sparse(pool, SBL_REPLACE, b, a, &a));
    SBL_TRY(combine_sparse(pool, SBL_REPLACE, a, b, &b));
  }
  return sbl_values_allclose(&a, &b, relative, absolute, close);
}
