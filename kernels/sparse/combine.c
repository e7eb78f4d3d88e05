// Element-wise operations on arrays of any storage type. An element that is not stored is an exact
// zero, which no factor changes, not even a NaN.
#include "array/fold.h"
#include "core/integers.h"
#include "parallel/scan.h"
#include "sparse/merge_steps.h"
#include "sparse/parts.h"

#include <string.h>

static sbl_status count_merge(sbl_pool *pool, sbl_merge_args *args, uint64_t *count) {
  sbl_device device = args->left.device;
  enum { LEAST_GRAIN = 2048, WANTED_PIECES = 32 };
  args->work = sbl_runs(device, sbl_merge_path_length(&args->left) + args->right.entries);
  args->work.grain =
      sbl_min(args->work.grain, sbl_max(args->work.items / WANTED_PIECES, LEAST_GRAIN));
  SBL_TRY(SBL_NEW_ON(pool, device, args->tally.counts, sbl_piece_count(args->work)));
  SBL_TRY(sparse_merge(device, *args));
  args->tally.filling = true;
  return sbl_scan(pool, device, args->tally.counts, sbl_piece_count(args->work), count);
}

// Only SBL_REPLACE keeps a result of zero.
static sbl_status combine_csr(sbl_pool *pool, sbl_operator operation, sbl_storage a, sbl_storage b,
                              sbl_storage *result) {
  sbl_merge_args args = {.operation = operation, .left = a, .right = b};
  uint64_t entries = 0;
  uint64_t has_zeros = 0;
  SBL_TRY(count_merge(pool, &args, &entries));
  SBL_TRY(sbl_csr_new(pool, &b, b.rows, b.columns, entries, &args.to));
  SBL_TRY(sbl_allocate_zeroed(pool, a.device, 1, sizeof has_zeros, &args.has_zeros));
  SBL_TRY(sparse_merge(a.device, args));
  SBL_TRY(sbl_copy(&has_zeros, SBL_CPU, args.has_zeros, a.device, sizeof has_zeros));
  *result = args.to;
  return has_zeros && operation != SBL_REPLACE ? sbl_prune(pool, args.to, result) : SBL_OK;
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

// The pattern of `sparse`, with values mapped from those of `values`. A mask takes the pattern's
// type.
static sbl_status map_values(sbl_pool *pool, sbl_operator operation, const sbl_value *values,
                             sbl_storage sparse, sbl_storage *result) {
  sbl_storage views[SBL_MOST_OPERANDS];
  sbl_value stored[SBL_MOST_OPERANDS];
  for (int k = 0; k < sbl_operand_count(operation); k++) {
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Branch): callers go by the same count
    if (values[k].array) views[k] = sbl_values_view(values[k].array);
    stored[k] = (sbl_value){values[k].array ? &views[k] : NULL, values[k].number};
  }
  sbl_storage made;
  SBL_TRY(sbl_map(pool, operation, stored, &made));
  SBL_TRY(sbl_round_to(pool, made, sparse.dtype, &made));
  *result = sparse;
  result->values = made.values;
  return sbl_is_comparison(operation) ? sbl_prune(pool, *result, result) : SBL_OK;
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
  if (operation == SBL_ADD || operation == SBL_SUBTRACT)
    return sbl_scatter_add(b, operation == SBL_ADD ? 1 : -1, *result);
  if (operation == SBL_MULTIPLY || operation == SBL_REPLACE)
    return sbl_scatter(operation, b, *result);
  sbl_storage left = *result;
  sbl_storage right;
  SBL_TRY(sbl_row_sparse_zeros(pool, &b, left.indices, left.lines, &right));
  SBL_TRY(sbl_scatter(SBL_REPLACE, b, right));
  return map_values(pool, operation, (sbl_value[]){{&left}, {&right}}, left, result);
}

static sbl_status scale_by_dense(sbl_pool *pool, sbl_operator operation, sbl_storage sparse,
                                 sbl_storage dense, sbl_storage *result) {
  *result = sparse;
  SBL_TRY(
      sbl_allocate_unwritten(pool, sparse.device, sbl_values_bytes(&sparse), 1, &result->values));
  SBL_TRY(
      sparse_gather(sparse.device, (sbl_gather_args){sbl_entry_work(&sparse), sparse,
                                                     sbl_broadcast(&dense, sbl_shape_of(&sparse)),
                                                     result->values}));
  sbl_storage own = sbl_values_view(&sparse);
  sbl_storage gathered = sbl_values_view(result);
  SBL_TRY(sbl_map_into(operation, (sbl_value[]){{&own}, {&gathered}}, gathered));
  return sparse.stype == SBL_CSR ? sbl_prune(pool, *result, result) : SBL_OK;
}

