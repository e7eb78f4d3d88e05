// The passes, on device malloc. They are a module of their own because the driver fixes that heap's
// size once code that calls malloc is loaded.
#define SBL_SYSTEM_MODULE
#include "workload/passes.cuh"
