#include "cuda/driver.h"

#include "core/device.h"
#include "core/integers.h"
#include "core/library.h"
#include "cuda/launch.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { POOLED_SHARE = 8 }; // of the card's memory, that freed buffers may keep from other programs

sbl_driver_calls sbl_driver;

static sbl_gpu gpu;
static bool has_context, has_pool;
static volatile uint64_t *gates_opened; // in host memory that the GPU can read
static uint64_t gates_closed;
static char poison[256]; // the fault that ended GPU work, or empty

const sbl_gpu *sbl_cuda_gpu(void) {
  return sbl_device_backend(SBL_CUDA) ? &gpu : NULL;
}

sbl_status sbl_cuda_usable(void) {
  if (!poison[0]) return SBL_OK;
  return sbl_fail(SBL_DEVICE,
                  "%s; the fault has poisoned the GPU's context, so this process can do no more "
                  "GPU work",
                  poison);
}

sbl_status sbl_cuda_check(CUresult result, const char *call) {
  if (result == CUDA_SUCCESS) return SBL_OK;
  if (result == CUDA_ERROR_OUT_OF_MEMORY)
    return sbl_fail(SBL_OOM, "out of memory on cuda, in %s", call);
  const char *text = NULL; // the toolkit's stub library leaves it unset
  sbl_driver.cuGetErrorString(result, &text);
  sbl_set_message("%s failed: %s (CUDA error %d)", call, text ? text : "unknown error", result);

  // A poisoned context repeats its fault on every call, which tells it from a single failure.
  if (!has_context || sbl_driver.cuCtxSynchronize() == CUDA_SUCCESS) return SBL_DEVICE;
  snprintf(poison, sizeof poison, "%s", sbl_message());
  return sbl_cuda_usable();
}

sbl_status sbl_cuda_next_gate(const volatile uint64_t **opened, uint64_t *number) {
  if (!gates_opened) {
    SBL_TRY(SBL_DRIVER(cuMemAllocHost, (void **)&gates_opened, sizeof *gates_opened));
    *gates_opened = 0;
  }
  *opened = gates_opened;
  *number = ++gates_closed;
  return SBL_OK;
}

void sbl_cuda_open_gates(void) {
  if (gates_opened) *gates_opened = gates_closed;
}

// A fault stays, and the next call reports it.
static void release(void *address, size_t bytes) {
  (void)bytes;
  if (has_pool)
    sbl_driver.cuMemFreeAsync((uintptr_t)address, NULL);
  else
    sbl_driver.cuMemFree((uintptr_t)address);
}

static sbl_status set_up_pool(CUdevice device, size_t capacity) {
  int is_supported = 0;
  CUmemoryPool pool = NULL;
  uint64_t kept_bytes = capacity / POOLED_SHARE;
  SBL_TRY(SBL_DRIVER(cuDeviceGetAttribute, &is_supported,
                     CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, device));
  if (!is_supported) return SBL_OK;
  SBL_TRY(SBL_DRIVER(cuDeviceGetDefaultMemPool, &pool, device));
  SBL_TRY(SBL_DRIVER(cuMemPoolSetAttribute, pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept_bytes));
  has_pool = true;
  return SBL_OK;
}

static sbl_status copy(void *to, sbl_device to_device, const void *from, sbl_device from_device,
                       size_t bytes) {
  if (from_device != to_device) sbl_cuda_open_gates();
  if (from_device == SBL_CPU) return SBL_DRIVER(cuMemcpyHtoD, (uintptr_t)to, from, bytes);
  if (to_device == SBL_CPU) return SBL_DRIVER(cuMemcpyDtoH, to, (uintptr_t)from, bytes);
  return SBL_DRIVER(cuMemcpyDtoD, (uintptr_t)to, (uintptr_t)from, bytes);
}

static sbl_status zero(void *address, size_t bytes) {
  return SBL_DRIVER(cuMemsetD8, (uintptr_t)address, 0, bytes);
}

// The driver's stream-ordered pool hands a freed buffer to later work without waiting for the GPU.
// Every other stream of sbl's waits for the default one.
static sbl_status allocate(size_t bytes, bool is_zeroed, void **address) {
  CUdeviceptr allocated = 0;
  SBL_TRY(has_pool ? SBL_DRIVER(cuMemAllocAsync, &allocated, bytes, NULL)
                   : SBL_DRIVER(cuMemAlloc, &allocated, bytes));
  *address = (void *)(uintptr_t)allocated;
  sbl_status status = is_zeroed ? zero(*address, bytes) : SBL_OK;
  if (status != SBL_OK) release(*address, bytes);
  return status;
}

static sbl_status synchronize(void) {
  sbl_cuda_open_gates();
  SBL_TRY(sbl_cuda_usable());
  return sbl_cuda_check(sbl_driver.cuCtxSynchronize(), "cuCtxSynchronize");
}

static sbl_backend backend = {.label = gpu.label,
                              .allocate = allocate,
                              .release = release,
                              .copy = copy,
                              .zero = zero,
                              .synchronize = synchronize};

