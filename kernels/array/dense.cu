#include "array/making_steps.h"
#include "array/moving_steps.h"
#include "array/multiply_steps.h"
#include "array/order_steps.h"

template <typename T, typename Sum>
__device__ __forceinline__ void add_up_by_warp(const sbl_running_args &args) {
  constexpr unsigned BATCH = 4;
  const sbl_u64 item = grid_thread() / WARP;
  const unsigned lane = threadIdx.x % WARP;
  if (item >= args.work.items) return;
  const sbl_piece part = sbl_running_part(&args, item);
  auto *totals = reinterpret_cast<Sum *>(args.totals);
  Sum before = args.output && part.number ? totals[item - 1] : 0;
  for (sbl_u64 first = part.first + lane; first - lane < part.end; first += BATCH * WARP) {
    T terms[BATCH];
#pragma unroll
    for (unsigned k = 0; k < BATCH; k++)
      terms[k] = first + k * WARP < part.end
                     ? __ldg(static_cast<const T *>(args.input) + first + k * WARP)
                     : T(0);
#pragma unroll
    for (unsigned k = 0; k < BATCH; k++) {
      auto sum = static_cast<Sum>(terms[k]);
#pragma unroll
      for (unsigned offset = 1; offset < WARP; offset *= 2) {
        const Sum other = __shfl_up_sync(ALL_LANES, sum, offset);
        if (lane >= offset) sum += other;
      }
      sum += before;
      before = __shfl_sync(ALL_LANES, sum, WARP - 1);
      if (!args.output || first + k * WARP >= part.end) continue;
      if constexpr (SBL_IS_REAL(T)) {
        static_cast<T *>(args.output)[first + k * WARP] = static_cast<T>(sum);
      } else {
        const auto term = static_cast<Sum>(terms[k]);
        static_cast<Sum *>(args.output)[first + k * WARP] = sum;
        if (args.has_wrapped && ((sum ^ (sum - term)) & (sum ^ term)) >> 63)
          sbl_store(args.has_wrapped, 1);
      }
    }
  }
  if (!args.output && lane == 0) totals[item] = before;
}

SBL_KERNEL(dense_warp_running_sums, sbl_running_args) {
#define DTYPE_CASE(dtype, name, T, U, Sum) \
  case dtype: add_up_by_warp<T, Sum>(args); break;
  switch (args.dtype) { SBL_DTYPES(DTYPE_CASE) }
}

// A tile goes through shared memory, so that both its reads and its writes run along rows.
template <typename Word>
__device__ __forceinline__ void transpose(const sbl_transpose_args &args, void *room) {
  constexpr unsigned TILE = SBL_TRANSPOSE_TILE;
  constexpr unsigned STEP = SBL_TRANSPOSE_BLOCK / TILE;
  auto *tile = static_cast<Word(*)[TILE + 1]>(room); // the padding spreads a column over the banks
  const auto down = static_cast<unsigned>((args.rows + TILE - 1) / TILE);
  const sbl_u64 top = static_cast<sbl_u64>(blockIdx.x % down) * TILE;
  const sbl_u64 left = static_cast<sbl_u64>(blockIdx.x / down) * TILE;
  const auto height = static_cast<unsigned>(min(args.rows - top, sbl_u64{TILE}));
  const auto width = static_cast<unsigned>(min(args.columns - left, sbl_u64{TILE}));
  const unsigned lane = threadIdx.x % TILE;
  const unsigned first = threadIdx.x / TILE;
  const Word *from =
      static_cast<const Word *>(args.input) + (top + first) * args.columns + left + lane;
  Word *to = static_cast<Word *>(args.output) + (left + first) * args.rows + top + lane;
  Word words[TILE / STEP];
#pragma unroll
  for (unsigned k = 0; k < TILE / STEP; k++, from += STEP * args.columns)
    words[k] = first + k * STEP < height && lane < width ? __ldg(from) : 0;
#pragma unroll
  for (unsigned k = 0; k < TILE / STEP; k++)
    tile[first + k * STEP][lane] = words[k];
  __syncthreads();
#pragma unroll
  for (unsigned k = 0; k < TILE / STEP; k++, to += STEP * args.rows)
    if (first + k * STEP < width && lane < height) *to = tile[lane][first + k * STEP];
}

SBL_KERNEL(dense_transpose, sbl_transpose_args) {
  __shared__ sbl_u64 room[SBL_TRANSPOSE_TILE * (SBL_TRANSPOSE_TILE + 1)];
  if (args.element_bytes == 8) transpose<sbl_u64>(args, room);
  if (args.element_bytes == 4) transpose<sbl_u32>(args, room);
  if (args.element_bytes == 1) transpose<sbl_u8>(args, room);
}
