#include "core/memory.h"

#include "core/forms.h"
#include "core/integers.h"
#include "core/size.h"
#include "core/small_blocks.h"

#include <omp.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

typedef struct sbl_buffer {
  struct sbl_buffer *next;
  void *address;
  size_t bytes;
  sbl_device device;
  void (*clean_up)(void *context);
  void *context;
} buffer;

static struct {
  size_t live, peak, limit;
} accounts[SBL_DEVICE_COUNT] = {{.limit = SBL_DEFAULT_LIMIT}, {.limit = SBL_DEFAULT_LIMIT}};

static uint64_t allocations_until_failure;
static pthread_mutex_t ledger_lock = PTHREAD_MUTEX_INITIALIZER;

// The only other threads are OpenMP's.
static bool lock_ledger(void) {
  return omp_in_parallel() && pthread_mutex_lock(&ledger_lock) == 0;
}

static void unlock_ledger(bool is_locked) {
  if (is_locked) pthread_mutex_unlock(&ledger_lock);
}

size_t sbl_memory_live(sbl_device device) {
  return accounts[device].live;
}

size_t sbl_memory_peak(sbl_device device) {
  return accounts[device].peak;
}

void sbl_memory_reset_peak(sbl_device device, size_t floor) {
  accounts[device].peak = sbl_max(floor, accounts[device].live);
}

size_t sbl_memory_limit(sbl_device device) {
  size_t limit = accounts[device].limit;
  return limit == SBL_DEFAULT_LIMIT ? sbl_device_backend(device)->capacity : limit;
}

void sbl_memory_set_limit(sbl_device device, size_t bytes) {
  accounts[device].limit = bytes;
}

uint64_t sbl_memory_fail_nth(uint64_t nth) {
  uint64_t left = allocations_until_failure;
  allocations_until_failure = nth;
  return left;
}

static size_t free_bytes(sbl_device device) {
  size_t limit = sbl_memory_limit(device);
  return limit - sbl_min(limit, accounts[device].live);
}

size_t sbl_memory_room(sbl_device device) {
  size_t limit = sbl_memory_limit(device);
  return limit - sbl_min(limit, accounts[device].live - sbl_forms_evictable_bytes(device));
}

// Within a team it cannot, and the binding's second try after `oom` finds the forms gone.
static void make_room(sbl_device device, size_t bytes) {
  while (bytes > free_bytes(device) && !omp_in_parallel() && bytes <= sbl_memory_limit(device) &&
         sbl_forms_evict(device))
    ;
}

static sbl_status check_room(sbl_device device, size_t bytes) {
  if (bytes <= free_bytes(device)) return SBL_OK;
  return sbl_fail(SBL_OOM, "out of memory on %s: %s more is needed, with %s in use of a %s limit",
                  sbl_device_names[device], sbl_size_text(bytes).text,
                  sbl_size_text(accounts[device].live).text,
                  sbl_size_text(sbl_memory_limit(device)).text);
}

sbl_status sbl_memory_check(sbl_device device, size_t bytes) {
  make_room(device, bytes);
  return check_room(device, bytes);
}

// The bytes are charged before they are acquired, so that two threads cannot both take the last.
static sbl_status charge(sbl_device device, size_t bytes) {
  make_room(device, bytes);
  bool is_locked = lock_ledger();
  bool planned_failure = allocations_until_failure && --allocations_until_failure == 0;
  sbl_status status = planned_failure ? sbl_fail(SBL_OOM, "out of memory (a planned failure)")
                                      : check_room(device, bytes);
  if (status == SBL_OK) accounts[device].live += bytes;
  unlock_ledger(is_locked);
  return status;
}

static void refund(sbl_device device, size_t bytes) {
  bool is_locked = lock_ledger();
  accounts[device].live -= bytes;
  unlock_ledger(is_locked);
}

// An empty buffer takes one byte from the back end, so that it has an address of its own.
static size_t backend_bytes(size_t bytes) {
  return sbl_max(bytes, 1);
}

static void enter(sbl_pool *pool, buffer *entry, void *address, size_t bytes, sbl_device device) {
  bool is_locked = lock_ledger();
  *entry = (buffer){pool->buffers, address, bytes, device};
  pool->buffers = entry;
  pool->bytes_on[device] += bytes;
  accounts[device].peak = sbl_max(accounts[device].peak, accounts[device].live);
  unlock_ledger(is_locked);
}

// An entry that holds no memory has itself for its address.
sbl_status sbl_charge(sbl_pool *pool, sbl_device device, size_t bytes) {
  buffer *entry = sbl_take_small_block(sizeof *entry);
  sbl_status status = entry ? charge(device, bytes) : sbl_fail(SBL_OOM, "out of memory");
  if (status == SBL_OK)
    enter(pool, entry, entry, bytes, device);
  else
    sbl_give_small_block(entry, sizeof *entry);
  return status;
}

