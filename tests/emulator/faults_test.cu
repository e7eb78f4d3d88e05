#include "cuda/kernel.cuh"
#include "faults_test.h"

SBL_KERNEL(missing_barrier, fault_args) {
  __shared__ unsigned values[FAULT_BLOCK];
  values[threadIdx.x] = 0;
  __syncthreads();
  values[threadIdx.x] = threadIdx.x;
  if (!args.faulty) __syncthreads();
  args.data[grid_thread()] = values[(threadIdx.x + WARP) % FAULT_BLOCK];
}

// The write comes too soon after other threads' reads.
SBL_KERNEL(missing_second_barrier, fault_args) {
  __shared__ unsigned value;
  for (unsigned round = 0; round < 4; round++) {
    if (threadIdx.x == 0) value = round;
    __syncthreads();
    args.data[grid_thread()] += value;
    if (!args.faulty) __syncthreads();
  }
}

SBL_KERNEL(divergent_barrier, fault_args) {
  if (!args.faulty || threadIdx.x < WARP / 2) __syncthreads();
  args.data[grid_thread()] = 1;
}

SBL_KERNEL(two_barriers, fault_args) {
  if (args.faulty && threadIdx.x % 2) {
    __syncthreads();
    args.data[grid_thread()] = 1;
  } else {
    args.data[grid_thread()] = 2;
    __syncthreads();
  }
}

SBL_KERNEL(missing_syncwarp, fault_args) {
  __shared__ unsigned sums[FAULT_BLOCK];
  sums[threadIdx.x] = 1;
  __syncthreads();
  for (unsigned offset = WARP / 2; offset > 0; offset /= 2) {
    if (threadIdx.x % WARP < offset) sums[threadIdx.x] += sums[threadIdx.x + offset];
    if (!args.faulty) __syncwarp();
  }
  args.data[grid_thread()] = sums[threadIdx.x];
}

// data[slot] is a lock, and data[SLOTS + slot] counts those who hold it.
SBL_KERNEL(check_then_act, fault_args) {
  unsigned *lock = &args.data[grid_thread() % SLOTS];
  bool taken = args.faulty ? atomicAdd(lock, 0U) == 0 : atomicCAS(lock, 0U, 1U) == 0;
  if (!taken) return;
  atomicExch(lock, 1U);
  if (atomicAdd(lock + SLOTS, 1U) != 0) __trap();
}

SBL_KERNEL(plain_or, fault_args) {
  unsigned *word = &args.data[grid_thread() / WARP];
  if (args.faulty)
    *word |= 1U << threadIdx.x % WARP;
  else
    atomicOr(word, 1U << threadIdx.x % WARP);
  __syncthreads();
  if (atomicOr(word, 0U) != ALL_LANES) __trap();
}

// A version number that is checked and then trusted. The fault needs one thread to stand still
// while another makes a whole round of changes, which only a long stall allows.
SBL_KERNEL(stale_read, fault_args) {
  if (threadIdx.x != 0) return;
  for (unsigned round = 0; round < 2000; round++) {
    unsigned before = atomicAdd(args.data, 1U);
    unsigned after = atomicAdd(args.data, 1U);
    if (args.faulty && after - before > 400) __trap();
  }
}

SBL_KERNEL(read_past_end, fault_args) {
  if (grid_thread() == 0) args.data[0] = args.data[args.count - 1 + args.faulty];
}

SBL_KERNEL(write_past_end, fault_args) {
  if (grid_thread() + args.faulty <= args.count) args.data[grid_thread() + args.faulty] = 1;
}

SBL_KERNEL(misaligned, fault_args) {
  if (grid_thread() == 0) *reinterpret_cast<sbl_u64 *>(args.data + 2 + args.faulty) = 1;
}

SBL_KERNEL(increment, fault_args) {
  args.data[grid_thread()]++;
}

SBL_KERNEL(use_dynamic_shared, fault_args) {
  unsigned *values = dynamic_shared<unsigned>();
  values[threadIdx.x] = threadIdx.x;
  __syncthreads();
  args.data[grid_thread()] = values[FAULT_BLOCK - 1 - threadIdx.x];
}

SBL_KERNEL(unwritten_shared, fault_args) {
  __shared__ unsigned values[FAULT_BLOCK];
  if (!args.faulty || threadIdx.x > 0) values[threadIdx.x] = 1;
  __syncthreads();
  args.data[grid_thread()] = values[FAULT_BLOCK - 1 - threadIdx.x];
}

SBL_KERNEL(warp_deadlock, fault_args) {
  if (!args.faulty || threadIdx.x % 2) __syncwarp();
  __syncthreads();
}

SBL_KERNEL(spin_deadlock, fault_args) {
  if (grid_thread() == 0 && !args.faulty) atomicExch(args.data, 1U);
  while (threadIdx.x == 1 && atomicAdd(args.data, 0U) == 0)
    __nanosleep(10);
}

SBL_KERNEL(wrong_mask, fault_args) {
  args.data[grid_thread()] = __ballot_sync(args.faulty ? 0xffffU : ALL_LANES, 1);
}

// It assumes that lanes which take the same path arrive together.
SBL_KERNEL(trusts_convergence, fault_args) {
  unsigned lanes = args.faulty ? __activemask() : ALL_LANES;
  if (__ballot_sync(lanes, 1) != ALL_LANES) __trap();
}

SBL_KERNEL(record_active_mask, fault_args) {
  args.data[grid_thread()] = __activemask();
}

// Lane 0 spins until lanes that have called __activemask go on.
SBL_KERNEL(spin_beside_active_mask, fault_args) {
  unsigned *flag = &args.data[grid_thread() / WARP];
  if (threadIdx.x % WARP != 0) atomicOr(flag, __activemask());
  while (atomicOr(flag, 0U) == 0) {
  }
}

SBL_KERNEL(record_order, fault_args) {
  args.data[1 + grid_thread() % (FAULT_THREADS - 1)] = atomicAdd(args.data, 1U);
}
