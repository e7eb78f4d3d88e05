// The one timer, for either device. On a GPU it goes by the GPU's own clock. As nvbench does, it
// first warms an idle GPU's clocks, and holds the work back until all of it has been queued.
#pragma once

#include "core/device.h"
#include "measure/counts.h"

#include <stdint.h>

// Counts the laps that the host's clock has timed, which a busy machine can spoil.
extern uint64_t sbl_host_laps;

// Times one call of `work`, and on a GPU waits for what that has queued. It wakes the threads
// first. The work may time parts of itself. Untimed work within it does not count. On the emulator
// it sets `counts`, unless that is NULL.
sbl_status sbl_time(sbl_device device, sbl_status (*work)(void *context), void *context,
                    double *seconds, sbl_counts *counts);

// The same, with the team left asleep if it is.
sbl_status sbl_time_as_it_is(sbl_device device, sbl_status (*work)(void *context), void *context,
                             double *seconds, sbl_counts *counts);

// A stopwatch charges stretches of time to accounts. On a GPU each lap is an event, and the host
// waits only when the events run out, so a long run of short kernels is not held up.

enum { SBL_STOPWATCH_LAPS = 64 };

typedef struct {
  sbl_device device;
  double last; // on the CPU
  int laps;
  double *accounts[SBL_STOPWATCH_LAPS];
  sbl_counts counts; // on the emulator, of all the laps that had an account
} sbl_stopwatch;     // starts with only its device set

// Adds the time since the last lap to `account`, or drops it if that is NULL, as the first lap
// must.
sbl_status sbl_stopwatch_lap(sbl_stopwatch *watch, double *account);

// Brings the accounts up to date. The next lap must be a first one.
sbl_status sbl_stopwatch_settle(sbl_stopwatch *watch);
