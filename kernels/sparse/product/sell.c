// Building the layout of `sell`, and its loop on the CPU.
#include "core/cancel.h"
#include "core/integers.h"
#include "parallel/scan.h"
#include "parallel/sort.h"
#include "sparse/product/plan.h"
#include "sparse/product/sell_steps.h"

static sbl_status sort_windows(sbl_pool *pool, sbl_pool *scratch, uint64_t sigma,
                               sbl_sell_args *args) {
  const sbl_storage *a = &args->a;
  sbl_sortable items;
  SBL_TRY(sbl_sortable_new(scratch, a->device, a->rows, false, &items));
  args->window_bits = sbl_bit_width(sigma - 1);
  args->length_bits = sbl_bit_width(sbl_min(a->columns, a->entries));
  args->work = sbl_each(a->device, a->rows);
  args->keys = items.keys;
  SBL_TRY(sell_order_rows(a->device, *args));
  SBL_TRY(sbl_radix_sort_on(scratch, a->device, &items, args->window_bits,
                            args->length_bits + sbl_bit_width((a->rows - 1) >> args->window_bits)));
  args->keys = items.keys;
  SBL_TRY(SBL_NEW_ON(pool, a->device, args->layout.rows, a->rows));
  return sell_order_rows(a->device, *args);
}

sbl_status sbl_product_build_sell(sbl_product_plan *plan, sbl_product_operands operands,
                                  sbl_pool *scratch) {
  sbl_pool *pool = &plan->form.pool;
  sbl_device device = operands.a.device;
  sbl_sell_args args = {.a = operands.a};
  uint64_t slices = sbl_divide_up(args.a.rows, SBL_SLICE_ROWS);
  uint64_t stored = 0;
  uint32_t sigma = plan->options.sigma;
  if (sigma & (sigma - 1))
    return sbl_fail(SBL_ARGUMENT, "sigma must be a power of two, got %u", sigma);
  if (sigma > 1) SBL_TRY(sort_windows(pool, scratch, sigma, &args));
  SBL_TRY(sbl_allocate_zeroed(pool, device, slices + 1, sizeof *args.layout.starts,
                              &args.layout.starts));
  args.work = (sbl_work){slices, device == SBL_CPU ? 256 : 1};
  SBL_TRY(sell_measure_slices(device, args));
  SBL_TRY(sbl_scan(scratch, device, args.layout.starts, slices + 1, &stored));
  SBL_TRY(SBL_NEW_UNWRITTEN(pool, device, args.layout.columns, stored));
  SBL_TRY(sbl_allocate_unwritten(pool, device, stored, sbl_dtype_bytes(args.a.dtype),
                                 &args.layout.values));
  args.work = (sbl_work){slices * SBL_SLICE_ROWS, device == SBL_CPU ? 1024 : 1};
  SBL_TRY(sell_fill_slices(device, args));
  plan->args.sell = args.layout;
  plan->args.work.items = args.a.rows;
  plan->args.lanes = 1;
  plan->padding = stored - args.a.entries;
  return device == SBL_CPU ? SBL_OK
                           : sbl_cuda_find("product", "spmv_sell", sbl_dtype_names[args.a.dtype],
                                           &plan->function);
}

sbl_status sbl_product_cpu_sell(void *job) {
  enum { CHUNK_SLICES = 32 };
  const sbl_product_args *args = &sbl_plan_of(job)->args;
  const sbl_product_loops *loops = sbl_product_loops_for(args->a.dtype);
  uint64_t slices = sbl_divide_up(args->a.rows, SBL_SLICE_ROWS);
#pragma omp parallel for schedule(dynamic)
  for (uint64_t first = 0; first < slices; first += CHUNK_SLICES)
    if (!sbl_cancelled()) loops->by_slices(args, first, sbl_min(first + CHUNK_SLICES, slices));
  return sbl_cancel_status();
}
