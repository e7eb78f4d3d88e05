// Exclusive prefix sums: each of `count` numbers is replaced by the sum of those before it.
#pragma once

#include "core/memory.h"

// On the host. It returns the total.
uint64_t sbl_prefix_sum(uint64_t *numbers, size_t count);

// On either device. With no `total`, it does not wait for a GPU.
sbl_status sbl_scan(sbl_pool *pool, sbl_device device, uint64_t *numbers, uint64_t count,
                    uint64_t *total);