sbl_status sbl_defer(sbl_pool *pool, void (*clean_up)(void *), void *context) {
  sbl_status status = sbl_charge(pool, SBL_CPU, 0);
  if (status == SBL_OK) {
    pool->buffers->clean_up = clean_up;
    pool->buffers->context = context;
  } else {
    clean_up(context);
  }
  return status;
}

static sbl_status allocate(sbl_pool *pool, sbl_device device, size_t count, size_t item_bytes,
                           bool is_zeroed, void *result) {
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, item_bytes, &bytes))
    return sbl_fail(SBL_OOM, "out of memory: %zu items of %zu bytes exceed the address space",
                    count, item_bytes);
  SBL_TRY(charge(device, bytes));

  void *address = NULL;
  buffer *entry = sbl_take_small_block(sizeof *entry);
  sbl_status status =
      entry ? sbl_device_backend(device)->allocate(backend_bytes(bytes), is_zeroed, &address)
            : SBL_OOM;
  if (status != SBL_OK) {
    sbl_give_small_block(entry, sizeof *entry);
    refund(device, bytes);
    if (status != SBL_OOM) return status;
    return sbl_fail(SBL_OOM, "out of memory on %s: the system refused %s", sbl_device_names[device],
                    sbl_size_text(bytes).text);
  }

  enter(pool, entry, address, bytes, device);
  memcpy(result, &address, sizeof address);
  return SBL_OK;
}

sbl_status sbl_allocate(sbl_pool *pool, sbl_device device, size_t count, size_t item_bytes,
                        void *result) {
  return allocate(pool, device, count, item_bytes, device == SBL_CPU, result);
}

sbl_status sbl_allocate_zeroed(sbl_pool *pool, sbl_device device, size_t count, size_t item_bytes,
                               void *result) {
  return allocate(pool, device, count, item_bytes, true, result);
}

sbl_status sbl_allocate_unwritten(sbl_pool *pool, sbl_device device, size_t count,
                                  size_t item_bytes, void *result) {
  return allocate(pool, device, count, item_bytes, false, result);
}

sbl_status sbl_clone(sbl_pool *pool, sbl_device device, const void *from, sbl_device from_device,
                     size_t bytes, void *result) {
  void *address = NULL;
  if (from) {
    SBL_TRY(sbl_allocate_unwritten(pool, device, bytes, 1, &address));
    SBL_TRY(sbl_copy(address, device, from, from_device, bytes));
  }
  memcpy(result, &address, sizeof address);
  return SBL_OK;
}

sbl_status sbl_enlarge(sbl_pool *pool, void *pointer, size_t kept_bytes, size_t bytes) {
  void *old = NULL;
  char *larger = NULL;
  memcpy(&old, pointer, sizeof old);
  SBL_TRY(SBL_NEW(pool, larger, bytes));
  if (kept_bytes) memcpy(larger, old, kept_bytes);
  sbl_release(pool, old);
  memcpy(pointer, &larger, sizeof larger);
  return SBL_OK;
}

// Takes the buffer out of the pool, if it has this size or `bytes` is NULL.
static buffer *take_out(sbl_pool *pool, const void *address, const size_t *bytes) {
  bool is_locked = lock_ledger();
  buffer **link = &pool->buffers;
  while (*link && (*link)->address != address)
    link = &(*link)->next;
  buffer *entry = *link && (!bytes || (*link)->bytes == *bytes) ? *link : NULL;
  if (entry) {
    *link = entry->next;
    pool->bytes_on[entry->device] -= entry->bytes;
  }
  unlock_ledger(is_locked);
  return entry;
}

static bool move_buffer(sbl_pool *to, sbl_pool *from, const void *address, const size_t *bytes) {
  buffer *entry = take_out(from, address, bytes);
  if (entry) enter(to, entry, entry->address, entry->bytes, entry->device);
  return entry;
}

bool sbl_adopt(sbl_pool *to, sbl_pool *from, const void *address, size_t bytes) {
  return move_buffer(to, from, address, &bytes);
}

void sbl_move(sbl_pool *to, sbl_pool *from, const void *address) {
  move_buffer(to, from, address, NULL);
}

void sbl_release(sbl_pool *pool, const void *address) {
  buffer *entry = take_out(pool, address, NULL);
  if (!entry) return;
  if (entry->clean_up) entry->clean_up(entry->context);
  if (entry->address != entry)
    sbl_device_backend(entry->device)->release(entry->address, backend_bytes(entry->bytes));
  refund(entry->device, entry->bytes);
  sbl_give_small_block(entry, sizeof *entry);
}

void sbl_pool_free(sbl_pool *pool) {
  while (pool->buffers)
    sbl_release(pool, pool->buffers->address);
}
