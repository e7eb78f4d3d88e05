// Runs a kernel's threads one at a time, in an order that the seed decides.
#include "emulator/device_memory.h"
#include "emulator/launch.h"

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sys/mman.h>

Launch launch;

namespace {

constexpr unsigned RESIDENT_BLOCKS = MULTIPROCESSORS * BLOCKS_PER_MULTIPROCESSOR;
constexpr unsigned BLOCK_SWITCH_ODDS = 32; // a switch copies shared memory, so it is the rarer
constexpr unsigned STALL_ODDS = 256; // without long stalls, races over reused slots never show
constexpr unsigned LONGEST_STALL_POWER = 10;
constexpr size_t STACK_STRIDE = STACK_BYTES + 320; // so that the tops spread over the cache's sets

struct Stall {
  uint64_t until;
  Thread *thread;
  bool operator<(const Stall &other) const {
    return until > other.until;
  }
};

Block blocks[RESIDENT_BLOCKS];
Block *loaded; // whose static shared memory is in place
char *stacks;
Context host;
std::vector<Stall> stalls; // a heap
uint64_t turn;
char fault_text[512];

void load_block(Block *block) {
  if (block == loaded) return;
  Region shared = launch.request->function->static_shared;
  if (loaded) memcpy(loaded->static_shared.data(), shared.begin, shared.bytes);
  memcpy(shared.begin, block->static_shared.data(), shared.bytes);
  loaded = block;
}

void wake_earliest() {
  make_ready(stalls.front().thread);
  std::pop_heap(stalls.begin(), stalls.end());
  stalls.pop_back();
}

Block *pick_block() {
  if (loaded && loaded->ready_count && random_below(BLOCK_SWITCH_ODDS)) return loaded;
  for (unsigned i = 0, first = random_below(RESIDENT_BLOCKS); i < RESIDENT_BLOCKS; i++)
    if (Block &block = blocks[(first + i) % RESIDENT_BLOCKS]; block.ready_count) return &block;
  return nullptr;
}

// Null when no thread can run.
Thread *pick_thread() {
  turn++;
  while (!stalls.empty() && stalls.front().until <= turn)
    wake_earliest();
  Block *block = pick_block();
  if (!block && stalls.empty()) return nullptr;
  if (!block) {
    block = stalls.front().thread->block;
    wake_earliest();
  }
  load_block(block);
  Thread *&slot = block->ready[random_below(block->ready_count)];
  Thread *thread = slot;
  slot = block->ready[--block->ready_count];
  return thread;
}

[[noreturn]] void leave_kernel() {
  switch_context(&launch.thread->context, &host);
  abort();
}

void run_thread() {
  Thread &thread = *launch.thread;
  launch.request->function->kernel->run(launch.request->arguments.data());
  launch.accesses_without_progress = 0;
  on_thread_exit(thread);
  if (thread.block->live == 0) leave_kernel(); // its stacks are about to be reused
  wait_until_ready();
}

dim3 position_in(dim3 size, uint64_t index) {
  return {static_cast<unsigned>(index % size.x), static_cast<unsigned>(index / size.x % size.y),
          static_cast<unsigned>(index / size.x / size.y)};
}

void start_block(Block &block, uint64_t index) {
  const LaunchRequest &request = *launch.request;
  size_t static_bytes = request.function->static_shared.bytes;
  if (loaded == &block) loaded = nullptr;
  block.position = position_in(request.grid, index);
  block.live = block.size = request.block.x * request.block.y * request.block.z;
  block.at_barrier = block.barrier_votes = 0;
  block.static_shared.assign(static_bytes, static_cast<char>(device_memory::POISON));
  block.shared_history.assign(static_bytes + request.dynamic_shared_bytes, {});
  memset(block.dynamic_shared, device_memory::POISON, request.dynamic_shared_bytes);

  for (unsigned i = 0; i < block.size; i++) {
    Thread &thread = block.threads[i];
    Warp &warp = block.warps[i / WARP_LANES];
    thread.stack = stacks + ((&block - blocks) * MAX_BLOCK_THREADS + i) * STACK_STRIDE;
    thread.block = &block;
    thread.warp = &warp;
    thread.index = i;
    thread.position = request.block.x == block.size ? dim3{i, 0, 0} : position_in(request.block, i);
    if (thread.lane() == 0) {
      warp.threads = &thread;
      warp.requests.converge();
      warp.live = warp.in_call = warp.parked = warp.at_barrier = 0;
    }
    warp.live |= thread.bit();
    prepare_context(thread.context, thread.stack, STACK_BYTES, run_thread);
    make_ready(&thread);
  }
}

void begin_launch(const LaunchRequest &request) {
  if (!stacks)
    stacks = static_cast<char *>(mmap(nullptr, STACK_STRIDE * RESIDENT_BLOCKS * MAX_BLOCK_THREADS,
                                      PROT_READ | PROT_WRITE,
                                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  if (stacks == MAP_FAILED) abort();
  uint64_t mixed =
      (emulator_seed() * 0x9e3779b97f4a7c15ULL) ^ (request.number * 0xd1342543de82ef95ULL);
  launch = {&request, nullptr, mixed | 1ULL << 63, launch.time + 1, 0};
  for (Block &block : blocks)
    block.live = block.ready_count = 0;
  loaded = nullptr;
  stalls.clear();
  stalls.reserve(RESIDENT_BLOCKS * MAX_BLOCK_THREADS);
  fault_text[0] = '\0';
}

// Names a thread that can never run again.
void report_deadlock() {
  for (Block &block : blocks)
    for (unsigned i = 0; block.live && i < block.size; i++) {
      Thread &thread = block.threads[i];
      if (!(thread.warp->in_call & thread.bit())) continue;
      launch.thread = &thread;
      snprintf(fault_text, sizeof fault_text,
               "deadlock: not all the lanes in the mask 0x%08x reach this warp call", thread.mask);
      return;
    }
  snprintf(fault_text, sizeof fault_text, "deadlock: every thread is waiting");
}

void print_fault() {
  dim3 block = launch.thread->block->position;
  dim3 thread = launch.thread->position;
  fprintf(stderr,
          "emulator: %s\n  in kernel %s, block (%u, %u, %u), thread (%u, %u, %u); replay with "
          "SBL_EMULATOR_SEED=%lu\n",
          fault_text, launch.request->function->name.c_str(), block.x, block.y, block.z, thread.x,
          thread.y, thread.z, emulator_seed());
}

} // namespace

uint64_t emulator_seed() {
  const char *text = getenv("SBL_EMULATOR_SEED");
  return text ? strtoull(text, nullptr, 10) : 1;
}

void make_ready(Thread *thread) {
  thread->block->ready[thread->block->ready_count++] = thread;
}

void wait_until_ready() {
  Thread *leaving = launch.thread;
  Thread *next = pick_thread();
  if (!next) leave_kernel();
  launch.thread = next;
  if (next != leaving) switch_context(&leaving->context, &next->context);
}

void yield() {
  Thread *thread = launch.thread;
  on_yield(*thread->warp);
  if (random_below(STALL_ODDS)) {
    make_ready(thread);
  } else {
    stalls.push_back({turn + (1U << random_below(LONGEST_STALL_POWER + 1)), thread});
    std::push_heap(stalls.begin(), stalls.end());
  }
  wait_until_ready();
}

void fault(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(fault_text, sizeof fault_text, format, arguments);
  va_end(arguments);
  leave_kernel();
}

bool run_kernel(const LaunchRequest &request) {
  begin_launch(request);
  const sbl_counts before = counted;
  uint64_t count = uint64_t{request.grid.x} * request.grid.y * request.grid.z;
  bool backwards = random_below(2); // CUDA promises no order of blocks
  for (uint64_t started = 0; !fault_text[0];) {
    for (Block &block : blocks)
      if (block.live == 0 && started < count) {
        start_block(block, backwards ? count - 1 - started : started);
        started++;
      }
    if (Thread *next = pick_thread()) {
      launch.thread = next;
      switch_context(&host, &next->context);
    } else if (std::any_of(blocks, blocks + RESIDENT_BLOCKS, [](Block &b) { return b.live > 0; })) {
      report_deadlock();
    } else {
      profile_launch(request.function->name.c_str(), before);
      return true;
    }
  }
  print_fault();
  return false;
}

EmulatedPlace emulator_place() {
  return {launch.thread->position, launch.thread->block->position, launch.request->block,
          launch.request->grid};
}

bool emulator_guard(const char *name) {
  static const char *const removed = getenv("SBL_EMULATOR_UNGUARDED");
  return !removed || strcmp(name, removed) != 0;
}

void emulator_trap() {
  fault("the kernel called __trap()");
}
