// The kernels that come before a timing.
#include "cuda/kernel.cuh"
#include "measure/harness_args.h"

// It gives up after a few milliseconds, in case the host is waiting for the GPU in a library's
// call.
SBL_KERNEL(wait_at_gate, sbl_gate_args) {
  constexpr int MOST_LOOKS = 2000;
  for (int look = 0; look < MOST_LOOKS && sbl_device_load(args.opened) < args.number; look++)
    __nanosleep(1000);
}

SBL_KERNEL(warm_clocks, sbl_warming_args) {
  auto x = static_cast<float>(threadIdx.x);
  for (unsigned step = 0; step < args.steps; step++)
    x = x * 0.999F + 1;
  if (x < 0) __trap(); // which keeps the loop
}
