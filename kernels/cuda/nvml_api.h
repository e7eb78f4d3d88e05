// The part of NVML, the driver's management library, that sbl calls.
#pragma once

// X(name, value)
#define SBL_NVML_CONSTANTS(X)                        \
  X(NVML_SUCCESS, 0)                                 \
  X(NVML_CLOCK_SM, 1)                                \
  X(NVML_CLOCK_MEM, 2)                               \
  X(nvmlClocksThrottleReasonSwPowerCap, 0x4)         \
  X(nvmlClocksThrottleReasonHwSlowdown, 0x8)         \
  X(nvmlClocksThrottleReasonSwThermalSlowdown, 0x20) \
  X(nvmlClocksThrottleReasonHwThermalSlowdown, 0x40) \
  X(nvmlClocksThrottleReasonHwPowerBrakeSlowdown, 0x80)

// X(name, parameters). Drivers that are newer than a name still export it.
#define SBL_NVML_CALLS(X)                                                                          \
  X(nvmlInit_v2, (void))                                                                           \
  X(nvmlDeviceGetHandleByPciBusId_v2, (const char *id, nvmlDevice_t *device))                      \
  X(nvmlDeviceGetClockInfo, (nvmlDevice_t device, nvmlClockType_t type, unsigned *megahertz))      \
  X(nvmlDeviceGetMaxClockInfo, (nvmlDevice_t device, nvmlClockType_t type, unsigned *megahertz))   \
  X(nvmlDeviceGetCurrentClocksThrottleReasons, (nvmlDevice_t device, unsigned long long *reasons)) \
  X(nvmlDeviceGetTotalEnergyConsumption, (nvmlDevice_t device, unsigned long long *millijoules))

#ifndef NVML_API_VERSION // NVIDIA's header defines it, along with all of these

#define SBL_DECLARE_NVML_CONSTANT(name, value) name = (value),
enum { SBL_NVML_CONSTANTS(SBL_DECLARE_NVML_CONSTANT) };

typedef int nvmlReturn_t, nvmlClockType_t;
typedef struct nvmlDevice_st *nvmlDevice_t;

#endif
