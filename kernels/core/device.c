#include "core/device.h"

#include "core/host_memory.h"

const char *const sbl_device_names[] = {"cpu", "cuda", NULL};

static const sbl_backend *installed[SBL_DEVICE_COUNT];

const sbl_backend *sbl_device_backend(sbl_device device) {
  return device == SBL_CPU ? sbl_host_backend() : installed[device];
}

void sbl_device_install(sbl_device device, const sbl_backend *backend) {
  installed[device] = backend;
}

sbl_status sbl_copy(void *to, sbl_device to_device, const void *from, sbl_device from_device,
                    size_t bytes) {
  if (bytes == 0) return SBL_OK;
  sbl_device mover = to_device == SBL_CPU ? from_device : to_device;
  return sbl_device_backend(mover)->copy(to, to_device, from, from_device, bytes);
}

sbl_status sbl_synchronize(void) {
  for (int device = 0; device < SBL_DEVICE_COUNT; device++)
    if (installed[device]) SBL_TRY(installed[device]->synchronize());
  return SBL_OK;
}
