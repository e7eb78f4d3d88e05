// Every load and store of a kernel comes here first: to be checked, counted, and perhaps preempted.
#include "emulator/device_memory.h"
#include "emulator/launch.h"

namespace {

enum Kind { READ, WRITE, ATOMIC };
const char *const kind_names[] = {"read", "write", "atomic operation"};

// A race between a read and a write shows when the writer is held up, so writes yield more often.
const unsigned yield_odds[] = {16, 2, 1};

constexpr uint64_t SPIN_LIMIT = 30'000'000;

bool happened_before(SharedAccess earlier, const Thread &thread) {
  if (earlier.thread == thread.index || earlier.time == 0) return true;
  if (earlier.time < thread.block->barrier_time) return true;
  return earlier.thread / WARP_LANES == thread.index / WARP_LANES &&
         earlier.time < thread.warp->synced_at[thread.lane()][earlier.thread % WARP_LANES];
}

void check_order(SharedAccess earlier, const char *verb, const Thread &thread, Kind kind,
                 size_t offset) {
  if (happened_before(earlier, thread) || (earlier.is_atomic && kind == ATOMIC)) return;
  bool same_warp = earlier.thread / WARP_LANES == thread.index / WARP_LANES;
  fault("shared memory race: this %s of byte %zu follows thread %u's %s with no %s between",
        kind_names[kind], offset, earlier.thread, verb,
        same_warp ? "__syncwarp() or __syncthreads()" : "__syncthreads()");
}

// Two readers are kept: the last, and an earlier one that it does not follow, from another warp if
// there is one. A later write then races with one of them if it races with any, as good as always.
void remember_read(SharedByte &byte, const Thread &thread) {
  auto is_foreign = [&](SharedAccess read) {
    return read.thread / WARP_LANES != thread.index / WARP_LANES;
  };
  if (!happened_before(byte.reads[0], thread) &&
      (happened_before(byte.reads[1], thread) || is_foreign(byte.reads[0])))
    byte.reads[1] = byte.reads[0];
  byte.reads[0] = {launch.time, static_cast<unsigned short>(thread.index), false};
}

void touch_shared(const Thread &thread, size_t first, size_t bytes, Kind kind) {
  for (size_t offset = first; offset < first + bytes; offset++) {
    SharedByte &byte = thread.block->shared_history[offset];
    check_order(byte.write, "write", thread, kind, offset);
    if (kind != WRITE && byte.write.time == 0)
      fault("%s of shared memory that was never written (is a barrier missing?)", kind_names[kind]);
    if (kind == READ) {
      remember_read(byte, thread);
      continue;
    }
    for (SharedAccess read : byte.reads)
      check_order(read, "read", thread, kind, offset);
    byte.write = {launch.time, static_cast<unsigned short>(thread.index), kind == ATOMIC};
  }
}

void check(const Thread &thread, const char *address, size_t bytes, Kind kind, const void *site) {
  WarpRequests &requests = thread.warp->requests;
  const LaunchRequest &request = *launch.request;
  Region static_shared = request.function->static_shared;
  Region dynamic_shared = {thread.block->dynamic_shared, sizeof thread.block->dynamic_shared};
  if (static_shared.contains(address) && static_shared.contains(address + bytes - 1)) {
    touch_shared(thread, address - static_shared.begin, bytes, kind);
    requests.add_shared(site, thread.lane(), address - static_shared.begin, bytes);
  } else if (dynamic_shared.contains(address)) {
    size_t offset = address - dynamic_shared.begin;
    if (offset + bytes > request.dynamic_shared_bytes)
      fault("%s at byte %zu of dynamic shared memory, but the launch gave only %u bytes",
            kind_names[kind], offset, request.dynamic_shared_bytes);
    touch_shared(thread, static_shared.bytes + offset, bytes, kind);
    requests.add_shared(site, thread.lane(), offset, bytes);
  } else if (!request.function->image.contains(address) && !is_mapped_host_memory(address)) {
    const char *wrong = device_memory::use(address, bytes, kind == WRITE ? Use::Write : Use::Read);
    if (wrong)
      fault("%s of %zu bytes at %p %s", kind_names[kind], bytes, static_cast<const void *>(address),
            wrong);
    requests.add_global(site, thread.lane(), reinterpret_cast<uintptr_t>(address), bytes);
  }
}

// Inlined, so that the return address is that of the kernel's own instruction.
[[gnu::always_inline]] inline void access(const void *address, size_t bytes, Kind kind,
                                          size_t alignment) {
  const Thread &thread = *launch.thread;
  const std::vector<char> &arguments = launch.request->arguments;
  if (Region{thread.stack, STACK_BYTES}.contains(address) ||
      Region{const_cast<char *>(arguments.data()), arguments.size()}.contains(address))
    return;
  if (reinterpret_cast<uintptr_t>(address) % alignment)
    fault("misaligned %s of %zu bytes at %p", kind_names[kind], bytes, address);
  if (random_below(yield_odds[kind]) == 0) yield();
  check(thread, static_cast<const char *>(address), bytes, kind, __builtin_return_address(0));
  if (kind == WRITE) emulator_progress();
  if (++launch.accesses_without_progress > SPIN_LIMIT)
    fault("deadlock: threads spin, and none has changed memory or ended for %lu accesses",
          SPIN_LIMIT);
}

} // namespace

void emulator_progress() {
  launch.accesses_without_progress = 0;
}

void emulator_before_atomic(const void *address, size_t bytes, bool only_loads) {
  counted.atomics += !only_loads;
  access(address, bytes, ATOMIC, bytes);
}

void emulator_before_load(const void *address, size_t bytes) {
  access(address, bytes, READ, bytes);
}

void emulator_before_store(const void *address, size_t bytes) {
  access(address, bytes, WRITE, bytes);
}

void emulator_fence() {
  counted.fences++;
}

void *emulator_dynamic_shared() {
  return launch.thread->block->dynamic_shared;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the compiler chooses these names
#define ACCESS_HOOKS(bytes, alignment)                      \
  EMULATOR_EXPORT void __tsan_read##bytes(void *address) {  \
    access(address, bytes, READ, alignment);                \
  }                                                         \
  EMULATOR_EXPORT void __tsan_write##bytes(void *address) { \
    access(address, bytes, WRITE, alignment);               \
  }

ACCESS_HOOKS(1, 1)
ACCESS_HOOKS(2, 2)
ACCESS_HOOKS(4, 4)
ACCESS_HOOKS(8, 8)
ACCESS_HOOKS(16, 8)

EMULATOR_EXPORT void __tsan_read_range(void *address, size_t bytes) {
  access(address, bytes, READ, 1);
}

EMULATOR_EXPORT void __tsan_write_range(void *address, size_t bytes) {
  access(address, bytes, WRITE, 1);
}

EMULATOR_EXPORT void __tsan_init() {}
// NOLINTEND(bugprone-reserved-identifier)
