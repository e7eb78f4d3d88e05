// What every .cu file starts from: the kernel macros, and sums across a warp and a block.
// The emulator's shim defines its own SBL_KERNEL and dynamic_shared before this is read.
#pragma once

#include "core/portable.h"

#ifndef SBL_EMULATED
// The bound holds a kernel to 64 registers, so that every block size can be launched.
#define SBL_KERNEL(name, Arguments) \
  extern "C" __global__ void __launch_bounds__(1024, 1) name(const Arguments args)

template <typename T> __device__ T *dynamic_shared() {
  extern __shared__ __align__(16) char dynamic_shared_bytes[];
  return reinterpret_cast<T *>(dynamic_shared_bytes);
}
#endif

// Makes the kernels NAME_f32 and NAME_f64 from the function template NAME.
#define SBL_REAL_KERNELS(name, Arguments) \
  SBL_KERNEL(name##_f32, Arguments) {     \
    name<float>(args);                    \
  }                                       \
  SBL_KERNEL(name##_f64, Arguments) {     \
    name<double>(args);                   \
  }

constexpr unsigned WARP = 32;
constexpr unsigned ALL_LANES = 0xffffffffU;

__device__ inline sbl_u64 grid_thread() {
  return static_cast<sbl_u64>(blockIdx.x) * blockDim.x + threadIdx.x;
}

__device__ inline sbl_u64 grid_threads() {
  return static_cast<sbl_u64>(gridDim.x) * blockDim.x;
}

// The sum over the first `width` lanes, which must all call this. Lane 0 gets it.
__device__ inline double warp_sum(double value, unsigned width = WARP) {
  unsigned lanes = ALL_LANES >> (WARP - width);
  for (unsigned offset = WARP / 2; offset > 0; offset /= 2) {
    double other = __shfl_down_sync(lanes, value, offset);
    if (threadIdx.x % WARP + offset < width) value += other;
  }
  return value;
}

// The sum over a block of any size, in a fixed order. Thread 0 gets it.
__device__ inline double block_sum(double value) {
  __shared__ double warp_sums[WARP];
  unsigned warp = threadIdx.x / WARP;
  unsigned warps = (blockDim.x + WARP - 1) / WARP;
  value = warp_sum(value, min(WARP, blockDim.x - warp * WARP));
  if (warps == 1) return value;

  if (threadIdx.x % WARP == 0) warp_sums[warp] = value;
  __syncthreads();
  if (warp == 0) value = threadIdx.x < warps ? warp_sums[threadIdx.x] : 0;
  __syncthreads(); // the next call writes warp_sums again
  return warp == 0 ? warp_sum(value) : 0;
}
