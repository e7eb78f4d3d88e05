#include "parallel/scan.h"

#include "core/integers.h"
#include "core/threads.h"
#include "cuda/launch.h"
#include "parallel/scan_args.h"

#include <omp.h>

uint64_t sbl_prefix_sum(uint64_t *numbers, size_t count) {
  uint64_t before[SBL_MAX_THREADS + 1];
  size_t parts = omp_in_parallel() ? 1 : sbl_min(sbl_team_for(count), SBL_MAX_THREADS);
#pragma omp parallel for if (parts > 1)
  for (size_t part = 0; part < parts; part++) {
    uint64_t sum = 0;
    size_t end = sbl_share_start(count, part + 1, parts);
    for (size_t i = sbl_share_start(count, part, parts); i < end; i++)
      sum += numbers[i];
    before[part + 1] = sum;
  }
  before[0] = 0;
  for (size_t part = 0; part < parts; part++)
    before[part + 1] += before[part];

#pragma omp parallel for if (parts > 1)
  for (size_t part = 0; part < parts; part++) {
    uint64_t sum = before[part];
    size_t end = sbl_share_start(count, part + 1, parts);
    for (size_t i = sbl_share_start(count, part, parts); i < end; i++) {
      uint64_t number = numbers[i];
      numbers[i] = sum;
      sum += number;
    }
  }
  return before[parts];
}

sbl_status sbl_scan(sbl_pool *pool, sbl_device device, uint64_t *numbers, uint64_t count,
                    uint64_t *total) {
  uint64_t on_host = device == SBL_CPU ? sbl_prefix_sum(numbers, count) : 0;
  if (total) *total = on_host;
  if (device == SBL_CPU || count == 0) return SBL_OK;
  uint32_t tiles = (uint32_t)sbl_divide_up(count, SBL_SCAN_TILE);
  sbl_scan_args args = {numbers, count, NULL};
  SBL_TRY(SBL_NEW_ON(pool, device, args.totals, tiles));
  if (tiles > 1) {
    SBL_TRY(sbl_cuda_run("scan", "scan_totals", tiles, SBL_SCAN_BLOCK, &args));
    SBL_TRY(sbl_scan(pool, device, args.totals, tiles, total));
  }
  SBL_TRY(sbl_cuda_run("scan", "scan_tiles", tiles, SBL_SCAN_BLOCK, &args));
  if (tiles == 1 && total) SBL_TRY(sbl_copy(total, SBL_CPU, args.totals, device, sizeof *total));
  sbl_release(pool, args.totals);
  return SBL_OK;
}
