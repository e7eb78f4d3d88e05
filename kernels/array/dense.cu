#include "array/dense_steps.h"

// A tile goes through shared memory, so that both its reads and its writes run along rows.
template <typename Word> __device__ void transpose(const sbl_transpose_args &args) {
  constexpr unsigned TILE = SBL_TRANSPOSE_TILE;
  constexpr unsigned ROUNDS = TILE * TILE / SBL_DENSE_BLOCK;
  __shared__ Word tile[TILE][TILE + 1]; // the padding spreads a column over the banks
  const sbl_u64 across = (args.columns + TILE - 1) / TILE;
  const sbl_u64 tiles = across * ((args.rows + TILE - 1) / TILE);
  const unsigned lane = threadIdx.x % TILE;
  for (sbl_u64 t = blockIdx.x; t < tiles; t += gridDim.x) {
    const sbl_u64 top = t / across * TILE;
    const sbl_u64 left = t % across * TILE;
    Word words[ROUNDS];
#pragma unroll
    for (unsigned k = 0, i = threadIdx.x / TILE; k < ROUNDS; k++, i += TILE / ROUNDS)
      words[k] = top + i < args.rows && left + lane < args.columns
                     ? __ldcs(static_cast<const Word *>(args.input) + (top + i) * args.columns +
                              left + lane)
                     : 0;
#pragma unroll
    for (unsigned k = 0, i = threadIdx.x / TILE; k < ROUNDS; k++, i += TILE / ROUNDS)
      tile[i][lane] = words[k];
    __syncthreads();
#pragma unroll
    for (unsigned k = 0, j = threadIdx.x / TILE; k < ROUNDS; k++, j += TILE / ROUNDS)
      if (left + j < args.columns && top + lane < args.rows)
        static_cast<Word *>(args.output)[(left + j) * args.rows + top + lane] = tile[lane][j];
    __syncthreads();
  }
}

SBL_BOUNDED_KERNEL(dense_transpose, sbl_transpose_args, SBL_DENSE_BLOCK) {
  if (args.dtype == SBL_F64 || args.dtype == SBL_I64)
    transpose<sbl_u64>(args);
  else
    transpose<sbl_u32>(args);
}

// Neighbouring lanes take neighbouring terms of one row.
SBL_BOUNDED_KERNEL(dense_row_sums, sbl_partial_sum_args, SBL_DENSE_BLOCK) {
  const unsigned lane = threadIdx.x % args.lanes;
  const sbl_u64 in_warp = threadIdx.x % WARP / args.lanes;
  for (sbl_u64 item = grid_thread() / args.lanes; item - in_warp < args.work.items;
       item += grid_threads() / args.lanes) {
    sbl_u64 first = item / args.sums * SBL_ROW_PART_TERMS;
    sbl_scalar sum =
        sbl_add_terms(&args, item, first + lane, first + SBL_ROW_PART_TERMS, args.lanes);
    for (unsigned offset = args.lanes / 2; offset > 0; offset /= 2) {
      sbl_scalar other;
      other.integer = __shfl_xor_sync(ALL_LANES, sum.integer, static_cast<int>(offset));
      sum = sbl_operate(SBL_ADD, sbl_is_integer(args.output_dtype), sum, other);
    }
    if (lane == 0 && item < args.work.items) sbl_store_sum(&args, item, sum);
  }
}
