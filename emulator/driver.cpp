// The driver API: the device, its context, and failures that a test has planned.
#include "emulator/entry.h"
#include "emulator/launch.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>

struct CUctx_st {};

namespace {

bool is_initialized, is_chosen_by_name;
CUctx_st primary_context;
thread_local CUcontext current_context;

uint64_t failing_call, calls_until_failure;

// SBL_EMULATOR_FAIL=cuMemAlloc_v2=2 makes that call return that error.
CUresult planned_failure(const char *call) {
  bool only_releases =
      strstr(call, "Free") || strstr(call, "Destroy") || strstr(call, "Unregister");
  if (!only_releases && calls_until_failure && --calls_until_failure == 0)
    return CUDA_ERROR_INVALID_VALUE;
  const char *plan = getenv("SBL_EMULATOR_FAIL");
  size_t length = strlen(call);
  if (!plan || strncmp(plan, call, length) != 0 || plan[length] != '=') return CUDA_SUCCESS;
  return static_cast<CUresult>(strtol(plan + length + 1, nullptr, 10));
}

} // namespace

CUresult check_entry(const char *call, Need need) {
  if (CUresult planned = planned_failure(call)) return planned;
  if (need >= INITIALIZED && !is_initialized) return CUDA_ERROR_NOT_INITIALIZED;
  if (need == CONTEXT && !current_context) return CUDA_ERROR_INVALID_CONTEXT;
  return need == CONTEXT ? streams::sticky_error : CUDA_SUCCESS;
}

CUresult refuse(const char *call, const char *reason, CUresult error) {
  fprintf(stderr, "emulator: %s: %s\n", call, reason);
  return error;
}

// These two are for package.loadlib. The first makes the nth call from now fail, where n is one
// more each time. The second ends that, and gives back its argument if the call was reached; if it
// was not, n starts again.
EMULATOR_EXPORT int emulator_fail_next_call(void * /*lua*/) {
  calls_until_failure = ++failing_call;
  return 0;
}

EMULATOR_EXPORT int emulator_has_failed(void * /*lua*/) {
  if (calls_until_failure) failing_call = 0;
  calls_until_failure = 0;
  return failing_call != 0;
}

// With --device emulator, a setting that is meant for real cards does not hide this one.
EMULATOR_EXPORT void emulator_choose() {
  is_chosen_by_name = true;
}

CUresult cuInit(unsigned flags) {
  ENTER(NOTHING);
  REQUIRE(flags == 0, "the flags must be 0");
  const char *visible = is_chosen_by_name ? nullptr : getenv("CUDA_VISIBLE_DEVICES");
  if (visible && visible[0] != '0') return CUDA_ERROR_NO_DEVICE;
  is_initialized = is_initialized || device_memory::reserve();
  return is_initialized ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuDriverGetVersion(int *version) {
  *version = 13000;
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **text) {
#define ERROR_NAME(name, value) {value, #name},
  static const std::pair<int, const char *> names[] = {SBL_DRIVER_CONSTANTS(ERROR_NAME)};
  *text = nullptr;
  for (auto [value, name] : names)
    if (value == error && strncmp(name, "CUDA_", 5) == 0) *text = name;
  return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetCount(int *count) {
  ENTER(INITIALIZED);
  *count = 1;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  ENTER(INITIALIZED);
  *device = 0;
  return ordinal == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int capacity, CUdevice /*device*/) {
  ENTER(INITIALIZED);
  snprintf(name, capacity, "emulated GPU");
  return CUDA_SUCCESS;
}

// No real card answers to it.
CUresult cuDeviceGetPCIBusId(char *id, int capacity, CUdevice /*device*/) {
  ENTER(INITIALIZED);
  snprintf(id, capacity, "emulated");
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice /*device*/) {
  ENTER(INITIALIZED);
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = MULTIPROCESSORS; return CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: *value = 1 << 12; return CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED: *value = 1; return CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = 9; return CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
      *value = MAX_DYNAMIC_SHARED;
      return CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
    case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE:
    case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH: *value = 0; return CUDA_SUCCESS;
    default: return refuse(__func__, "this attribute is not emulated");
  }
}

CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice /*device*/) {
  ENTER(INITIALIZED);
  *bytes = device_memory::CAPACITY;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice /*device*/) {
  ENTER(INITIALIZED);
  *context = &primary_context;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  ENTER(INITIALIZED);
  current_context = context;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  ENTER(CONTEXT);
  REQUIRE(limit == CU_LIMIT_MALLOC_HEAP_SIZE, "this limit is not emulated");
  if (value > device_memory::CAPACITY) return CUDA_ERROR_OUT_OF_MEMORY;
  REQUIRE(set_malloc_heap_size(value), "a kernel has already called malloc");
  return CUDA_SUCCESS;
}

CUresult cuCtxGetLimit(size_t *value, CUlimit limit) {
  ENTER(CONTEXT);
  REQUIRE(limit == CU_LIMIT_MALLOC_HEAP_SIZE, "this limit is not emulated");
  *value = malloc_heap_size();
  return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize() {
  ENTER(CONTEXT);
  return streams::finish_all();
}

bool emulator_has_context() {
  return current_context;
}
