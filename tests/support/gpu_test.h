// What the C tests of GPU code share. Each has its kernels in a .cu file of the same name.
#pragma once

#include "core/memory.h"
#include "cuda/launch.h"
#include "tests/support/unit_test.h"

extern const sbl_embedded test_images[];

static inline sbl_status find_test_kernel(const char *name, CUfunction *kernel) {
  static CUmodule module;
  SBL_TRY(sbl_cuda_open(-1));
  if (!module) SBL_TRY(SBL_DRIVER(cuModuleLoadData, &module, test_images[0].begin));
  return SBL_DRIVER(cuModuleGetFunction, kernel, module, name);
}

static inline sbl_status launch_test_kernel(const char *name, unsigned grid, unsigned block,
                                            unsigned shared_bytes, CUstream stream,
                                            void *arguments) {
  CUfunction kernel = NULL;
  SBL_TRY(find_test_kernel(name, &kernel));
  return SBL_DRIVER(cuLaunchKernel, kernel, grid, 1, 1, block, 1, 1, shared_bytes, stream,
                    &arguments, NULL);
}
