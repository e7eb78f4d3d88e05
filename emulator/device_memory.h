// The emulated GPU's memory: one region that host code cannot touch, with a state for every byte.
#pragma once

#include "emulator/hooks.h"

namespace device_memory {

constexpr size_t CAPACITY = size_t{4} << 30;
constexpr unsigned char POISON = 0xff; // a NaN as a float, and out of range as an index

bool reserve();
void *allocate(size_t bytes); // null when it is full
bool release(void *address);

extern char *base;
constexpr size_t SPAN = 2 * CAPACITY; // with room for the guards

inline bool contains(const void *address) {
  return static_cast<size_t>(static_cast<const char *>(address) - base) < SPAN;
}

// Null, or what is wrong. A write marks the bytes as written.
const char *use(const void *address, size_t bytes, Use use);
// For memory that is handed out again in parts: poisons it and makes it usable, or unusable.
void set_usable(void *address, size_t bytes, bool usable);
void copy_within(void *to, const void *from, size_t bytes);

// The memory can be touched only while one of these lives.
struct Unlocked {
  Unlocked();
  ~Unlocked();
};

} // namespace device_memory

// From cuMemAllocHost, which kernels may use too.
bool is_mapped_host_memory(const void *address);
