// A sticky request to stop, which long loops poll.
#pragma once

#include "core/status.h"

#include <stdbool.h>

extern _Atomic sbl_status sbl_cancel_reason;

// `reason` is SBL_INTERRUPT, SBL_TIMEOUT, or SBL_IO for a closed standard output. A time-out gives
// way to the others. Signal-safe.
void sbl_cancel_request(sbl_status reason);

// Withdraws the request if it was made for `reason`.
void sbl_cancel_clear(sbl_status reason);

static inline bool sbl_cancelled(void) {
  return sbl_cancel_reason != SBL_OK;
}

// Call this after every loop that skips work once sbl_cancelled() holds.
sbl_status sbl_cancel_status(void);
