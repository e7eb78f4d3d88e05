// What the emulator's libcuda.so.1 exports beside the driver API: to kernels, through the shim, and
// to the stand-ins for libraries.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define EMULATOR_EXPORT extern "C" __attribute__((visibility("default")))

struct dim3 {
  unsigned x, y, z;
};

struct EmulatedKernel {
  size_t argument_bytes;
  void (*run)(const void *arguments);
};

// What the stand-in for NVRTC gives as an image. A shared library follows it.
struct EmulatedImage {
  uint32_t mark;
  int registers, local_bytes, static_shared_bytes;
  size_t library_bytes;
};
constexpr uint32_t EMULATED_IMAGE_MARK = 0x756d6573;

struct EmulatedPlace {
  dim3 thread, block, block_size, grid_size;
};

enum class WarpCall { Sync, Shuffle, Ballot, MatchAny, ReduceOr };

// It is constant for the fiber that asks.
EMULATOR_EXPORT __attribute__((const)) EmulatedPlace emulator_place();
EMULATOR_EXPORT void *emulator_dynamic_shared();

// `site` tells one call in the source from another.
EMULATOR_EXPORT unsigned emulator_barrier(int site, bool predicate); // gives the count of true ones
EMULATOR_EXPORT uint64_t emulator_warp_call(WarpCall call, unsigned mask, uint64_t value,
                                            unsigned source_lane);
EMULATOR_EXPORT unsigned emulator_active_mask(int site);
EMULATOR_EXPORT void emulator_sleep();
EMULATOR_EXPORT void emulator_before_atomic(const void *address, size_t bytes, bool only_loads);
EMULATOR_EXPORT void emulator_before_load(const void *address, size_t bytes);
EMULATOR_EXPORT void emulator_before_store(const void *address, size_t bytes);
EMULATOR_EXPORT void emulator_fence();
EMULATOR_EXPORT void emulator_progress();
EMULATOR_EXPORT __attribute__((noreturn)) void emulator_trap();

EMULATOR_EXPORT void *emulator_malloc(size_t bytes);
EMULATOR_EXPORT void emulator_free(void *address);

// False for the guard that SBL_EMULATOR_UNGUARDED names.
EMULATOR_EXPORT __attribute__((const)) bool emulator_guard(const char *name);

// Queues `work` on the default stream. It returns NULL, or the fault that poisons the context.
EMULATOR_EXPORT int emulator_queue_library_call(const char *name, const char *(*work)(void *),
                                                void *context, void (*release)(void *));
EMULATOR_EXPORT bool emulator_has_context();

enum class Use { Exists, Read, Write };
// NULL, or what is wrong with using these bytes of device memory. Write marks them as written.
EMULATOR_EXPORT const char *emulator_use_memory(const void *address, size_t bytes, Use use);
