// Finding and launching kernels. GPU work goes to the default stream unless it says otherwise.
#pragma once

#include "core/embedded.h"
#include "cuda/driver.h"

#include <stdint.h>

enum { SBL_WARP = 32, SBL_MAX_BLOCK = 1024, SBL_MAX_GRID = INT32_MAX };

// One image for each .cu file, named after it. Empty in a build without the toolkit.
extern const sbl_embedded sbl_cuda_images[];

// Finds the kernel NAME, or NAME_VARIANT. This also loads its code, so do it before timing.
sbl_status sbl_cuda_find(const char *image, const char *name, const char *variant,
                         CUfunction *kernel);

// `arguments` is the kernel's one struct. An empty grid launches nothing.
sbl_status sbl_cuda_launch(CUfunction kernel, uint32_t grid, uint32_t block, const void *arguments);
sbl_status sbl_cuda_launch_on(CUstream stream, CUfunction kernel, uint32_t grid, uint32_t block,
                              uint32_t shared_bytes, const void *arguments);

// Finds and launches a kernel that is not timed.
sbl_status sbl_cuda_run(const char *image, const char *name, uint32_t grid, uint32_t block,
                        const void *arguments);

// The number of blocks that the GPU can run at once.
sbl_status sbl_cuda_resident_blocks(CUfunction kernel, uint32_t block, uint32_t *blocks);