static sbl_status add_to_dense(sbl_pool *pool, sbl_storage sparse, double sparse_sign,
                               sbl_storage dense, double dense_sign, sbl_storage *result) {
  SBL_TRY(sbl_dense_new(pool, sbl_shape_of(&sparse), dense.dtype, dense.device, result));
  SBL_TRY(sbl_map_into(SBL_MULTIPLY, (sbl_value[]){{&dense}, {NULL, {dense_sign}}}, *result));
  return sbl_scatter_add(sparse, sparse_sign, *result);
}

static sbl_status check_keeps_zeros(sbl_operator operation, const sbl_value *values,
                                    const sbl_storage *sparse) {
  sbl_any_element zero = {0};
  sbl_any_element image = {0};
  sbl_storage input = sbl_dense_view(sbl_vector_shape(1), sparse->dtype, SBL_CPU, &zero);
  sbl_storage output = sbl_dense_view(
      sbl_vector_shape(1), sbl_is_comparison(operation) ? SBL_I32 : sparse->dtype, SBL_CPU, &image);
  sbl_value at_zero[SBL_MOST_OPERANDS];
  for (int k = 0; k < sbl_operand_count(operation); k++)
    at_zero[k] = (sbl_value){values[k].array ? &input : NULL, values[k].number};
  SBL_TRY(sbl_map_into(operation, at_zero, output));
  double becomes = sbl_element_real(&image, output.dtype, 0);
  if (becomes == 0) return SBL_OK;
  return sbl_fail(
      SBL_ARGUMENT,
      "this %s would change the zeros of a %s array to %g: convert it with tostype(\"dense\")",
      sbl_operator_name(operation), sbl_stype_names[sparse->stype], isnan(becomes) ? NAN : becomes);
}

static sbl_status have_same_words(const void *a, const void *b, size_t bytes, sbl_device device,
                                  bool *is_same) {
  *is_same = bytes == 0 || (device == SBL_CPU && memcmp(a, b, bytes) == 0);
  if (*is_same || device == SBL_CPU) return SBL_OK;
  sbl_storage left = sbl_dense_view(sbl_vector_shape(bytes / 4), SBL_I32, device, (void *)a);
  sbl_storage right = sbl_dense_view(sbl_vector_shape(bytes / 4), SBL_I32, device, (void *)b);
  return sbl_values_allclose(&left, &right, 0, 0, is_same);
}

// As a gradient and its square have. They need no merging.
static sbl_status have_one_pattern(sbl_storage a, sbl_storage b, bool *is_same) {
  *is_same = a.entries == b.entries && a.lines == b.lines && a.wide == b.wide;
  if (*is_same)
    SBL_TRY(have_same_words(a.offsets, b.offsets, sbl_offsets_bytes(&a), a.device, is_same));
  return *is_same ? have_same_words(a.indices, b.indices, sbl_index_count(&a) * sizeof *a.indices,
                                    a.device, is_same)
                  : SBL_OK;
}

