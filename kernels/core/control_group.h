// The limits that a container or a batch scheduler sets on this process.
#pragma once

#include <stddef.h>

typedef struct {
  size_t memory; // SIZE_MAX for no limit
  double cpus;   // the CPU quota, in processors; infinite for none
} sbl_group_limits;

// `membership` is a file like /proc/self/cgroup, and `root` a folder like /sys/fs/cgroup.
sbl_group_limits sbl_read_group_limits(const char *membership, const char *root);
