// The kernels that g++ built: every library in the folder `kernels` beside the emulator.
#pragma once

#include "emulator/launch.h"

// Null when none has it.
const Function *find_function(const char *name);

// The one kernel in an image from the stand-in for NVRTC.
const Function *load_function(const EmulatedImage *image);
