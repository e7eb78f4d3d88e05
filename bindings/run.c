#include "bindings/run.h"

#include "core/memory.h"
#include "cuda/driver.h"

#include <stdlib.h>
#include <string.h>

sbl_run_settings sbl_run = {.device = {.is_auto = true, .ordinal = SBL_ANY_GPU},
                            .seed = 1,
                            .memory_limit = SBL_DEFAULT_LIMIT};

bool sbl_parse_device(const char *text, sbl_device_request *request) {
  *request = (sbl_device_request){strcmp(text, "auto") == 0, SBL_CPU, SBL_ANY_GPU};
  if (request->is_auto || strcmp(text, "cpu") == 0) return true;
  request->device = SBL_CUDA;
  if (strcmp(text, "emulator") == 0) request->ordinal = SBL_EMULATOR;
  if (strncmp(text, "cuda:", 5) != 0)
    return strcmp(text, "cuda") == 0 || request->ordinal == SBL_EMULATOR;
  size_t digits = strspn(text + 5, "0123456789");
  request->ordinal = (int)strtol(text + 5, NULL, 10);
  return digits > 0 && digits < 5 && !text[5 + digits];
}

static bool is_settled;

sbl_status sbl_request_device(const char *text) {
  sbl_device_request wanted;
  if (!sbl_parse_device(text, &wanted))
    return sbl_fail(SBL_ARGUMENT, "the device is auto, cpu, cuda, cuda:N or emulator, not '%s'",
                    text);
  if (!is_settled) sbl_run.device = wanted;
  if (!is_settled || wanted.is_auto) return SBL_OK;
  if (wanted.device == sbl_run.device.device)
    return wanted.device == SBL_CUDA ? sbl_cuda_open(wanted.ordinal) : SBL_OK;
  return sbl_fail(SBL_ARGUMENT,
                  "the run's device is already %s; choose it before the script's name",
                  sbl_device_names[sbl_run.device.device]);
}

sbl_status sbl_settle_device(sbl_device *device) {
  sbl_device_request *request = &sbl_run.device;
  if (!is_settled && (request->is_auto || request->device == SBL_CUDA)) {
    sbl_status status = sbl_cuda_open(request->ordinal);
    if (status == SBL_OK)
      request->device = SBL_CUDA;
    else if (status != SBL_UNSUPPORTED || !request->is_auto)
      return sbl_fail(status, "cannot use the GPU: %s; --device cpu runs without it",
                      sbl_message());
  }
  if (!is_settled) sbl_memory_set_limit(request->device, sbl_run.memory_limit);
  is_settled = true;
  *device = request->device;
  return SBL_OK;
}

sbl_device sbl_run_device(lua_State *L) {
  sbl_device device = SBL_CPU;
  sbl_check(L, sbl_settle_device(&device));
  return device;
}

sbl_device sbl_check_device(lua_State *L, int index) {
  sbl_device_request request;
  if (lua_type(L, index) != LUA_TSTRING || !sbl_parse_device(lua_tostring(L, index), &request))
    return sbl_check_choice(L, index, "device", sbl_device_names);
  if (request.is_auto) return sbl_run_device(L);
  if (request.ordinal == SBL_ANY_GPU) request.ordinal = sbl_run.device.ordinal;
  if (request.device == SBL_CUDA) sbl_check(L, sbl_cuda_open(request.ordinal));
  return request.device;
}

sbl_device sbl_device_option(sbl_options options) {
  if (!sbl_push_option(options, "device")) return sbl_run_device(options.L);
  sbl_device device = sbl_check_device(options.L, -1);
  lua_pop(options.L, 1);
  return device;
}

uint64_t sbl_seed_option(sbl_options options) {
  return (uint64_t)sbl_integer_option(options, "seed", sbl_run.seed, 0, INT64_MAX);
}
