#include "core/machine.h"

#include "core/control_group.h"
#include "core/integers.h"

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

static sbl_group_limits group_limits(void) {
  static sbl_group_limits limits;
  if (!limits.memory) limits = sbl_read_group_limits("/proc/self/cgroup", "/sys/fs/cgroup");
  return limits;
}

size_t sbl_machine_memory(void) {
  return sbl_min((size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE),
                 group_limits().memory);
}

// The quota is rounded down, since a team that outruns it is stopped in the middle of a timing.
int sbl_machine_processors(void) {
  static int count;
  if (!count) count = (int)fmax(1, fmin(omp_get_num_procs(), floor(group_limits().cpus)));
  return count;
}

// The C library reports no cache sizes on Arm.
static size_t cache_size(int name, size_t typical) {
  long bytes = sysconf(name);
  return bytes > 0 ? (size_t)bytes : typical;
}

size_t sbl_machine_core_cache(void) {
  return cache_size(_SC_LEVEL2_CACHE_SIZE, 1 << 20);
}

size_t sbl_machine_last_cache(void) {
  return cache_size(_SC_LEVEL3_CACHE_SIZE, 64 << 20);
}

void sbl_machine_processor(char *name, size_t capacity) {
  struct utsname system;
  snprintf(name, capacity, "%s", uname(&system) == 0 ? system.machine : "unknown");
  FILE *file = fopen("/proc/cpuinfo", "re");
  if (!file) return;
  char line[256];
  char model[128];
  while (fgets(line, sizeof line, file))
    if (sscanf(line, "model name : %127[^\n]", model) == 1) {
      snprintf(name, capacity, "%s", model);
      break;
    }
  fclose(file);
}
