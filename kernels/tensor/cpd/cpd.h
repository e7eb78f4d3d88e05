// The CP decomposition, by alternating least squares (Kolda and Bader, 2009). docs/tensors.md has
// the method.
#pragma once

#include "tensor/mttkrp/mttkrp.h"

enum { SBL_MAX_RANK = 1 << 24 };

// Its kernels are MTTKRP's, and `verify` checks the first iteration's products.
typedef struct {
  sbl_job base;
  sbl_tensor *tensor;
  sbl_mttkrp_options mttkrp;
  uint64_t rank, max_iterations, seed;
  double tolerance;
  bool progress;
  const sbl_storage *init; // NULL, or a checked factor for each mode
  // Called after each iteration, outside the timing.
  sbl_status (*observe)(void *context, uint64_t iteration, double fit, double seconds);
  void *context;

  sbl_storage factors[SBL_MAX_ORDER], weights; // on the tensor's device
  double fit, mttkrp_seconds;
  uint64_t iterations, bytes_streamed;
  bool converged;
  char kernels_used[SBL_MAX_ORDER * 16];
} sbl_cpd_job;

extern const sbl_operation sbl_cpd;
