// How long this process's threads have been ready to run, but kept from a processor. Linux counts
// that in each thread's `schedstat`. Where it does not, no wait is seen.
#pragma once

#include <stdint.h>

enum { SBL_WATCHED_THREADS = 64 }; // of a larger team, these stand for all

typedef struct {
  int count;
  struct {
    int id;
    uint64_t nanoseconds;
  } threads[SBL_WATCHED_THREADS];
  uint64_t oversubscriptions;
} sbl_waits;

void sbl_read_waits(sbl_waits *waits);

// The longest that any one thread has waited since `earlier`, in seconds. It is 0 if the team has
// been larger than the machine, since its threads then wait for each other by the user's choice.
double sbl_longest_wait(const sbl_waits *earlier);
