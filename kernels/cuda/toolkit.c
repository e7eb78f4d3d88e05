#include "cuda/toolkit.h"

#include "core/device.h"

#include <stdio.h>

sbl_status sbl_toolkit_open(const char *const *files, const sbl_symbol *symbols, size_t count) {
  sbl_status status = sbl_library_open_any(files, symbols, count);
  for (const char *const *file = files; *file && status == SBL_UNSUPPORTED; file++) {
    char path[128]; // NVIDIA's installer does not always tell the loader
    snprintf(path, sizeof path, "/usr/local/cuda/lib64/%s", *file);
    status = sbl_library_open(path, symbols, count);
  }
  if (status != SBL_UNSUPPORTED) return status;
  return sbl_fail(status, "%s cannot be loaded; add its folder to LD_LIBRARY_PATH", files[0]);
}

sbl_status sbl_toolkit_check(int result, int out_of_memory, const char *call) {
  if (result == 0) return SBL_OK;
  SBL_TRY(sbl_synchronize()); // an earlier kernel's fault may be the real cause
  if (result == out_of_memory) return sbl_fail(SBL_OOM, "out of memory on cuda, in %s", call);
  return sbl_fail(SBL_DEVICE, "%s failed with status %d", call, result);
}
