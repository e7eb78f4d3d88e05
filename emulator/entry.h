// What the driver API's entry points share: the checks of the preconditions that NVIDIA documents.
#pragma once

#include "emulator/device_memory.h"
#include "emulator/streams.h"

// Declaring them from the product's list makes a different signature here an error.
#define DECLARE_CALL(name, symbol, parameters) EMULATOR_EXPORT CUresult symbol parameters;
SBL_DRIVER_CALLS(DECLARE_CALL)

enum Need { NOTHING, INITIALIZED, CONTEXT };

CUresult check_entry(const char *call, Need need);
CUresult refuse(const char *call, const char *reason, CUresult error = CUDA_ERROR_INVALID_VALUE);

// How many iterations a solver queues past convergence depends on the clock. So launches are
// counted afresh at each allocation, and a seed replays the same schedules whatever the timing.
inline uint64_t allocations, launches_since_allocation;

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

inline void *pointer(CUdeviceptr address) {
  return reinterpret_cast<void *>(address);
}

template <typename Work> Mark queue_work(CUstream stream, Work work) {
  return streams::enqueue(stream, [work] {
    work();
    return CUDA_SUCCESS;
  });
}
