#include "array/dense.h"

#include "array/blas.h"
#include "array/dense_steps.h"
#include "core/cancel.h"
#include "core/integers.h"
#include "cuda/cublas.h"
#include "cuda/launch.h"

enum { MOST_BLOCKS = 1 << 16, STRIP_ROWS = 16 };

sbl_status sbl_dense_random(sbl_pool *pool, sbl_shape shape, sbl_dtype dtype, sbl_device device,
                            uint64_t seed, uint64_t bound, sbl_storage *result) {
  SBL_TRY(sbl_dense_new(pool, shape, dtype, device, result));
  return dense_random(device, (sbl_random_args){sbl_each(device, result->entries), dtype, seed,
                                                bound, result->values});
}

sbl_status sbl_storage_astype(sbl_pool *pool, sbl_storage a, sbl_dtype dtype, sbl_storage *result) {
  *result = a;
  if (dtype == a.dtype) return SBL_OK;
  if (a.stype != SBL_DENSE && sbl_is_integer(dtype))
    return sbl_fail(SBL_ARGUMENT, "a sparse array holds f32 or f64, not %s",
                    sbl_dtype_names[dtype]);
  sbl_convert_args args = {sbl_each(a.device, a.entries), {a.values, a.dtype}, dtype};
  uint64_t after_misfit = 0;
  SBL_TRY(sbl_allocate(pool, a.device, a.entries, sbl_dtype_bytes(dtype), &args.output));
  SBL_TRY(sbl_allocate_zeroed(pool, a.device, 1, sizeof after_misfit, &args.after_misfit));
  SBL_TRY(dense_convert(a.device, args));
  SBL_TRY(sbl_copy(&after_misfit, SBL_CPU, args.after_misfit, a.device, sizeof after_misfit));
  sbl_release(pool, args.after_misfit);
  result->dtype = dtype;
  result->values = args.output;
  if (!after_misfit) return SBL_OK;
  sbl_scalar value;
  SBL_TRY(sbl_storage_get(&a, a.entries - after_misfit, &value));
  return sbl_fail(SBL_ARGUMENT, "%s %lu is %.17g, which %s cannot hold",
                  a.stype == SBL_DENSE ? "element" : "stored value", a.entries - after_misfit + 1,
                  sbl_is_integer(a.dtype) ? (double)value.integer : value.real,
                  sbl_dtype_names[dtype]);
}

sbl_status sbl_combine_values(sbl_pool *pool, sbl_operator operation, sbl_operand left,
                              sbl_operand right, sbl_storage *result) {
  SBL_TRY(sbl_allocate(pool, result->device, result->entries, sbl_dtype_bytes(result->dtype),
                       &result->values));
  return dense_combine(result->device, (sbl_combine_args){sbl_each(result->device, result->entries),
                                                          operation, left, right, result->values});
}

sbl_status sbl_dense_transpose(sbl_pool *pool, sbl_storage a, sbl_storage *result) {
  *result = a;
  if (a.dimensions == 1) return SBL_OK;
  SBL_TRY(sbl_dense_new(pool, (sbl_shape){2, a.columns, a.rows}, a.dtype, a.device, result));
  if (a.device == SBL_CUDA) {
    uint64_t tiles =
        sbl_divide_up(a.rows, SBL_TRANSPOSE_TILE) * sbl_divide_up(a.columns, SBL_TRANSPOSE_TILE);
    return sbl_cuda_run(
        "dense", "dense_transpose", (uint32_t)sbl_min(tiles, MOST_BLOCKS), SBL_DENSE_BLOCK,
        &(sbl_transpose_args){a.dtype, a.rows, a.columns, a.values, result->values});
  }
  // A strip of one column at a time, so that reads and writes both fill their cache lines.
  void *output = result->values;
#pragma omp parallel for schedule(static) firstprivate(a) if (a.entries > 1 << 17)
  for (uint64_t item = 0; item < sbl_divide_up(a.rows, STRIP_ROWS) * a.columns; item++) {
    uint64_t column = item % a.columns;
    uint64_t first = item / a.columns * STRIP_ROWS;
    if (sbl_cancelled()) continue;
    for (uint64_t row = first; row < first + STRIP_ROWS && row < a.rows; row++)
      sbl_set_element(output, a.dtype, column * a.rows + row,
                      sbl_element(a.values, a.dtype, row * a.columns + column));
  }
  return sbl_cancel_status();
}

