// What every .cu file starts from: the kernel macros, and sums across a warp and a block.
// The emulator's shim defines its own twins of the first part before this is read.
#pragma once

#include "core/portable.h"

#ifndef SBL_EMULATED
// The arguments stay in constant memory even where their address is taken.
#define SBL_BOUNDED_KERNEL(name, Arguments, most_threads)       \
  extern "C" __global__ void __launch_bounds__(most_threads, 1) \
      name(const __grid_constant__ Arguments args)

// A load that sees other blocks' stores.
__device__ inline sbl_u64 sbl_device_load(const sbl_u64 *word) {
  return *static_cast<const volatile sbl_u64 *>(word);
}

// Lighter than __threadfence, which also orders a store before a later load. From sm_90 on, an
// acquire waits for nothing.
#if __CUDA_ARCH__ >= 900 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
#define SBL_FENCE(half) asm volatile("fence." #half ".gpu;" ::: "memory")
#else
#define SBL_FENCE(half) asm volatile("fence.acq_rel.gpu;" ::: "memory")
#endif

__device__ inline void acquire_fence() {
  SBL_FENCE(acquire);
}

__device__ inline void release_fence() {
  SBL_FENCE(release);
}

// One instruction, for a normal number.
__device__ inline float quick_rsqrt(float x) {
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

// A struct of up to 16 bytes, as one instruction.
template <typename T> __device__ T load_whole(const T *address) {
  return *address;
}

template <typename T> __device__ void store_whole(T *address, T value) {
  *address = value;
}

template <typename T> __device__ T *dynamic_shared() {
  extern __shared__ __align__(16) char dynamic_shared_bytes[];
  return reinterpret_cast<T *>(dynamic_shared_bytes);
}
#endif

// This bound holds a kernel to 64 registers, so that every block size can be launched.
#define SBL_KERNEL(name, Arguments) SBL_BOUNDED_KERNEL(name, Arguments, 1024)

// Makes the kernels NAME_f32 and NAME_f64 from the function template NAME.
#define SBL_REAL_KERNELS(name, Arguments) \
  SBL_KERNEL(name##_f32, Arguments) {     \
    name<float>(args);                    \
  }                                       \
  SBL_KERNEL(name##_f64, Arguments) {     \
    name<double>(args);                   \
  }

template <typename T, unsigned COUNT> struct alignas(sizeof(T) * COUNT) Pack { T elements[COUNT]; };

// These two move as much of a pack as lies before `end`. The rest is loaded as zeros.
template <unsigned COUNT, typename T>
__device__ __forceinline__ Pack<T, COUNT> load_pack(const T *from, sbl_u64 first, sbl_u64 end) {
  if (first + COUNT <= end)
    return load_whole(reinterpret_cast<const Pack<T, COUNT> *>(from + first));
  Pack<T, COUNT> pack;
#pragma unroll
  for (unsigned k = 0; k < COUNT; k++)
    pack.elements[k] = first + k < end ? from[first + k] : T(0);
  return pack;
}

template <typename T, unsigned COUNT>
__device__ __forceinline__ void store_pack(T *to, sbl_u64 first, sbl_u64 end, Pack<T, COUNT> pack) {
  if (first + COUNT <= end)
    return store_whole(reinterpret_cast<Pack<T, COUNT> *>(to + first), pack);
#pragma unroll
  for (unsigned k = 0; k < COUNT; k++)
    if (first + k < end) to[first + k] = pack.elements[k];
}

constexpr unsigned WARP = 32;
constexpr unsigned ALL_LANES = 0xffffffffU;

__device__ inline sbl_u64 grid_thread() {
  return static_cast<sbl_u64>(blockIdx.x) * blockDim.x + threadIdx.x;
}

__device__ inline sbl_u64 grid_threads() {
  return static_cast<sbl_u64>(gridDim.x) * blockDim.x;
}

// Joins the values of the first `width` lanes, which must all call this. Lane 0 gets the result.
template <typename T, typename Join> __device__ T warp_join(T value, unsigned width, Join join) {
  unsigned lanes = ALL_LANES >> (WARP - width);
  for (unsigned offset = WARP / 2; offset > 0; offset /= 2) {
    T other = __shfl_down_sync(lanes, value, offset);
    if (threadIdx.x % WARP + offset < width) value = join(value, other);
  }
  return value;
}

// The same over a block of any size, in a fixed order. Thread 0 gets the result.
template <typename T, typename Join> __device__ T block_join(T value, Join join) {
  __shared__ T of_warps[WARP];
  unsigned warp = threadIdx.x / WARP;
  unsigned warps = (blockDim.x + WARP - 1) / WARP;
  value = warp_join(value, min(WARP, blockDim.x - warp * WARP), join);
  if (warps == 1) return value;

  if (threadIdx.x % WARP == 0) of_warps[warp] = value;
  __syncthreads();
  if (threadIdx.x < warps) value = of_warps[threadIdx.x];
  __syncthreads(); // the next call writes of_warps again
  return threadIdx.x < warps ? warp_join(value, warps, join) : value;
}

__device__ inline double warp_sum(double value, unsigned width = WARP) {
  return warp_join(value, width, [](double a, double b) { return a + b; });
}

__device__ inline double block_sum(double value) {
  return block_join(value, [](double a, double b) { return a + b; });
}
