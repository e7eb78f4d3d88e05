#include "cuda/nvml.h"

#include "core/integers.h"
#include "core/library.h"
#include "cuda/driver.h"
#include "cuda/nvml_api.h"

static struct {
#define NVML_FIELD(name, parameters) nvmlReturn_t(*name) parameters;
  SBL_NVML_CALLS(NVML_FIELD)
} library;

static nvmlDevice_t card;
static unsigned highest_megahertz;

static bool find_card(const sbl_gpu *gpu) {
#define NVML_SYMBOL(name, parameters) {#name, &library.name, false},
  static const sbl_symbol symbols[] = {SBL_NVML_CALLS(NVML_SYMBOL)};
  return sbl_library_open("libnvidia-ml.so.1", symbols, SBL_COUNT(symbols)) == SBL_OK &&
         library.nvmlInit_v2() == NVML_SUCCESS &&
         library.nvmlDeviceGetHandleByPciBusId_v2(gpu->bus_id, &card) == NVML_SUCCESS &&
         library.nvmlDeviceGetMaxClockInfo(card, NVML_CLOCK_SM, &highest_megahertz) == NVML_SUCCESS;
}

bool sbl_read_gpu_state(sbl_gpu_state *state) {
  enum {
    SLOWDOWNS = nvmlClocksThrottleReasonSwPowerCap | nvmlClocksThrottleReasonHwSlowdown |
                nvmlClocksThrottleReasonSwThermalSlowdown |
                nvmlClocksThrottleReasonHwThermalSlowdown |
                nvmlClocksThrottleReasonHwPowerBrakeSlowdown
  };
  static bool has_tried;
  static bool has_card;
  if (!sbl_cuda_gpu()) return false;
  if (!has_tried) has_card = find_card(sbl_cuda_gpu());
  has_tried = true;
  if (!has_card ||
      library.nvmlDeviceGetClockInfo(card, NVML_CLOCK_SM, &state->sm_megahertz) != NVML_SUCCESS ||
      library.nvmlDeviceGetClockInfo(card, NVML_CLOCK_MEM, &state->memory_megahertz) !=
          NVML_SUCCESS)
    return false;
  unsigned long long reasons = 0;
  unsigned long long millijoules = 0;
  library.nvmlDeviceGetCurrentClocksThrottleReasons(card, &reasons);
  state->is_throttled = (reasons & SLOWDOWNS) && state->sm_megahertz < 0.9 * highest_megahertz;
  bool has_energy = library.nvmlDeviceGetTotalEnergyConsumption(card, &millijoules) == NVML_SUCCESS;
  state->joules = has_energy ? (double)millijoules * 1e-3 : -1;
  return true;
}
