// A card that draws 100 W. MOCK_NVML is its clock in MHz, and then its reasons to throttle.
#include "core/clock.h"
#include "cuda/nvml_api.h"

#include <stdlib.h>

#define DECLARE_CALL(name, parameters) nvmlReturn_t name parameters;
SBL_NVML_CALLS(DECLARE_CALL)

static unsigned long setting(int position) {
  char *text = getenv("MOCK_NVML");
  unsigned long value = 0;
  for (int i = 0; text && i <= position; i++)
    value = strtoul(text, &text, 0);
  return value;
}

nvmlReturn_t nvmlInit_v2(void) {
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char *id, nvmlDevice_t *device) {
  *device = (nvmlDevice_t)id;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type,
                                    unsigned *megahertz) {
  *megahertz = type == NVML_CLOCK_SM ? setting(0) : 2600;
  return !device;
}

nvmlReturn_t nvmlDeviceGetMaxClockInfo(nvmlDevice_t device, nvmlClockType_t type,
                                       unsigned *megahertz) {
  *megahertz = type == NVML_CLOCK_SM ? 2000 : 2600;
  return !device;
}

nvmlReturn_t nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t device,
                                                       unsigned long long *reasons) {
  *reasons = setting(1);
  return !device;
}

nvmlReturn_t nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_t device,
                                                 unsigned long long *millijoules) {
  *millijoules = (unsigned long long)(sbl_now() * 1e5);
  return !device;
}
