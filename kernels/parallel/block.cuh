// CUB's block primitives, and plain twins of them for the emulator. Every thread of the block calls
// each, and may call it again at once.
#pragma once

#include "cuda/kernel.cuh"

#ifndef SBL_EMULATED
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_scan.cuh>
#endif

// The sum of the earlier threads' values.
template <unsigned THREADS> __device__ sbl_u64 block_exclusive_sum(sbl_u64 value, sbl_u64 &total) {
#ifdef SBL_EMULATED
  __shared__ sbl_u64 sums[THREADS + 1];
  sums[threadIdx.x + 1] = value;
  __syncthreads();
  for (unsigned i = 0; threadIdx.x == 0 && i <= THREADS; i++)
    sums[i] = i ? sums[i - 1] + sums[i] : 0;
  __syncthreads();
  value = sums[threadIdx.x];
  total = sums[THREADS];
#else
  using Scan = cub::BlockScan<sbl_u64, THREADS, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename Scan::TempStorage storage;
  Scan(storage).ExclusiveSum(value, value, total);
#endif
  __syncthreads();
  return value;
}

// A stable sort by up to 8 bits. Beforehand keys[k] is number thread * ITEMS + k, and afterwards it
// is number k * THREADS + thread.
template <unsigned THREADS, unsigned ITEMS>
__device__ void block_sort(sbl_u32 (&keys)[ITEMS], int first_bit, int bits) {
#ifdef SBL_EMULATED
  __shared__ sbl_u32 given[THREADS * ITEMS];
  __shared__ sbl_u32 sorted[THREADS * ITEMS];
  for (unsigned k = 0; k < ITEMS; k++)
    given[threadIdx.x * ITEMS + k] = keys[k];
  __syncthreads();
  if (threadIdx.x == 0) {
    unsigned starts[257] = {};
    auto digit = [&](sbl_u32 key) { return key >> first_bit & ((1U << bits) - 1); };
    for (sbl_u32 key : given)
      starts[digit(key) + 1]++;
    for (unsigned d = 1; d < 256; d++)
      starts[d] += starts[d - 1];
    for (sbl_u32 key : given)
      sorted[starts[digit(key)]++] = key;
  }
  __syncthreads();
  for (unsigned k = 0; k < ITEMS; k++)
    keys[k] = sorted[k * THREADS + threadIdx.x];
#else
  using Sort = cub::BlockRadixSort<sbl_u32, THREADS, ITEMS>;
  __shared__ typename Sort::TempStorage storage;
  Sort(storage).SortBlockedToStriped(keys, first_bit, first_bit + bits);
#endif
  __syncthreads();
}
