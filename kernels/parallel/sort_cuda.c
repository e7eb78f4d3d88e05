#include "core/integers.h"
#include "cuda/launch.h"
#include "parallel/scan.h"
#include "parallel/sort.h"
#include "parallel/sort_args.h"

sbl_status sbl_radix_sort_on(sbl_pool *pool, sbl_device device, sbl_sortable *items, int first_bit,
                             int bits) {
  if (device == SBL_CPU) return sbl_radix_sort(items, first_bit, bits);
  uint32_t tiles = (uint32_t)sbl_divide_up(items->count, SBL_SORT_TILE);
  while (bits > 0 && tiles > 0) {
    sbl_digit_args args = {items->count,
                           first_bit,
                           (int)sbl_divide_up(bits, sbl_divide_up(bits, SBL_MOST_DIGIT_BITS)),
                           NULL,
                           items->keys,
                           (const uint64_t *)items->values,
                           items->spare_keys,
                           (uint64_t *)items->spare_values};
    uint64_t counts = ((uint64_t)tiles << args.bits) + 1;
    SBL_TRY(sbl_allocate_zeroed(pool, device, counts, sizeof *args.starts, &args.starts));
    SBL_TRY(sbl_cuda_run("sort", "sort_count_digits", tiles, SBL_SORT_BLOCK, &args));
    SBL_TRY(sbl_scan(pool, device, args.starts, counts, NULL));
    SBL_TRY(sbl_cuda_run("sort", "sort_move_items", tiles, SBL_SORT_BLOCK, &args));
    sbl_release(pool, args.starts);
    sbl_sortable_swap(items);
    first_bit += args.bits;
    bits -= args.bits;
  }
  return SBL_OK;
}
