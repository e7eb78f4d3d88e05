// Empties the caches, by passing over a buffer that is larger than they are.
//
// The buffers stay until the process ends. They are outside the ledger, since they belong to the
// instrument: an experiment's live bytes and its limit must not change with `cold`.
#pragma once

#include "core/device.h"

sbl_status sbl_flush_host_caches(void);
sbl_status sbl_flush_device_cache(sbl_device device, size_t cache_bytes);
