// usage: mimalloc-peer THREADS PER_THREAD
// The scalability workload on mimalloc, warm. Prints the best seconds to allocate and to free.
#include "core/clock.h"

#include <mimalloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  size_t count = strtoul(argv[1], NULL, 10) * strtoul(argv[2], NULL, 10);
  // Warm means that freed memory stays with the allocator, and on huge pages like sbl's heaps.
  mi_option_set(mi_option_decommit_delay, 1000000);
  mi_option_enable(mi_option_large_os_pages);
  uint64_t **objects = mi_calloc(count, sizeof *objects);
  double best[2] = {1e9, 1e9};
  size_t spoilt = 0;
  for (int round = 0; objects && round < 4; round++) {
    double start = sbl_now();
#pragma omp parallel for schedule(static)
    for (size_t i = 0; i < count; i++)
      *(objects[i] = mi_malloc_small(64)) = i;
    double middle = sbl_now();
#pragma omp parallel for schedule(static) reduction(+ : spoilt)
    for (size_t i = 0; i < count; i++) {
      if (i + 64 < count) __builtin_prefetch(objects[i + 64]); // as the workload does
      spoilt += *objects[i] != i;
      mi_free(objects[i]);
    }
    double end = sbl_now();
    if (end - start >= best[0] + best[1]) continue;
    best[0] = middle - start;
    best[1] = end - middle;
  }
  printf("%.6f %.6f %d\n", best[0], best[1], mi_version());
  return !objects || spoilt;
}
