// Bringing a tensor's entries to the GPU: once and for all, or through a few buffers in every run.
#pragma once

#include "tensor/mttkrp/layout.h"

// Queues work on entries that are on the GPU. `on_host` is the same entries.
typedef sbl_status sbl_entry_visitor(void *context, CUstream stream, sbl_blco entries,
                                     sbl_blco on_host);

// Visits all the entries, in parts. The default stream waits for what is queued.
sbl_status sbl_visit_on_gpu(sbl_mttkrp_job *job, sbl_entry_visitor *visit, void *context);

// The entries `first` up to `end` of `x`, whose blocks are read from `on_host`.
sbl_blco sbl_blco_part(sbl_blco x, const sbl_blco *on_host, sbl_dtype dtype, uint64_t first,
                       uint64_t end);
