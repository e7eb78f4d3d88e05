// Least-significant-digit radix sort, which is stable. It uses the team, or one thread inside a
// parallel region.
#pragma once

#include "core/memory.h"

#include <stdbool.h>

// Each pass moves the items to the spare arrays and then swaps the pointers, so read the result
// from `keys` and `values` of this struct.
typedef struct {
  uint64_t *keys, *spare_keys;
  double *values, *spare_values; // NULL when the keys carry nothing
  size_t count, capacity;
} sbl_sortable; // starts as {0}

// With unwritten arrays.
sbl_status sbl_sortable_new(sbl_pool *pool, sbl_device device, size_t count, bool with_values,
                            sbl_sortable *items);

// On the host. Sets the count, and replaces the arrays if they are too short for it.
sbl_status sbl_sortable_resize(sbl_sortable *items, sbl_pool *pool, size_t count, bool with_values);

static inline void sbl_sortable_swap(sbl_sortable *items) {
  *items = (sbl_sortable){items->spare_keys, items->keys,  items->spare_values,
                          items->values,     items->count, items->capacity};
}

// Orders the items by the `bits` bits of their keys that start at `first_bit`.
sbl_status sbl_radix_sort(sbl_sortable *items, int first_bit, int bits);

// The same for arrays on either device.
sbl_status sbl_radix_sort_on(sbl_pool *pool, sbl_device device, sbl_sortable *items, int first_bit,
                             int bits);
