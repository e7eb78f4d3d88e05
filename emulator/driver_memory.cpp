// The driver API: memory, and copies to and from it.
#include "emulator/entry.h"

#include <cstring>
#include <map>

struct CUmemPoolHandle_st {};

static std::map<const char *, size_t> pinned;
alignas(64) static char mapped_host_memory[64];
static unsigned queued_frees;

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

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool *pool, CUdevice /*device*/) {
  static CUmemPoolHandle_st only;
  ENTER(INITIALIZED);
  *pool = &only;
  return CUDA_SUCCESS;
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value) {
  ENTER(INITIALIZED);
  REQUIRE(pool && value && attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD,
          "this attribute is not emulated");
  return CUDA_SUCCESS;
}

// Memory is not used again, so that a use after its free shows. Large buffers wait for the frees
// before them, or those could pile up.
CUresult cuMemAllocAsync(CUdeviceptr *address, size_t bytes, CUstream stream) {
  ENTER(CONTEXT);
  REQUIRE_STREAM(stream);
  if (queued_frees && bytes > 1 << 20) streams::finish_all();
  return cuMemAlloc_v2(address, bytes);
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  ENTER(CONTEXT);
  REQUIRE_STREAM(stream);
  queued_frees++;
  Mark mark = streams::enqueue(stream, [=] {
    queued_frees--;
    return device_memory::release(pointer(address))
               ? CUDA_SUCCESS
               : refuse("cuMemFreeAsync", "not the start of a device allocation");
  });
  return queued_frees > 256 ? streams::run_to(mark) : CUDA_SUCCESS;
}

CUresult cuMemAllocHost_v2(void **address, size_t bytes) {
  static bool is_taken;
  ENTER(CONTEXT);
  REQUIRE(!is_taken && bytes <= sizeof mapped_host_memory, "only one small buffer is emulated");
  is_taken = true;
  *address = mapped_host_memory;
  return CUDA_SUCCESS;
}

bool is_mapped_host_memory(const void *address) {
  return static_cast<size_t>(static_cast<const char *>(address) - mapped_host_memory) <
         sizeof mapped_host_memory;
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
