#include "parallel/scan.h"
#include "parallel/scan_args.h"

sbl_status sbl_selection_begin(sbl_pool *pool, sbl_device device, uint64_t items,
                               sbl_selection *chosen) {
  return sbl_allocate_zeroed(pool, device, items / 32 + 1, sizeof *chosen->masks, &chosen->masks);
}

sbl_status sbl_selection_count(sbl_pool *pool, sbl_device device, uint64_t items,
                               sbl_selection *chosen, uint64_t *selected) {
  uint64_t words = items / 32 + 1;
  SBL_TRY(SBL_NEW_ON(pool, device, chosen->before, words));
  SBL_TRY(count_selected(device, (sbl_selection_args){sbl_each(device, words), *chosen}));
  return sbl_scan(pool, device, chosen->before, words, selected);
}

void sbl_selection_release(sbl_pool *pool, sbl_selection chosen) {
  sbl_release(pool, chosen.masks);
  sbl_release(pool, chosen.before);
}
