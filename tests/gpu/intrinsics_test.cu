#include "cuda/kernel.cuh"
#include "intrinsics_test.h"

// Whether the mask holds the caller, no lane of the other branch, and only lanes that got the same.
__device__ bool active_mask_is_sound(unsigned lane) {
  if (lane % 2) return true;
  unsigned mask = __activemask();
  return (mask >> lane & 1) && !(mask & 0xaaaaaaaaU) && __match_any_sync(mask, mask) == mask;
}

__device__ unsigned after_atomics(unsigned *words, unsigned thread) {
  atomicAdd(&words[0], 3U);
  atomicSub(&words[1], 1U);
  atomicOr(&words[2], 1U << thread % 8);
  atomicXor(&words[3], thread + 1);
  atomicMax(&words[4], thread);
  atomicMin(reinterpret_cast<int *>(&words[5]), -static_cast<int>(thread));
  if (atomicCAS(&words[6], 0U, 5U) == 0) atomicAdd(&words[7], 1U);
  if (atomicExch(&words[8], 0xffU) == 0) atomicAdd(&words[7], 1U);
  __threadfence();
  __syncthreads();
  if (thread == 8) atomicAnd(&words[8], 0x0fU);
  return __ldcg(&words[thread % ATOMIC_WORDS == 8 && thread != 8 ? 0 : thread % ATOMIC_WORDS]);
}

__device__ unsigned long long evaluate(const intrinsic_args &args) {
  __shared__ unsigned exchange[TEST_BLOCK];
  const unsigned thread = threadIdx.x;
  const unsigned lane = thread % WARP;
  switch (args.which) {
    case SHUFFLE: return __shfl_sync(ALL_LANES, thread, static_cast<int>(lane * 7 + 33));
    case SHUFFLE_IN_EIGHTS: return __shfl_sync(ALL_LANES, thread, 11, 8);
    case SHUFFLE_UP: return __shfl_up_sync(ALL_LANES, thread, 3);
    case SHUFFLE_UP_IN_EIGHTS: return __shfl_up_sync(ALL_LANES, thread, 3, 8);
    case SHUFFLE_DOWN: return __shfl_down_sync(ALL_LANES, thread, 5);
    case SHUFFLE_DOWN_IN_EIGHTS: return __shfl_down_sync(ALL_LANES, thread, 5, 8);
    case SHUFFLE_XOR: return __shfl_xor_sync(ALL_LANES, thread, 21);
    case SHUFFLE_XOR_IN_EIGHTS: return __shfl_xor_sync(ALL_LANES, thread, 9, 8);
    case SHUFFLE_DOUBLE:
      return static_cast<unsigned long long>(__shfl_xor_sync(ALL_LANES, 0x1p50 + thread, 1));
    case SHUFFLE_AMONG_ODD_LANES: return lane % 2 ? __shfl_sync(0xaaaaaaaaU, thread, 31) : 0;
    case BALLOT: return __ballot_sync(ALL_LANES, thread % 3 == 0);
    case BALLOT_IN_HALVES: return __ballot_sync(lane < 16 ? 0xffffU : 0xffff0000U, lane % 2);
    case BALLOT_AFTER_EXITS: return lane < 20 ? __ballot_sync(ALL_LANES, 1) : 0;
    case ANY: return __any_sync(ALL_LANES, thread == 40) != 0;
    case ALL: return __all_sync(ALL_LANES, thread != 40) != 0;
    case MATCH_ANY: return __match_any_sync(ALL_LANES, (1ULL << 40) * (lane / 4));
    case REDUCE_OR:
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800 // it is not there, and sbl does without
      return lane < 16 ? 0xffffU : 0xffff0000U;
#else
      return __reduce_or_sync(lane < 16 ? 0xffffU : 0xffff0000U, 1U << lane);
#endif
    case SYNCWARP:
      exchange[thread] = thread;
      __syncwarp();
      return exchange[thread ^ 31];
    case ACTIVE_MASK: return active_mask_is_sound(lane);
    case BARRIER_COUNT: return __syncthreads_count(thread % 3 == 0);
    case BARRIER_OR: return __syncthreads_or(thread == 40) != 0;
    case BARRIER_AND: return __syncthreads_and(thread != 40) != 0;
    case BIT_COUNTS:
      return __popc(thread) + 100 * __ffs(static_cast<int>(thread)) +
             10000 * __clz(static_cast<int>(thread)) +
             1000000ULL * (__popcll(~0ULL >> thread) + __ffsll(1LL << thread % 63) +
                           __clzll(1LL << thread % 63));
    case ATOMICS: return after_atomics(args.words, thread);
    case WARP_SUM: {
      double sum = lane < 13 ? warp_sum(thread, 13) : 0;
      return lane == 0 ? static_cast<unsigned long long>(sum) : 0;
    }
    case BLOCK_SUM: {
      double sum = block_sum(thread);
      sum += block_sum(1000);
      return thread == 0 ? static_cast<unsigned long long>(sum) : 0;
    }
    default:
      dynamic_shared<unsigned>()[thread] = thread;
      __syncthreads();
      return dynamic_shared<unsigned>()[TEST_BLOCK - 1 - thread];
  }
}

SBL_KERNEL(try_intrinsic, intrinsic_args) {
  // The later lanes must really have ended, not only be waiting further on.
  if (args.which == BALLOT_AFTER_EXITS && threadIdx.x % WARP >= 20) return;
  args.results[threadIdx.x] = evaluate(args);
}
