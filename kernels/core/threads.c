#include "core/threads.h"

#include "core/integers.h"

#include "core/machine.h"

#include <omp.h>

enum { LEAST_SHARED_TERMS = 1 << 17 }; // some 50 microseconds, which is what waking a thread takes

static uint64_t oversubscriptions;

uint64_t sbl_oversubscriptions(void) {
  return oversubscriptions += sbl_threads() > sbl_machine_processors();
}

int sbl_team_for(uint64_t terms) {
  return terms < LEAST_SHARED_TERMS ? 1 : sbl_threads();
}

int sbl_threads(void) {
  return (int)sbl_min((uint64_t)omp_get_max_threads(), (uint64_t)omp_get_thread_limit());
}

void sbl_set_threads(int count) {
  sbl_oversubscriptions();
  omp_set_dynamic(0); // or the run time may quietly use fewer
  omp_set_num_threads(count);
}

void sbl_wake_threads(void) {
#pragma omp parallel
  {
#pragma omp barrier
  }
}
