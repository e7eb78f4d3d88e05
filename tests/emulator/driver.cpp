// The driver API's entry points, with the preconditions that NVIDIA documents for them.
#include "core/clock.h"
#include "tests/emulator/device_memory.h"
#include "tests/emulator/kernel_library.h"
#include "tests/emulator/streams.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <list>
#include <map>

// Declaring them from the product's list makes a different signature here an error.
#define DECLARE_CALL(name, symbol, parameters) EMULATOR_EXPORT CUresult symbol parameters;
SBL_DRIVER_CALLS(DECLARE_CALL)

struct CUctx_st {};
struct CUmod_st {
  const Function *only; // in a script's module
};

namespace {

enum Need { NOTHING, INITIALIZED, CONTEXT };

bool is_initialized;
CUctx_st primary_context;
thread_local CUcontext current_context;

std::map<const char *, size_t> pinned;

// How many iterations a solver queues past convergence depends on the clock. So launches are
// counted afresh at each allocation, and a seed replays the same schedules whatever the timing.
uint64_t allocations, launches_since_allocation;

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

CUresult check_entry(const char *call, Need need) {
  if (CUresult planned = planned_failure(call)) return planned;
  if (need >= INITIALIZED && !is_initialized) return CUDA_ERROR_NOT_INITIALIZED;
  if (need == CONTEXT && !current_context) return CUDA_ERROR_INVALID_CONTEXT;
  return need == CONTEXT ? streams::sticky_error : CUDA_SUCCESS;
}

CUresult refuse(const char *call, const char *reason, CUresult error = CUDA_ERROR_INVALID_VALUE) {
  fprintf(stderr, "emulator: %s: %s\n", call, reason);
  return error;
}

#define ENTER(need) \
  if (CUresult error = check_entry(__func__, need)) return error
#define REQUIRE(condition, reason) \
  if (!(condition)) return refuse(__func__, reason)
#define REQUIRE_DEVICE(address, bytes)                               \
  REQUIRE(!device_memory::use(pointer(address), bytes, Use::Exists), \
          "not within one device allocation")
#define REQUIRE_HOST(address) \
  REQUIRE(!device_memory::contains(address), "a device pointer where a host pointer belongs")
#define REQUIRE_STREAM(stream) \
  if (!streams::exists(stream)) return refuse(__func__, "no such stream", CUDA_ERROR_INVALID_HANDLE)

void *pointer(CUdeviceptr address) {
  return reinterpret_cast<void *>(address);
}

template <typename Work> Mark queue_work(CUstream stream, Work work) {
  return streams::enqueue(stream, [work] {
    work();
    return CUDA_SUCCESS;
  });
}

} // namespace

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