static sbl_status combine_two(sbl_pool *pool, sbl_operator operation, const sbl_value *values,
                              sbl_storage *result) {
  sbl_storage a = *values[0].array;
  sbl_storage b = *values[1].array;
  double sign = operation == SBL_SUBTRACT ? -1 : 1;
  bool adds = operation == SBL_ADD || operation == SBL_SUBTRACT;
  if (b.stype == SBL_DENSE && adds) return add_to_dense(pool, a, 1, b, sign, result);
  if (a.stype == SBL_DENSE && adds) return add_to_dense(pool, b, sign, a, 1, result);
  if (b.stype == SBL_DENSE && (operation == SBL_MULTIPLY || operation == SBL_DIVIDE))
    return scale_by_dense(pool, operation, a, b, result);
  if (a.stype == SBL_DENSE && operation == SBL_MULTIPLY)
    return scale_by_dense(pool, operation, b, a, result);
  bool merges = !sbl_needs_reals(operation) && !sbl_is_division(operation) &&
                a.stype != SBL_DENSE && b.stype != SBL_DENSE;
  if (!merges || a.stype != b.stype)
    return sbl_fail(SBL_ARGUMENT, "%s %s %s has no sparse kernel: convert with tostype(\"%s\")",
                    sbl_stype_names[a.stype], sbl_operator_name(operation),
                    sbl_stype_names[b.stype], merges ? "csr" : "dense");
  SBL_TRY(check_keeps_zeros(operation, values, &a));
  bool is_same = false;
  SBL_TRY(have_one_pattern(a, b, &is_same));
  if (!is_same) return combine_sparse(pool, operation, a, b, result);
  SBL_TRY(map_values(pool, operation, values, a, result));
  sbl_scalar zeros = {0};
  if (sbl_has_offsets(&a)) SBL_TRY(sbl_array_fold(result, SBL_FOLD_ZEROS, &zeros));
  return zeros.real ? sbl_prune(pool, *result, result) : SBL_OK;
}

sbl_status sbl_apply(sbl_pool *pool, sbl_operator operation, const sbl_value *values,
                     sbl_storage *result) {
  const sbl_storage *sparse = NULL;
  int arrays = 0;
  sbl_storage whole;
  SBL_TRY(sbl_check_map(operation, values, &whole));
  for (int k = 0; k < sbl_operand_count(operation); k++) {
    const sbl_storage *a = values[k].array;
    arrays += a != NULL;
    if (!a || a->stype == SBL_DENSE) continue;
    sparse = a;
    if (a->rows != whole.rows || a->columns != whole.columns)
      return sbl_fail(SBL_ARGUMENT,
                      "the arrays have different shapes: %s would have to stretch to %lux%lu; "
                      "convert it with tostype(\"dense\")",
                      sbl_storage_label(a).text, whole.rows, whole.columns);
  }
  if (!sparse) return sbl_map(pool, operation, values, result);
  if (sbl_operand_count(operation) == 2 && values[0].array && values[1].array)
    return combine_two(pool, operation, values, result);
  if (arrays > 1 || operation == SBL_WHERE)
    return sbl_fail(SBL_ARGUMENT,
                    "%s has no sparse kernel for these operands: convert with tostype(\"dense\")",
                    sbl_operator_name(operation));
  SBL_TRY(check_keeps_zeros(operation, values, sparse));
  return map_values(pool, operation, values, *sparse, result);
}

sbl_status sbl_add_into(sbl_storage a, sbl_value b, sbl_scalar scale) {
  sbl_value values[] = {{&a}, b, {NULL, scale}};
  sbl_storage sum;
  SBL_TRY(sbl_check_map(SBL_ADD_SCALED, values, &sum));
  bool is_sparse = b.array && b.array->stype != SBL_DENSE;
  if (is_sparse || sum.dimensions != a.dimensions || sum.entries != a.entries)
    SBL_TRY(sbl_check_alike(&a, b.array, SBL_SAME_SHAPE));
  return is_sparse ? sbl_scatter_add(*b.array, scale.real, a)
                   : sbl_map_into(SBL_ADD_SCALED, values, a);
}

sbl_status sbl_allclose(sbl_pool *pool, sbl_storage a, sbl_storage b, double relative,
                        double absolute, bool *close) {
  SBL_TRY(sbl_check_alike(&a, &b, SBL_SAME_SHAPE | SBL_SAME_DEVICE));
  sbl_stype common = a.stype < b.stype ? a.stype : b.stype; // dense only if one already is
  SBL_TRY(sbl_tostype(pool, a, common, &a));
  SBL_TRY(sbl_tostype(pool, b, common, &b));
  if (common != SBL_DENSE) { // each gets the elements that only the other stores
    if (a.dtype != b.dtype)
      SBL_TRY(
          sbl_round_to(pool, a.dtype == SBL_F32 ? a : b, SBL_F64, a.dtype == SBL_F32 ? &a : &b));
    SBL_TRY(combine_sparse(pool, SBL_REPLACE, b, a, &a));
    SBL_TRY(combine_sparse(pool, SBL_REPLACE, a, b, &b));
  }
  return sbl_values_allclose(&a, &b, relative, absolute, close);
}
