// One running kernel: its blocks, warps and threads. Each thread is a fiber.
#pragma once

#include "emulator/counts.h"
#include "emulator/fiber.h"
#include "emulator/hooks.h"

#include <string>
#include <vector>

constexpr unsigned WARP_LANES = 32;
constexpr unsigned MAX_BLOCK_THREADS = 1024;
constexpr unsigned MAX_DYNAMIC_SHARED = 48 << 10;
constexpr unsigned MULTIPROCESSORS = 2;
constexpr unsigned BLOCKS_PER_MULTIPROCESSOR = 2;
constexpr size_t STACK_BYTES = 64 << 10;

struct Region {
  char *begin;
  size_t bytes;
  bool contains(const void *address) const {
    return static_cast<size_t>(static_cast<const char *>(address) - begin) < bytes;
  }
};

struct Function {
  std::string name;
  const EmulatedKernel *kernel;
  Region image;         // its library's constants and globals
  Region static_shared; // its library's thread-local bytes
  EmulatedImage facts;  // of a script's kernel
};

struct LaunchRequest {
  const Function *function;
  dim3 grid, block;
  unsigned dynamic_shared_bytes;
  std::vector<char> arguments;
  uint64_t number; // varies the schedule from one launch to the next
};

struct Block;
struct Warp;

struct Thread {
  Context context;
  char *stack;
  Block *block;
  Warp *warp;
  unsigned index;
  dim3 position;
  // The warp call or __activemask that it waits in, and then the answer.
  WarpCall call;
  unsigned mask, source_lane;
  int site;
  uint64_t value, answer;

  unsigned lane() const {
    return index % WARP_LANES;
  }
  unsigned bit() const {
    return 1U << lane();
  }
};

struct Warp {
  Thread *threads;
  unsigned live, in_call, parked, at_barrier; // masks of lanes
  unsigned turns_since_parking;
  uint64_t synced_at[WARP_LANES][WARP_LANES]; // the last __syncwarp that two lanes shared
  WarpRequests requests;
};

// Who last touched a byte of shared memory. A time of 0 means nobody.
struct SharedAccess {
  uint64_t time;
  unsigned short thread;
  bool is_atomic;
};

struct SharedByte {
  SharedAccess write, reads[2];
};

struct Block {
  dim3 position;
  unsigned size, live;
  Thread threads[MAX_BLOCK_THREADS];
  Warp warps[MAX_BLOCK_THREADS / WARP_LANES];
  Thread *ready[MAX_BLOCK_THREADS];
  unsigned ready_count;
  unsigned at_barrier, barrier_votes;
  int barrier_site;
  uint64_t barrier_time;
  std::vector<char> static_shared;                         // its copy, while another block runs
  std::vector<SharedByte> shared_history;                  // the static bytes, then the dynamic
  alignas(16) char dynamic_shared[2 * MAX_DYNAMIC_SHARED]; // half is a guard
};

struct Launch {
  const LaunchRequest *request;
  Thread *thread; // the one running
  uint64_t random_state;
  uint64_t time; // advances at each synchronisation
  uint64_t accesses_without_progress;
};

extern Launch launch;

// xorshift64*
inline uint32_t next_random() {
  uint64_t &x = launch.random_state;
  x ^= x >> 12;
  x ^= x << 25;
  x ^= x >> 27;
  return static_cast<uint32_t>(x * 0x2545f4914f6cdd1dULL >> 32);
}

inline unsigned random_below(unsigned bound) {
  return static_cast<unsigned>(uint64_t{next_random()} * bound >> 32);
}

// scheduler.cpp
uint64_t emulator_seed();
bool run_kernel(const LaunchRequest &request); // false after a fault, which it has printed
void make_ready(Thread *thread);
void yield();            // lets others run, and may stall for long
void wait_until_ready(); // until another thread calls make_ready on this one
[[noreturn]] __attribute__((format(printf, 1, 2))) void fault(const char *format, ...);

// device_malloc.cpp
bool set_malloc_heap_size(size_t bytes); // false once a kernel has used the heap
size_t malloc_heap_size();

// synchronization.cpp
void on_thread_exit(Thread &thread);
void on_yield(Warp &warp);
