#include "array/making_steps.h"
#include "array/moving_steps.h"
#include "array/multiply_steps.h"
#include "array/order_steps.h"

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
