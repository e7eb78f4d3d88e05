// The ledger that every buffer goes through, on the host and on the GPU.
//
// A buffer belongs to a pool, and an object keeps all its buffers in one. So a function that fails
// half way needs no clean-up of its own: whoever owns the pool frees it.
#pragma once

#include "core/device.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  struct sbl_buffer *buffers;
  size_t bytes_on[SBL_DEVICE_COUNT];
} sbl_pool; // starts as {0}

static inline size_t sbl_pool_bytes(const sbl_pool *pool) {
  return pool->bytes_on[SBL_CPU] + pool->bytes_on[SBL_CUDA];
}

// Stores the address of `count` items in the pointer that `result` points to. Thread-safe.
// Host memory comes zeroed. GPU memory does not, so that the emulator sees reads of unwritten
// bytes.
sbl_status sbl_allocate(sbl_pool *pool, sbl_device device, size_t count, size_t item_bytes,
                        void *result);

#define SBL_NEW_ON(pool, device, pointer, count) \
  sbl_allocate(pool, device, count, sizeof *(pointer), &(pointer))
#define SBL_NEW(pool, pointer, count) SBL_NEW_ON(pool, SBL_CPU, pointer, count)

// The same on any device: zeroed bytes, or for elements that the caller will all write, any bytes.
typedef sbl_status sbl_allocator_call(sbl_pool *pool, sbl_device device, size_t count,
                                      size_t item_bytes, void *result);
sbl_allocator_call sbl_allocate_zeroed, sbl_allocate_unwritten;

#define SBL_NEW_UNWRITTEN(pool, device, pointer, count) \
  sbl_allocate_unwritten(pool, device, count, sizeof *(pointer), &(pointer))

// Allocates on `device` and copies the bytes there. A NULL source gives NULL.
sbl_status sbl_clone(sbl_pool *pool, sbl_device device, const void *from, sbl_device from_device,
                     size_t bytes, void *result);

// Replaces the host buffer that `pointer` points to by a zeroed one that starts with its first
// bytes.
sbl_status sbl_enlarge(sbl_pool *pool, void *pointer, size_t kept_bytes, size_t bytes);

// Counts bytes that another allocator will hand out, until the pool is freed.
sbl_status sbl_charge(sbl_pool *pool, sbl_device device, size_t bytes);

// Has `clean_up` called when the pool is freed, which goes from its newest entry to its oldest. If
// that cannot be recorded, it is called at once.
sbl_status sbl_defer(sbl_pool *pool, void (*clean_up)(void *), void *context);

// Moves a buffer to another pool. Returns false unless `from` has one of that address and size.
bool sbl_adopt(sbl_pool *to, sbl_pool *from, const void *address, size_t bytes);

// The same for a buffer of any size. Does nothing for an address that `from` does not own.
void sbl_move(sbl_pool *to, sbl_pool *from, const void *address);

// Frees one buffer early. Does nothing for an address that the pool does not own.
void sbl_release(sbl_pool *pool, const void *address);
void sbl_pool_free(sbl_pool *pool);

size_t sbl_memory_live(sbl_device device);
size_t sbl_memory_peak(sbl_device device);
// Restarts the peak at `floor` or at the live bytes, whichever is more.
void sbl_memory_reset_peak(sbl_device device, size_t floor);

#define SBL_DEFAULT_LIMIT SIZE_MAX // stands for the device's capacity
size_t sbl_memory_limit(sbl_device device);
void sbl_memory_set_limit(sbl_device device, size_t bytes);

// The bytes that could still be allocated, with those of cached forms that would give way.
size_t sbl_memory_room(sbl_device device);

// Fails as an allocation of `bytes` would, without allocating. Both drop cached forms to make room.
sbl_status sbl_memory_check(sbl_device device, size_t bytes);

// For tests: the nth allocation from now fails, counting from 1. With 0, none does. Gives what was
// left of the last such count, which is 0 if it has come to its failure.
uint64_t sbl_memory_fail_nth(uint64_t nth);
