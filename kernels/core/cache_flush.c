#include "core/cache_flush.h"

#include "core/machine.h"
#include "core/threads.h"

#include <stdbool.h>

enum { CACHE_LINE = 64 };

typedef struct {
  void *address;
  size_t bytes;
} buffer;

static buffer buffers[SBL_DEVICE_COUNT];

static sbl_status grow(sbl_device device, size_t bytes) {
  const sbl_backend *backend = sbl_device_backend(device);
  buffer *held = &buffers[device];
  if (held->bytes) backend->release(held->address, held->bytes);
  held->bytes = 0;
  if (backend->allocate(bytes, false, &held->address) != SBL_OK)
    return sbl_fail(SBL_OOM, "out of memory on %s for the buffer that flushes the caches",
                    sbl_device_names[device]);
  held->bytes = bytes;
  return SBL_OK;
}

// A new buffer is written, or its pages could all be the one page of zeros. After that it is only
// read, so that the sample which follows has no dirty lines to write back.
sbl_status sbl_flush_host_caches(void) {
  size_t bytes = 2 * sbl_machine_last_cache() + 4 * sbl_machine_core_cache() * sbl_threads();
  bool is_new = buffers[SBL_CPU].bytes < bytes;
  if (is_new) SBL_TRY(grow(SBL_CPU, bytes));
  volatile char *lines = buffers[SBL_CPU].address;
  if (is_new) {
#pragma omp parallel for schedule(static)
    for (size_t i = 0; i < bytes; i += CACHE_LINE)
      lines[i] = 1;
  }
#pragma omp parallel for schedule(static)
  for (size_t i = 0; i < bytes; i += CACHE_LINE)
    (void)lines[i];
  return SBL_OK;
}

sbl_status sbl_flush_device_cache(sbl_device device, size_t cache_bytes) {
  size_t bytes = 2 * cache_bytes;
  if (buffers[device].bytes < bytes) SBL_TRY(grow(device, bytes));
  return sbl_device_backend(device)->zero(buffers[device].address, bytes);
}
