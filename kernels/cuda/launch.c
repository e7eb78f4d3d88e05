#include "cuda/launch.h"

#include <stdio.h>

enum { MAX_IMAGES = 32 };

static CUmodule modules[MAX_IMAGES];

static sbl_status load_module(const char *name, CUmodule *module) {
  static const uint32_t fatbin_mark = 0xba55ed50; // the emulator has its own code for every image
  if (!sbl_cuda_images[0].name) return SBL_DRIVER(cuModuleLoadData, module, &fatbin_mark);
  const sbl_embedded *image = sbl_embedded_find(sbl_cuda_images, name);
  if (!image || image - sbl_cuda_images >= MAX_IMAGES)
    return sbl_fail(SBL_UNSUPPORTED, "this sbl has no GPU code for %s", name);
  CUmodule *slot = &modules[image - sbl_cuda_images];
  if (!*slot) {
    CUresult result = sbl_driver.cuModuleLoadData(slot, image->begin);
    if (result == CUDA_ERROR_NO_BINARY_FOR_GPU)
      return sbl_fail(SBL_DEVICE,
                      "this sbl has no code for the %s: build it with that card's CUDA_ARCH, and a "
                      "toolkit no newer than the driver",
                      sbl_cuda_gpu()->name);
    SBL_TRY(sbl_cuda_check(result, "cuModuleLoadData"));
  }
  *module = *slot;
  return SBL_OK;
}

sbl_status sbl_cuda_find(const char *image, const char *name, const char *variant,
                         CUfunction *kernel) {
  char symbol[128];
  snprintf(symbol, sizeof symbol, "%s%s%s", name, variant ? "_" : "", variant ? variant : "");
  CUmodule module = NULL;
  SBL_TRY(load_module(image, &module));
  return SBL_DRIVER(cuModuleGetFunction, kernel, module, symbol);
}

sbl_status sbl_cuda_launch(CUfunction kernel, uint32_t grid, uint32_t block,
                           const void *arguments) {
  return sbl_cuda_launch_on(NULL, kernel, grid, block, 0, arguments);
}

sbl_status sbl_cuda_launch_on(CUstream stream, CUfunction kernel, uint32_t grid, uint32_t block,
                              uint32_t shared_bytes, const void *arguments) {
  if (grid == 0) return SBL_OK;
  void *parameters[] = {(void *)arguments};
  return SBL_DRIVER(cuLaunchKernel, kernel, grid, 1, 1, block, 1, 1, shared_bytes, stream,
                    parameters, NULL);
}

sbl_status sbl_cuda_run(const char *image, const char *name, uint32_t grid, uint32_t block,
                        const void *arguments) {
  CUfunction kernel = NULL;
  SBL_TRY(sbl_cuda_find(image, name, NULL, &kernel));
  return sbl_cuda_launch(kernel, grid, block, arguments);
}

sbl_status sbl_cuda_resident_blocks(CUfunction kernel, uint32_t block, uint32_t *blocks) {
  int on_each = 0;
  SBL_TRY(SBL_DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor, &on_each, kernel, (int)block, 0));
  *blocks = (uint32_t)((on_each > 0 ? on_each : 1) * sbl_cuda_gpu()->multiprocessors);
  return SBL_OK;
}
