// NVIDIA's run-time compiler, opened on first use. It needs no GPU.
#pragma once

#include "core/memory.h"

// As 1000 * major + 10 * minor. SBL_COMPILE if there is no NVRTC.
sbl_status sbl_nvrtc_version(int *version);

typedef struct {
  char *image; // NULL if the source does not compile
  size_t bytes;
  char *log;
} sbl_compiled;

sbl_status sbl_nvrtc_compile(sbl_pool *pool, const char *source, const char *const *options,
                             int option_count, sbl_compiled *result);
