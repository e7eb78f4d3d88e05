// The kernels that g++ built: every library in the folder `kernels` beside the emulator.
#pragma once

#include "tests/emulator/launch.h"

// Null when none has it.
const Function *find_function(const char *name);