CUresult cuInit(unsigned flags) {
  ENTER(NOTHING);
  REQUIRE(flags == 0, "the flags must be 0");
  const char *visible = getenv("CUDA_VISIBLE_DEVICES");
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

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice /*device*/) {
  ENTER(INITIALIZED);
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = MULTIPROCESSORS; return CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: *value = 1 << 12; return CUDA_SUCCESS;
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

CUresult cuCtxSynchronize() {
  ENTER(CONTEXT);
  return streams::finish_all();
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes) {
  ENTER(CONTEXT);
  REQUIRE(bytes > 0, "the size is 0");
  allocations++;
  launches_since_allocation = 0;
  *address = reinterpret_cast<CUdeviceptr>(device_memory::allocate(bytes));
  return *address ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemFree_v2(CUdeviceptr address) {
  ENTER(CONTEXT);
  if (CUresult error = streams::finish_all()) return error;
  REQUIRE(device_memory::release(pointer(address)), "not the start of a device allocation");
  return CUDA_SUCCESS;
}

CUresult cuMemsetD8_v2(CUdeviceptr to, unsigned char value, size_t bytes) {
  ENTER(CONTEXT);
  REQUIRE_DEVICE(to, bytes);
  queue_work(nullptr, [=] {
    device_memory::use(pointer(to), bytes, Use::Write);
    memset(pointer(to), value, bytes);
  });
  return CUDA_SUCCESS;
}

static Mark queue_upload(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
  return queue_work(stream, [=] {
    device_memory::use(pointer(to), bytes, Use::Write);
    memcpy(pointer(to), from, bytes);
  });
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t bytes) {
  ENTER(CONTEXT);
  REQUIRE_DEVICE(to, bytes);
  REQUIRE_HOST(from);
  return streams::run_to(queue_upload(to, from, bytes, nullptr));
}

static bool is_pinned(const void *address, size_t bytes) {
  const char *begin = static_cast<const char *>(address);
  auto range = pinned.upper_bound(begin);
  return range != pinned.begin() &&
         begin + bytes <= std::prev(range)->first + std::prev(range)->second;
}

// The real driver accepts pageable memory too, but then the copy overlaps nothing.
CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
  ENTER(CONTEXT);
  REQUIRE_DEVICE(to, bytes);
  REQUIRE_STREAM(stream);
  REQUIRE(is_pinned(from, bytes), "the source is not pinned");
  queue_upload(to, from, bytes, stream);
  return CUDA_SUCCESS;
}

CUresult cuMemHostRegister_v2(void *address, size_t bytes, unsigned flags) {
  ENTER(CONTEXT);
  REQUIRE_HOST(address);
  REQUIRE(bytes > 0 && flags == 0 && !is_pinned(address, 1),
          "it is empty, has flags or is pinned already");
  pinned[static_cast<const char *>(address)] = bytes;
  return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void *address) {
  ENTER(CONTEXT);
  REQUIRE(pinned.erase(static_cast<const char *>(address)), "not the start of pinned memory");
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
  ENTER(CONTEXT);
  REQUIRE_DEVICE(from, bytes);
  REQUIRE_HOST(to);
  REQUIRE_STREAM(stream);
  queue_work(stream, [=] { memcpy(to, pointer(from), bytes); });
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t bytes) {
  ENTER(CONTEXT);
  CUresult error = cuMemcpyDtoHAsync_v2(to, from, bytes, nullptr);
  return error ? error : streams::finish(nullptr);
}

CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  ENTER(CONTEXT);
  REQUIRE_DEVICE(to, bytes);
  REQUIRE_DEVICE(from, bytes);
  queue_work(nullptr, [=] { device_memory::copy_within(pointer(to), pointer(from), bytes); });
  return CUDA_SUCCESS;
}

