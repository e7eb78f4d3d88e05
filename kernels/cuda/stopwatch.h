// Charges stretches of time to accounts, on either device. On a GPU each lap is an event, and the
// host waits only when the events run out, so a long run of short kernels is not held up.
#pragma once

#include "core/device.h"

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
