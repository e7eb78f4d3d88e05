// Telling a full heap from a busy one.
//
// While a thread takes slots or moves a container between owners, room can be hidden for a moment,
// or move to where a search has already been. Each such change is counted as it starts and as it
// ends. A search that finds nothing proves the heap full only if no change was under way and none
// started meanwhile. A change starts only where room was seen, so a full heap does fall quiet.
#pragma once

#include "heap/view.h"

// The counts are spread over cache lines. Each has those started in its high half, and those under
// way in its low half.
SBL_HOT_CODE sbl_u64 *sbl_transit_begin(const sbl_heap_view *heap, sbl_u64 hash) {
  sbl_u64 *shard = &heap->transits[(hash >> 58) % heap->transit_shards * SBL_LINE_WORDS];
  sbl_fetch_add(shard, (1UL << 32) + 1);
  sbl_release_fence(); // whoever sees the change also sees that it has started
  return shard;
}

SBL_HOT_CODE void sbl_transit_end(sbl_u64 *shard) {
  sbl_release_fence(); // whoever sees that it has ended also sees all of the change
  sbl_fetch_add(shard, ~0UL);
}

SBL_HOT_CODE sbl_u64 sbl_transit_stamp(const sbl_heap_view *heap) {
  sbl_u64 stamp = 0;
  sbl_acquire_fence(); // a search before this has finished reading
  for (unsigned shard = 0; shard < heap->transit_shards; shard++)
    stamp += sbl_load(&heap->transits[shard * SBL_LINE_WORDS]);
  sbl_acquire_fence(); // a search after this has not begun to read
  return stamp;
}

SBL_HOT_CODE int sbl_transit_is_quiet(sbl_u64 stamp) {
  return (sbl_u32)stamp == 0;
}
