// Charges stretches of time to accounts, on either device. On a GPU each lap is an event, and the
// host waits only when the events run out, so a long run of short kernels is not held up.
#pragma once

#include "core/device.h"

#include <stdint.h>

// Counts the laps that the host's clock has timed, which a busy machine can spoil.
extern uint64_t sbl_host_laps;

enum { SBL_STOPWATCH_LAPS = 64 };

typedef struct {
  sbl_device device;
  double last; // on the CPU
  int laps;
  double *accounts[SBL_STOPWATCH_LAPS];
} sbl_stopwatch; // starts with only its device set

// Adds the time since the last lap to `account`, or drops it if that is NULL, as the first lap
// must.
sbl_status sbl_stopwatch_lap(sbl_stopwatch *watch, double *account);

// Brings the accounts up to date. The next lap must be a first one.
sbl_status sbl_stopwatch_settle(sbl_stopwatch *watch);

// The first lap, and the last, of a stopwatch that times one stretch.
static inline sbl_status sbl_stopwatch_start(sbl_stopwatch *watch, sbl_device device) {
  watch->device = device;
  watch->laps = 0;
  return sbl_stopwatch_lap(watch, NULL);
}

static inline sbl_status sbl_stopwatch_stop(sbl_stopwatch *watch, double *seconds) {
  *seconds = 0;
  SBL_TRY(sbl_stopwatch_lap(watch, seconds));
  return sbl_stopwatch_settle(watch);
}
