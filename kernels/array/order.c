// Running sums and sorting.
#include "array/dense.h"
#include "array/order_steps.h"
#include "core/integers.h"
#include "cuda/launch.h"
#include "parallel/sort.h"

enum { CPU_PART = 1 << 17, GPU_PART = 1024, CPU_PIECE = 1 << 15 };

static sbl_status add_up_parts(sbl_device device, sbl_running_args args) {
  if (device == SBL_CPU || args.part_length < SBL_WARP / 2) return dense_running_sums(device, args);
  return sbl_cuda_run("dense", "dense_warp_running_sums",
                      (uint32_t)sbl_divide_up(args.work.items, SBL_RUNNING_BLOCK / SBL_WARP),
                      SBL_RUNNING_BLOCK, &args);
}

static sbl_status add_up(sbl_pool *pool, sbl_storage a, sbl_u64 *has_wrapped, sbl_storage *result) {
  bool is_integer = sbl_is_integer(a.dtype);
  SBL_TRY(sbl_dense_new(pool, sbl_shape_of(&a), is_integer ? SBL_I64 : a.dtype, a.device, result));
  if (a.entries == 0) return SBL_OK;
  uint64_t usual_length = a.device == SBL_CPU ? CPU_PART : GPU_PART;
  uint64_t parts = sbl_max(a.columns / usual_length, 1);
  sbl_running_args args = {
      {a.rows * parts, a.device == SBL_CPU ? sbl_divide_up(CPU_PIECE * parts, a.columns) : 1},
      a.columns,
      parts,
      a.columns / parts,
      a.dtype,
      a.values};
  if (parts > 1) {
    sbl_storage totals;
    SBL_TRY(sbl_dense_new(pool, (sbl_shape){2, a.rows, parts}, is_integer ? SBL_I64 : SBL_F64,
                          a.device, &totals));
    args.totals = totals.values;
    SBL_TRY(add_up_parts(a.device, args));
    SBL_TRY(add_up(pool, totals, NULL, &totals));
    args.totals = totals.values;
  }
  args.output = result->values;
  args.has_wrapped = has_wrapped;
  return add_up_parts(a.device, args);
}

sbl_status sbl_running_sums(sbl_pool *pool, sbl_storage a, sbl_storage *result) {
  if (a.dtype != SBL_I64) return add_up(pool, a, NULL, result);
  sbl_u64 *flag = NULL;
  sbl_u64 has_wrapped = 0;
  SBL_TRY(sbl_allocate_zeroed(pool, a.device, 1, sizeof *flag, &flag));
  SBL_TRY(add_up(pool, a, flag, result));
  SBL_TRY(sbl_copy(&has_wrapped, SBL_CPU, flag, a.device, sizeof has_wrapped));
  return has_wrapped ? sbl_fail(SBL_ARGUMENT,
                                "a sum is past the range of i64: convert with astype(\"f64\")")
                     : SBL_OK;
}

sbl_status sbl_argsort(sbl_pool *pool, sbl_storage a, bool descending, sbl_storage *result) {
  if (a.entries > UINT32_MAX)
    return sbl_fail(SBL_ARGUMENT, "argsort is limited to 2^32 - 1 elements");
  sbl_sortable items;
  SBL_TRY(sbl_sortable_new(pool, a.device, a.entries, false, &items));
  sbl_sort_key_args args = {sbl_each(a.device, a.entries),
                            sbl_dtype_bytes(a.dtype) == 8 ? SBL_LOW_KEYS : SBL_HIGH_KEYS,
                            true,
                            descending,
                            a.dtype,
                            (sbl_u32)a.columns,
                            a.values};
  for (; args.round <= SBL_POSITIONS; args.round++, args.is_first = false) {
    if (args.round == SBL_ROW_KEYS && a.rows <= 1) continue;
    args.items = items.keys;
    SBL_TRY(dense_sort_keys(a.device, args));
    if (args.round != SBL_POSITIONS)
      SBL_TRY(sbl_radix_sort_on(pool, a.device, &items, 32,
                                args.round == SBL_ROW_KEYS ? sbl_bit_width(a.rows - 1) : 32));
  }
  *result = sbl_dense_view(sbl_shape_of(&a), SBL_I64, a.device, items.keys);
  return SBL_OK;
}
