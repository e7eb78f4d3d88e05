// A warp takes 32 neighbouring entries at a time, one a lane. A group of `lanes` lanes then goes
// through its own entries together, so that each row of v is one coalesced read.
#include "cuda/kernel.cuh"
#include "sparse/sddmm/args.h"

template <typename Real, unsigned COUNT> __device__ void sddmm(const sbl_sddmm_args &args) {
  using Part = Pack<Real, COUNT>;
  constexpr unsigned BATCH = 2;
  const sbl_u64 packs = args.width / COUNT;
  const auto lanes = static_cast<int>(args.lanes);
  const unsigned lane = threadIdx.x & (lanes - 1);
  const sbl_u64 first = grid_thread() / WARP * SBL_SDDMM_WARP_ENTRIES;
  const sbl_u64 end = min(first + SBL_SDDMM_WARP_ENTRIES, args.s.entries);
  sbl_u64 line = 0;
  for (sbl_u64 at = first; at < end; at += WARP) {
    const sbl_u64 e = min(at + threadIdx.x % WARP, end - 1);
    const sbl_u32 column = __ldcs(args.s.indices + e);
    const Real value = __ldcs(static_cast<const Real *>(args.s.values) + e);
    const auto row = static_cast<sbl_u32>(sbl_entry_line(&args.s, line, e));
    __syncwarp(); // the searches differ in length
    line = __shfl_sync(ALL_LANES, row, WARP - 1);
    double own = 0;
    for (int turn = 0; turn < lanes; turn += BATCH) {
      const Part *xs[BATCH];
      const Part *ys[BATCH];
      double sums[BATCH] = {};
#pragma unroll
      for (unsigned k = 0; k < BATCH; k++) {
        xs[k] = static_cast<const Part *>(args.u) +
                __shfl_sync(ALL_LANES, row, turn + k, lanes) * packs;
        ys[k] = static_cast<const Part *>(args.v) +
                __shfl_sync(ALL_LANES, column, turn + k, lanes) * packs;
      }
#pragma unroll 2
      for (sbl_u64 pack = lane; pack < packs; pack += lanes) {
#pragma unroll
        for (unsigned k = 0; k < BATCH; k++) {
          const Part x = load_whole(xs[k] + pack);
          const Part y = load_whole(ys[k] + pack);
          Real sum = 0;
#pragma unroll
          for (unsigned j = 0; j < COUNT; j++)
            sum += x.elements[j] * y.elements[j];
          sums[k] += sum;
        }
      }
#pragma unroll
      for (unsigned k = 0; k < BATCH; k++) {
        auto sum = static_cast<Real>(sums[k]);
        for (int offset = lanes / 2; offset > 0; offset /= 2)
          sum += __shfl_xor_sync(ALL_LANES, sum, offset);
        if (lane == turn + k) own = sum;
      }
    }
    if (at + threadIdx.x % WARP < end)
      static_cast<Real *>(args.out)[e] = static_cast<Real>(value * own);
  }
}

template <typename Real> __device__ void sddmm_single(const sbl_sddmm_args &args) {
  sddmm<Real, 1>(args);
}

SBL_REAL_KERNELS(sddmm_single, sbl_sddmm_args)

// From sm_100 on, this one needs a few registers over 64.
SBL_BOUNDED_KERNEL(sddmm_packed_f32, sbl_sddmm_args, 3 * SBL_SDDMM_BLOCK) {
  sddmm<float, 4>(args);
}

SBL_KERNEL(sddmm_packed_f64, sbl_sddmm_args) {
  sddmm<double, 2>(args);
}
