// The driver API: modules, their kernels, and launches.
#include "emulator/entry.h"
#include "emulator/kernel_library.h"

#include <cstring>
#include <list>

struct CUmod_st {
  const Function *only; // in a script's module
};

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
