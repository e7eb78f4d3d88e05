// The table of devices: where memory lives and how bytes get there.
// Host code holds device addresses as ordinary pointers, and never reads through them.
#pragma once

#include "core/status.h"

#include <stdbool.h>
#include <stddef.h>

typedef enum { SBL_CPU, SBL_CUDA, SBL_DEVICE_COUNT } sbl_device;

extern const char *const sbl_device_names[]; // "cpu", "cuda", NULL

typedef struct {
  const char *label; // names the hardware in results
  size_t capacity;   // the default memory limit
  sbl_status (*allocate)(size_t bytes, bool is_zeroed, void **address);
  void (*release)(void *address, size_t bytes);
  sbl_status (*copy)(void *to, sbl_device to_device, const void *from, sbl_device from_device,
                     size_t bytes);
  sbl_status (*zero)(void *address, size_t bytes);
  sbl_status (*synchronize)(void);
} sbl_backend;

// The CPU is always there. Another device's back end is NULL until it installs itself.
const sbl_backend *sbl_device_backend(sbl_device device);
void sbl_device_install(sbl_device device, const sbl_backend *backend);

sbl_status sbl_copy(void *to, sbl_device to_device, const void *from, sbl_device from_device,
                    size_t bytes);

static inline sbl_status sbl_zero(void *address, sbl_device device, size_t bytes) {
  return bytes ? sbl_device_backend(device)->zero(address, bytes) : SBL_OK;
}

// Waits for the work queued on every installed device.
sbl_status sbl_synchronize(void);
