// Facts about the host.
#pragma once

#include <stddef.h>

// Physical memory, or the tightest limit of this process's control groups if that is less.
size_t sbl_machine_memory(void);

// The processors that this process may keep busy, by its affinity and its CPU quota.
int sbl_machine_processors(void);

// The size of one core's level 2 cache, and of the last level.
size_t sbl_machine_core_cache(void);
size_t sbl_machine_last_cache(void);

void sbl_machine_processor(char *name, size_t capacity);
