#include "core/threads.h"

#include "core/integers.h"

#include <omp.h>

int sbl_threads(void) {
  return (int)sbl_min((uint64_t)omp_get_max_threads(), (uint64_t)omp_get_thread_limit());
}

void sbl_set_threads(int count) {
  omp_set_dynamic(0); // or the run time may quietly use fewer
  omp_set_num_threads(count);
}

void sbl_wake_threads(void) {
#pragma omp parallel
  {
#pragma omp barrier
  }
}