// The image is only checked to be one. Its kernels are found by name among g++'s.
CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  static CUmod_st any_module;
  static const uint32_t fatbin_magic = 0xba55ed50;
  ENTER(CONTEXT);
  if (memcmp(image, &EMULATED_IMAGE_MARK, sizeof EMULATED_IMAGE_MARK) == 0) {
    static std::list<CUmod_st> modules;
    *module =
        &modules.emplace_back(CUmod_st{load_function(static_cast<const EmulatedImage *>(image))});
    return (*module)->only ? CUDA_SUCCESS : CUDA_ERROR_INVALID_IMAGE;
  }
  if (memcmp(image, &fatbin_magic, sizeof fatbin_magic) != 0) return CUDA_ERROR_INVALID_IMAGE;
  *module = &any_module;
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  ENTER(CONTEXT);
  REQUIRE(module, "there is no module");
  *function = reinterpret_cast<CUfunction>(
      const_cast<Function *>(module->only ? module->only : find_function(name)));
  return *function ? CUDA_SUCCESS
                   : refuse(name, "no such kernel; run `make emulator`", CUDA_ERROR_NOT_FOUND);
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
  enum { BLOCK_REGISTERS = 65536, REGISTER_GRAIN = 8 };
  ENTER(CONTEXT);
  REQUIRE(function, "there is no kernel");
  const EmulatedImage &facts = reinterpret_cast<const Function *>(function)->facts;
  int taken =
      std::max(64, (facts.registers + REGISTER_GRAIN - 1) / REGISTER_GRAIN * REGISTER_GRAIN);
  switch (attribute) {
    case CU_FUNC_ATTRIBUTE_NUM_REGS: *value = facts.registers; break;
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: *value = facts.local_bytes; break;
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: *value = facts.static_shared_bytes; break;
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *value = BLOCK_REGISTERS / taken / 32 * 32; break;
    default: return refuse(__func__, "this attribute is not emulated");
  }
  return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction /*function*/, CUfunction_attribute /*attribute*/,
                            int /*value*/) {
  return refuse(__func__, "the emulated GPU has no more than 48 KiB of shared memory to ask for");
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function,
                                                     int block_size, size_t shared_bytes) {
  ENTER(CONTEXT);
  REQUIRE(function && block_size > 0, "there is no kernel, or no block size");
  bool fits = unsigned(block_size) <= MAX_BLOCK_THREADS && shared_bytes <= MAX_DYNAMIC_SHARED;
  *blocks = fits ? BLOCKS_PER_MULTIPROCESSOR : 0;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **parameters, void **extra) {
  ENTER(CONTEXT);
  REQUIRE(function && parameters && !extra, "it needs a kernel and its one struct");
  REQUIRE_STREAM(stream);
  const auto *target = reinterpret_cast<const Function *>(function);
  const char *name = target->name.c_str();
  double threads = 1.0 * block_x * block_y * block_z;
  if (threads < 1 || threads > MAX_BLOCK_THREADS || block_z > 64)
    return refuse(name, "a block has from 1 to 1024 threads, and at most 64 in z");
  if (!grid_x || !grid_y || !grid_z || grid_x > INT32_MAX || grid_y > 65535 || grid_z > 65535)
    return refuse(name, "the grid is empty or too large");
  if (shared_bytes > MAX_DYNAMIC_SHARED) return refuse(name, "over 48 KiB of shared memory");

  const char *arguments = static_cast<const char *>(parameters[0]);
  LaunchRequest request = {target,
                           {grid_x, grid_y, grid_z},
                           {block_x, block_y, block_z},
                           shared_bytes,
                           {arguments, arguments + target->kernel->argument_bytes},
                           allocations << 32 | launches_since_allocation++};
  streams::enqueue(
      stream, [request] { return run_kernel(request) ? CUDA_SUCCESS : CUDA_ERROR_LAUNCH_FAILED; });
  return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  ENTER(CONTEXT);
  *stream = streams::create(!(flags & CU_STREAM_NON_BLOCKING));
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy_v2(CUstream stream) {
  ENTER(CONTEXT);
  REQUIRE(stream && streams::exists(stream), "no such stream");
  streams::destroy(stream);
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
  ENTER(CONTEXT);
  REQUIRE_STREAM(stream);
  return streams::finish(stream);
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  ENTER(CONTEXT);
  REQUIRE(event && flags == 0, "it needs an event, and flags of 0");
  REQUIRE_STREAM(stream);
  streams::enqueue(stream, [mark = event->mark] { return streams::run_to(mark); });
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
  static std::deque<CUevent_st> events;
  ENTER(CONTEXT);
  REQUIRE(flags == 0, "only default events are emulated");
  *event = &events.emplace_back();
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  ENTER(CONTEXT);
  REQUIRE(event, "there is no event");
  REQUIRE_STREAM(stream);
  event->seconds = std::make_shared<double>();
  event->mark = queue_work(stream, [seconds = event->seconds] { *seconds = sbl_now(); });
  return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event) {
  ENTER(CONTEXT);
  REQUIRE(event, "there is no event");
  return streams::run_to(event->mark);
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent stop) {
  ENTER(CONTEXT);
  if (!start || !stop || !start->seconds || !stop->seconds) return CUDA_ERROR_INVALID_HANDLE;
  if (!start->mark.reached() || !stop->mark.reached()) return CUDA_ERROR_NOT_READY;
  *milliseconds = static_cast<float>((*stop->seconds - *start->seconds) * 1e3);
  return CUDA_SUCCESS;
}

bool emulator_has_context() {
  return current_context;
}

int emulator_queue_library_call(const char *name, const char *(*work)(void *), void *context,
                                void (*release)(void *)) {
  std::shared_ptr<void> owned(context, release);
  if (CUresult error = check_entry(name, CONTEXT)) return error;
  streams::enqueue(nullptr, [=] {
    const char *wrong = work(owned.get());
    return wrong ? refuse(name, wrong, CUDA_ERROR_ILLEGAL_ADDRESS) : CUDA_SUCCESS;
  });
  return CUDA_SUCCESS;
}