static sbl_status sum_rows_on_gpu(sbl_partial_sum_args args) {
  args.lanes = 1U << sbl_bit_width(sbl_min(args.terms, SBL_WARP) - 1);
  uint64_t blocks = sbl_divide_up(args.work.items * args.lanes, SBL_DENSE_BLOCK);
  return sbl_cuda_run("dense", "dense_row_sums", (uint32_t)sbl_min(blocks, MOST_BLOCKS),
                      SBL_DENSE_BLOCK, &args);
}

// Each round leaves a partial sum for every SBL_PART_TERMS terms of the last.
sbl_status sbl_dense_sums(sbl_pool *pool, sbl_storage a, int axis, double divisor, sbl_dtype dtype,
                          sbl_storage *result) {
  sbl_partial_sum_args args = {.input = {a.values, a.dtype},
                               .sums = axis == 1 ? a.columns : a.rows,
                               .terms = axis == 1 ? a.rows : a.columns,
                               .sum_stride = axis == 1 ? 1 : a.columns,
                               .term_stride = axis == 1 ? a.columns : 1};
  for (;;) {
    bool by_warps = a.device == SBL_CUDA && args.term_stride == 1 && args.terms > 1;
    uint64_t parts =
        sbl_max(sbl_divide_up(args.terms, by_warps ? SBL_ROW_PART_TERMS : SBL_PART_TERMS), 1);
    args.work = (sbl_work){parts * args.sums, a.device == SBL_CPU ? 256 : 1};
    args.divisor = parts == 1 ? divisor : 1;
    args.output_dtype = parts == 1 || sbl_is_integer(dtype) ? dtype : SBL_F64;
    SBL_TRY(sbl_dense_new(pool, sbl_vector_shape(args.work.items), args.output_dtype, a.device,
                          result));
    args.output = result->values;
    SBL_TRY(by_warps ? sum_rows_on_gpu(args) : dense_partial_sums(a.device, args));
    if (parts == 1) return SBL_OK;
    args = (sbl_partial_sum_args){.input = {args.output, args.output_dtype},
                                  .sums = args.sums,
                                  .terms = parts,
                                  .sum_stride = 1,
                                  .term_stride = args.sums};
  }
}

static sbl_status call_library(sbl_device device, sbl_gemm product) {
  return device == SBL_CPU ? sbl_blas_multiply(product) : sbl_cublas_multiply(product);
}

// A library sums in f32, where a long sum loses its later terms. So it is given a block of the
// terms at a time, and the blocks are added in f64.
static sbl_status multiply_in_blocks(sbl_pool *pool, sbl_device device, sbl_gemm product,
                                     uint64_t terms) {
  uint64_t count = (uint64_t)product.rows * product.columns;
  sbl_accumulate_args sums = {sbl_each(device, count), product.out};
  SBL_TRY(sbl_allocate_zeroed(pool, device, count, sizeof *sums.totals, &sums.totals));
  for (uint64_t first = 0; first < (uint64_t)product.inner; first += terms) {
    SBL_TRY(call_library(device,
                         sbl_gemm_terms(product, first, sbl_min(first + terms, product.inner))));
    SBL_TRY(dense_accumulate(device, sums));
  }
  return SBL_OK;
}

// Only a product with a vector, on the CPU, adds its terms one by one. Elsewhere the library's own
// blocks or threads cut a sum a hundred times or more.
static uint64_t most_f32_terms(sbl_device device, sbl_gemm product) {
  if (device == SBL_CPU && sbl_blas_shares_terms(product)) return INT32_MAX;
  return device == SBL_CPU && product.columns == 1 ? SBL_F32_TERMS : 8 * SBL_F32_TERMS;
}

sbl_status sbl_dense_multiply(sbl_storage a, bool transpose_a, sbl_storage b, sbl_storage out) {
  if (out.entries == 0 || b.rows == 0)
    return sbl_zero(out.values, out.device, sbl_values_bytes(&out));
  if (sbl_max(out.rows, sbl_max(b.rows, b.columns)) > INT32_MAX)
    return sbl_fail(SBL_ARGUMENT, "a dense product is limited to 2^31 - 1 rows and columns");
  sbl_gemm product = {.is_f64 = a.dtype == SBL_F64,
                      .transpose_a = transpose_a && out.rows > 1, // one column is also one row
                      .rows = (int)out.rows,
                      .columns = (int)b.columns,
                      .inner = (int)b.rows,
                      .a = a.values,
                      .b = b.values,
                      .out = out.values};
  product.a_stride = product.transpose_a ? product.rows : product.inner;
  uint64_t terms = most_f32_terms(a.device, product);
  if (product.is_f64 || b.rows <= terms) return call_library(a.device, product);
  sbl_pool pool = {0};
  sbl_status status = multiply_in_blocks(&pool, a.device, product, terms);
  sbl_pool_free(&pool);
  return status;
}
