// The GPU's clocks and energy, from NVML. It is opened on first use.
#pragma once

#include <stdbool.h>

typedef struct {
  unsigned sm_megahertz, memory_megahertz;
  bool is_throttled; // heat or power holds its clock more than a tenth below the highest
  double joules;     // since the driver was loaded; negative if the card does not tell
} sbl_gpu_state;

// False if no GPU is open, or NVML does not know it.
bool sbl_read_gpu_state(sbl_gpu_state *state);