#define DRIVER_SYMBOL(name, symbol, parameters) {#symbol, &sbl_driver.name, false},
static const sbl_symbol symbols[] = {
    SBL_DRIVER_CALLS(DRIVER_SYMBOL){"emulator_choose", &sbl_driver.emulator_choose, true},
    {"emulator_add_counts", &sbl_driver.emulator_add_counts, true}};

// It is beside sbl in a build, and under lib/ once installed.
static sbl_status open_emulator(void) {
  char program[PATH_MAX] = "";
  char path[PATH_MAX + 64];
  if (readlink("/proc/self/exe", program, sizeof program - 1) > 0) *strrchr(program, '/') = '\0';
  snprintf(path, sizeof path, "%s/emulator/libcuda.so.1", program);
  if (access(path, F_OK) != 0)
    snprintf(path, sizeof path, "%s/../lib/sbl/emulator/libcuda.so.1", program);
  if (sbl_library_open(path, symbols, SBL_COUNT(symbols)) != SBL_OK)
    return sbl_fail(SBL_UNSUPPORTED, "the emulator is not installed with this sbl (%s)",
                    sbl_message());
  sbl_driver.emulator_choose();
  return SBL_OK;
}

static sbl_status open_driver(void) {
  if (!sbl_cuda_images[0].name)
    return sbl_fail(SBL_UNSUPPORTED, "this sbl was built without the CUDA toolkit");
  sbl_status status = sbl_library_open("libcuda.so.1", symbols, SBL_COUNT(symbols));
  if (status != SBL_UNSUPPORTED) return status;
  return sbl_fail(status, "there is no CUDA driver (%s)", sbl_message());
}

static sbl_status count_gpus(int *count) {
  CUresult result = sbl_driver.cuInit(0);
  if (result != CUDA_ERROR_NO_DEVICE && result != CUDA_ERROR_STUB_LIBRARY) {
    SBL_TRY(sbl_cuda_check(result, "cuInit"));
    SBL_TRY(SBL_DRIVER(cuDeviceGetCount, count));
  }
  return *count ? SBL_OK : sbl_fail(SBL_UNSUPPORTED, "the CUDA driver finds no GPU");
}

static sbl_status describe(CUdevice device) {
  int kilohertz = 0;
  int bus_bits = 0;
  int cache_bytes = 0;
  int major = 0;
  int minor = 0;
  SBL_TRY(SBL_DRIVER(cuDriverGetVersion, &gpu.driver_version));
  SBL_TRY(SBL_DRIVER(cuDeviceGetName, gpu.name, (int)sizeof gpu.name, device));
  SBL_TRY(SBL_DRIVER(cuDeviceGetPCIBusId, gpu.bus_id, (int)sizeof gpu.bus_id, device));
  SBL_TRY(SBL_DRIVER(cuDeviceTotalMem, &backend.capacity, device));
  const struct {
    int *value;
    CUdevice_attribute name;
  } wanted[] = {{&gpu.multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
                {&gpu.most_shared_bytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN},
                {&kilohertz, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE},
                {&bus_bits, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH},
                {&cache_bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE},
                {&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
                {&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR}};
  for (size_t i = 0; i < SBL_COUNT(wanted); i++)
    SBL_TRY(SBL_DRIVER(cuDeviceGetAttribute, wanted[i].value, wanted[i].name, device));
  gpu.is_emulated = sbl_driver.emulator_add_counts != NULL;
  gpu.generation = 10 * major + minor;
  gpu.cache_bytes = (size_t)cache_bytes;
  gpu.peak_bandwidth = 2 * (kilohertz * 1e3) * (bus_bits / 8.0); // two transfers a clock
  snprintf(gpu.label, sizeof gpu.label, "cuda:%d %s", gpu.ordinal, gpu.name);
  return SBL_OK;
}

sbl_status sbl_cuda_open(int ordinal) {
  if (sbl_cuda_gpu()) {
    if (ordinal == SBL_ANY_GPU || ordinal == gpu.ordinal) return SBL_OK;
    if (ordinal == SBL_EMULATOR && gpu.is_emulated) return SBL_OK;
    return sbl_fail(SBL_UNSUPPORTED, "a process uses one GPU, and this one has cuda:%d",
                    gpu.ordinal);
  }
  int count = 0;
  SBL_TRY(ordinal == SBL_EMULATOR ? open_emulator() : open_driver());
  SBL_TRY(count_gpus(&count));
  gpu.ordinal = ordinal < 0 ? 0 : ordinal;
  if (gpu.ordinal >= count)
    return sbl_fail(SBL_UNSUPPORTED, "there is no cuda:%d: the last GPU is cuda:%d", ordinal,
                    count - 1);

  CUdevice device = 0;
  CUcontext context = NULL;
  SBL_TRY(SBL_DRIVER(cuDeviceGet, &device, gpu.ordinal));
  SBL_TRY(describe(device));
  SBL_TRY(SBL_DRIVER(cuDevicePrimaryCtxRetain, &context, device)); // the one that cuSPARSE uses
  SBL_TRY(SBL_DRIVER(cuCtxSetCurrent, context));
  has_context = true;
  SBL_TRY(set_up_pool(device, backend.capacity));
  sbl_device_install(SBL_CUDA, &backend);
  return SBL_OK;
}
