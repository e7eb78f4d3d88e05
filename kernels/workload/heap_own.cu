// The passes, on sbl's own allocators.
#include "workload/passes.cuh"
