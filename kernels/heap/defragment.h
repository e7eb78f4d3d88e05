// Defragmenting `soa`. It ends any do-all's list.
#pragma once

#include "heap/references.h"

sbl_status sbl_check_defragmentable(const sbl_heap *heap);

// Packs a class into the fewest blocks, unless that would free no more than `least_share` of its
// blocks. It adds to `moved`, and charges the runner's account.
sbl_status sbl_defragment(sbl_heap_runner *run, unsigned class_id, double least_share,
                          const sbl_holders *holders, uint64_t *moved);

// The same for a script's classes, with a bit for each.
sbl_status sbl_heap_defragment(sbl_heap *heap, unsigned classes, const sbl_holders *holders,
                               uint64_t *moved, double *seconds);
