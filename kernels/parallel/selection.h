// Stream compaction. One step selects some items, and a later one moves each to its rank among
// them.
#pragma once

#include "parallel/atomics.h"
#include "parallel/step.h"

// For each 32 items, and one more.
typedef struct {
  sbl_u32 *masks;
  sbl_u64 *before;
} sbl_selection;

// A step's pieces start at multiples of 32, or on a GPU, lane i has the items that are i modulo 32.
SBL_HOT_CODE void sbl_select(sbl_selection chosen, sbl_u64 item, int is_selected) {
#ifdef SBL_DEVICE_CODE
  unsigned here = __match_any_sync(__activemask(), item / 32);
  unsigned bits = __ballot_sync(here, is_selected);
  if (bits && item % 32 == sbl_lowest_bit(bits)) atomicOr(&chosen.masks[item / 32], bits);
#else
  chosen.masks[item / 32] |= (sbl_u32)is_selected << item % 32;
#endif
}

SBL_HOT_CODE int sbl_is_selected(sbl_selection chosen, sbl_u64 item) {
  return (int)(chosen.masks[item / 32] >> item % 32 & 1);
}

// How many were selected before this item, which may be one past the last.
SBL_HOT_CODE sbl_u64 sbl_selected_before(sbl_selection chosen, sbl_u64 item) {
  return chosen.before[item / 32] +
         sbl_count_bits(chosen.masks[item / 32] & sbl_low_bits(item % 32));
}

#ifndef SBL_DEVICE_CODE
#include "core/memory.h"

// These come before the selecting and after it.
sbl_status sbl_selection_begin(sbl_pool *pool, sbl_device device, uint64_t items,
                               sbl_selection *chosen);
sbl_status sbl_selection_count(sbl_pool *pool, sbl_device device, uint64_t items,
                               sbl_selection *chosen, uint64_t *selected);

void sbl_selection_release(sbl_pool *pool, sbl_selection chosen);
#endif
