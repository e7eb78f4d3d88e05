#include "core/control_group.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The file's first or second number. It is infinite for "max", -1 or no file.
static double read_number(const char *folder, const char *name, bool is_second) {
  char path[2 * PATH_MAX + 64];
  char text[64] = "";
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE *file = fopen(path, "re");
  if (!file) return INFINITY;
  const char *start = fgets(text, sizeof text, file);
  fclose(file);
  if (start && is_second) start = strchr(start, ' ');
  double number = start ? strtod(start, NULL) : 0;
  return number > 0 ? number : INFINITY;
}

// It tries the files of versions 2 and 1 alike. fmin passes over the NaN of two absent ones.
static void tighten(sbl_group_limits *limits, const char *folder) {
  double memory = fmin(
      fmin(read_number(folder, "memory.max", false), read_number(folder, "memory.high", false)),
      read_number(folder, "memory.limit_in_bytes", false));
  if (memory < (double)limits->memory) limits->memory = (size_t)memory;
  limits->cpus = fmin(limits->cpus,
                      read_number(folder, "cpu.max", false) / read_number(folder, "cpu.max", true));
  limits->cpus = fmin(limits->cpus, read_number(folder, "cpu.cfs_quota_us", false) /
                                        read_number(folder, "cpu.cfs_period_us", false));
}

// A scheduler sets its limit on an ancestor of the job's own group, so every level counts.
static void tighten_upwards(sbl_group_limits *limits, const char *root, const char *controllers,
                            char *group) {
  for (char *slash = group + strlen(group); slash; slash = strrchr(group, '/')) {
    char folder[2 * PATH_MAX];
    *slash = '\0';
    snprintf(folder, sizeof folder, "%s/%s%s", root, controllers, group);
    tighten(limits, folder);
  }
}

sbl_group_limits sbl_read_group_limits(const char *membership, const char *root) {
  sbl_group_limits limits = {SIZE_MAX, INFINITY};
  FILE *groups = fopen(membership, "re");
  if (!groups) return limits;
  char line[PATH_MAX];
  while (fgets(line, sizeof line, groups)) { // NUMBER:CONTROLLERS:GROUP
    line[strcspn(line, "\n")] = '\0';
    char *controllers = strchr(line, ':');
    char *group = controllers ? strchr(++controllers, ':') : NULL;
    if (!group) continue;
    *group++ = '\0';
    if (!*controllers || strstr(controllers, "memory") || strstr(controllers, "cpu"))
      tighten_upwards(&limits, root, controllers, group);
  }
  fclose(groups);
  return limits;
}
