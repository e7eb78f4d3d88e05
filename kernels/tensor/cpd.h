// The CP decomposition, by alternating least squares. docs/tensors.md has the method.
#pragma once

#include "tensor/mttkrp.h"

typedef struct {
  sbl_mttkrp_options mttkrp;
  uint64_t rank, max_iterations, seed;
  double tolerance;
  bool verify;             // the first iteration's products
  const sbl_storage *init; // NULL, or a checked factor for each mode
  // Called after each iteration, outside the timing.
  sbl_status (*observe)(void *context, uint64_t iteration, double fit, double seconds);
  void *context;
} sbl_cpd_options;

typedef struct {
  sbl_storage factors[SBL_MAX_ORDER], weights; // in the pool, on the tensor's device
  double fit, seconds, mttkrp_seconds, setup_seconds, error;
  uint64_t iterations, bytes_streamed;
  bool converged;
  const char *kernels_used[SBL_MAX_ORDER];
} sbl_cpd_result;

sbl_status sbl_cpd(sbl_pool *pool, sbl_tensor *tensor, const sbl_cpd_options *options,
                   sbl_cpd_result *result);
