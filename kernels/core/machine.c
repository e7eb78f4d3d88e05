#include "core/machine.h"

#include "core/integers.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static size_t read_limit(const char *root, const char *group, const char *name) {
  char path[2 * PATH_MAX];
  char text[32] = "";
  snprintf(path, sizeof path, "%s%s/%s", root, group, name);
  FILE *file = fopen(path, "re");
  if (!file) return SIZE_MAX;
  size_t limit = fgets(text, sizeof text, file) ? strtoull(text, NULL, 10) : 0;
  fclose(file);
  return limit ? limit : SIZE_MAX; // "max" reads as 0
}

// A scheduler sets its limit on an ancestor of the job's own group, so every level counts.
static size_t tightest_limit(const char *root, char *group, const char *name) {
  size_t limit = read_limit(root, group, name);
  for (char *slash = strrchr(group, '/'); slash; slash = strrchr(group, '/')) {
    *slash = '\0';
    limit = sbl_min(limit, read_limit(root, group, name));
  }
  return limit;
}

size_t sbl_machine_memory(void) {
  size_t limit = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
  FILE *groups = fopen("/proc/self/cgroup", "re");
  if (!groups) return limit;
  char line[PATH_MAX];
  while (fgets(line, sizeof line, groups)) {
    line[strcspn(line, "\n")] = '\0';
    char *group = strchr(line, '/');
    if (group && strncmp(line, "0::", 3) == 0)
      limit = sbl_min(limit, tightest_limit("/sys/fs/cgroup", group, "memory.max"));
    else if (group && strstr(line, ":memory:"))
      limit =
          sbl_min(limit, tightest_limit("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
  }
  fclose(groups);
  return limit;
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
