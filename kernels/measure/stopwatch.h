// The one timer, for either device. On a GPU it goes by the GPU's own clock.
#pragma once

#include "core/device.h"

#include <stdint.h>

// Counts the laps that the host's clock has timed, which a busy machine can spoil.
extern uint64_t sbl_host_laps;

// Times one call of `work`, and on a GPU waits for what that has queued. It wakes the threads
// first. The work may time parts of itself. Untimed work within it does not count.
sbl_status sbl_time(sbl_device device, sbl_status (*work)(void *context), void *context,
                    double *seconds);

// A stopwatch charges stretches of time to accounts. On a GPU each lap is an event, and the host
// waits only when the events run out, so a long run of short kernels is not held up.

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
