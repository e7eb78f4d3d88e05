#include "core/cancel.h"

#include <stdatomic.h>

_Atomic sbl_status sbl_cancel_reason = SBL_OK;

void sbl_cancel_request(sbl_status reason) {
  sbl_status none = SBL_OK;
  if (reason != SBL_TIMEOUT)
    sbl_cancel_reason = reason;
  else
    atomic_compare_exchange_strong(&sbl_cancel_reason, &none, reason);
}

void sbl_cancel_clear(sbl_status reason) {
  atomic_compare_exchange_strong(&sbl_cancel_reason, &reason, SBL_OK);
}

sbl_status sbl_cancel_status(void) {
  sbl_status reason = sbl_cancel_reason;
  if (reason == SBL_OK) return SBL_OK;
  if (reason == SBL_IO) return sbl_fail(reason, "the standard output was closed");
  return sbl_fail(reason, reason == SBL_TIMEOUT ? "timed out" : "interrupted");
}
