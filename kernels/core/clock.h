#pragma once

#include <time.h>

// Seconds on a clock that never steps back.
static inline double sbl_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

// Spent so far on what no sample counts: compiling, downloading and building cached forms.
extern double sbl_untimed_seconds;

// The clock of samples, which stops during such work.
static inline double sbl_timed_clock(void) {
  return sbl_now() - sbl_untimed_seconds;
}
