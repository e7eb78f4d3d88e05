// PageRank on a GPU. The host queues iterations in batches, and each kernel returns at once when
// the state says that the ranks have converged. Sums are in f64 and in a fixed order, with no
// floating atomics, so the same launch shape gives the same bits on every run.
#include "cuda/kernel.cuh"
#include "graph/pagerank/args.h"

// COUNT edges, `stride` apart. All their sources and shares are asked for before any gather, so the
// batch waits for memory twice. Only a row's last batch tests which of them are `left`.
template <typename Real, bool STREAMING, bool WEIGHTED, unsigned COUNT, bool IS_WHOLE>
__device__ __forceinline__ Real sum_batch(const sbl_u32 *sources, const Real *shares,
                                          const Real *contributions, unsigned stride,
                                          sbl_u32 left) {
  // Edges that a warp reads once and whole are marked to leave the cache before the contributions.
  auto load = [](auto *address) { return STREAMING ? __ldcs(address) : __ldg(address); };
  sbl_u32 source[COUNT];
  Real share[COUNT];
  Real term[COUNT];
#pragma unroll
  for (unsigned k = 0; k < COUNT; k++) {
    bool exists = IS_WHOLE || k * stride < left;
    source[k] = exists ? load(sources + k * stride) : 0;
    share[k] = WEIGHTED && exists ? load(shares + k * stride) : 1;
  }
#pragma unroll
  for (unsigned k = 0; k < COUNT; k++)
    term[k] = IS_WHOLE || k * stride < left ? __ldg(contributions + source[k]) : 0;
  Real sum = 0;
#pragma unroll
  for (unsigned k = 0; k < COUNT; k += 2)
    sum += term[k] * share[k] + term[k + 1] * share[k + 1];
  return sum;
}

template <typename Real, bool STREAMING, bool WEIGHTED>
__device__ __forceinline__ double sum_row(const sbl_u32 *sources, const Real *shares,
                                          const Real *contributions, sbl_u64 e, sbl_u64 end,
                                          unsigned stride) {
  constexpr unsigned BATCH = WEIGHTED && sizeof(Real) == 8 ? 4 : 8; // as the registers allow
  constexpr unsigned LAST_BATCH = 4;
  double sum = 0;
#pragma unroll 1
  for (; e + (BATCH - 1) * stride < end; e += BATCH * stride)
    sum += sum_batch<Real, STREAMING, WEIGHTED, BATCH, true>(
        sources + e, WEIGHTED ? shares + e : nullptr, contributions, stride, 0);
#pragma unroll 1
  for (; e < end; e += LAST_BATCH * stride)
    sum += sum_batch<Real, STREAMING, WEIGHTED, LAST_BATCH, false>(
        sources + e, WEIGHTED ? shares + e : nullptr, contributions, stride,
        static_cast<sbl_u32>(end - e));
  return sum;
}

// The sum over the edges first, first + stride, ... below `end`.
template <typename Real, bool STREAMING>
__device__ double sum_edges(const sbl_u32 *sources, const void *shares, const void *contributions,
                            sbl_u64 first, sbl_u64 end, unsigned stride) {
  const Real *from = static_cast<const Real *>(contributions);
  const Real *share = static_cast<const Real *>(shares);
  return share ? sum_row<Real, STREAMING, true>(sources, share, from, first, end, stride)
               : sum_row<Real, STREAMING, false>(sources, share, from, first, end, stride);
}

template <typename Real> __device__ void pagerank_thread(const sbl_pagerank_sum_args &args) {
  if (args.state->converged) return;
  for (sbl_u64 i = grid_thread(); i < args.count; i += grid_threads()) {
    sbl_u64 row = args.list ? args.list[i] : i;
    static_cast<Real *>(args.sums)[row] = static_cast<Real>(
        sum_edges<Real, false>(args.rows.sources, args.rows.shares, args.contributions,
                               args.rows.offsets[row], args.rows.offsets[row + 1], 1));
  }
}
SBL_REAL_KERNELS(pagerank_thread, sbl_pagerank_sum_args)

template <typename Real> __device__ void pagerank_block(const sbl_pagerank_sum_args &args) {
  if (args.state->converged) return;
  for (sbl_u64 i = blockIdx.x; i < args.count; i += gridDim.x) {
    sbl_u64 row = args.list ? args.list[i] : i;
    double sum = block_sum(sum_edges<Real, false>(
        args.rows.sources, args.rows.shares, args.contributions,
        args.rows.offsets[row] + threadIdx.x, args.rows.offsets[row + 1], blockDim.x));
    if (threadIdx.x == 0) static_cast<Real *>(args.sums)[row] = static_cast<Real>(sum);
  }
}
SBL_REAL_KERNELS(pagerank_block, sbl_pagerank_sum_args)

// Gives rows their new ranks, and keeps one thread's totals.
template <typename Real> class Updater {
public:
  __device__ explicit Updater(const sbl_pagerank_update_args &args)
      : args(args), scale(args.state->scale), gain(sbl_pagerank_gain(args.state)),
        norm(args.state->norm),
        teleport(args.state->iterations < 0 ? nullptr
                                            : static_cast<const Real *>(args.vectors.teleport)),
        teleported(args.state->teleported * (teleport ? 1 : args.state->uniform_share)) {}

  __device__ void update(sbl_u64 row, double sum) {
    const sbl_pagerank_vectors &vectors = args.vectors;
    Real *ranks = static_cast<Real *>(vectors.ranks);
    Real inverse = __ldcs(static_cast<const Real *>(vectors.inverse_degrees) + row);
    Real stored = static_cast<Real>(gain * sum + teleported * (teleport ? teleport[row] : 1));
    double rank = stored;
    double change = fabs(rank - scale * ranks[row]);
    ranks[row] = stored;
    if (vectors.next_contributions)
      static_cast<Real *>(vectors.next_contributions)[row] = stored * inverse;
    sbl_pagerank_add_totals(&totals,
                            {rank, inverse == 0 ? rank : 0, rank * rank,
                             norm == SBL_NORM_L2 ? change * change : change},
                            norm);
  }

  // Every thread of the grid calls this last. The block that finishes last advances the state,
  // which by then no other block reads.
  __device__ void finish() {
    __shared__ bool is_last;
    join_block();
    if (threadIdx.x == 0) {
      args.block_totals[blockIdx.x] = totals;
      __threadfence(); // the totals are visible before the count that announces them
      is_last = atomicAdd(args.finished_blocks, 1U) == gridDim.x - 1;
      __threadfence(); // and the other blocks' totals are read only after that count
    }
    __syncthreads();
    if (!is_last) return;

    totals = {};
    for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x) {
      const sbl_pagerank_totals *from = &args.block_totals[block]; // read past this core's L1
      sbl_pagerank_add_totals(&totals,
                              {__ldcg(&from->sum), __ldcg(&from->dead_end_sum),
                               __ldcg(&from->squares), __ldcg(&from->change)},
                              norm);
    }
    join_block();
    if (threadIdx.x == 0) {
      sbl_pagerank_advance(args.state, totals);
      *args.finished_blocks = 0;
    }
  }

private:
  __device__ void join_warp() {
    for (unsigned offset = WARP / 2; offset > 0; offset /= 2)
      sbl_pagerank_add_totals(&totals,
                              {__shfl_xor_sync(ALL_LANES, totals.sum, offset),
                               __shfl_xor_sync(ALL_LANES, totals.dead_end_sum, offset),
                               __shfl_xor_sync(ALL_LANES, totals.squares, offset),
                               __shfl_xor_sync(ALL_LANES, totals.change, offset)},
                              norm);
  }

  // Leaves the block's totals with thread 0.
  __device__ void join_block() {
    constexpr unsigned WARPS = SBL_PAGERANK_BLOCK / WARP;
    __shared__ sbl_pagerank_totals warp_totals[WARPS];
    join_warp();
    if (threadIdx.x % WARP == 0) warp_totals[threadIdx.x / WARP] = totals;
    __syncthreads();
    for (unsigned warp = 1; threadIdx.x == 0 && warp < WARPS; warp++)
      sbl_pagerank_add_totals(&totals, warp_totals[warp], norm);
  }

  const sbl_pagerank_update_args &args;
  const double scale, gain;
  const sbl_norm norm;
  const Real *const teleport;
  const double teleported;
  sbl_pagerank_totals totals = {};
};

template <typename Real> __device__ void pagerank_update(const sbl_pagerank_update_args &args) {
  if (args.state->converged) return;
  Updater<Real> updater(args);
  const Real *sums = static_cast<const Real *>(args.sums);
  for (sbl_u64 row = grid_thread(); row < args.vectors.vertices; row += grid_threads())
    updater.update(row, sums ? __ldcs(sums + row) : 0);
  updater.finish();
}
SBL_REAL_KERNELS(pagerank_update, sbl_pagerank_update_args)

template <typename Real> __device__ void pagerank_pieces(const sbl_pagerank_classes_args &args) {
  if (args.update.state->converged) return;
  const sbl_pagerank_classes &classes = args.classes;
  for (sbl_u64 piece = blockIdx.x; piece < classes.pieces; piece += gridDim.x) {
    double sum = block_sum(
        sum_edges<Real, true>(classes.sources, classes.shares, args.update.vectors.contributions,
                              classes.piece_offsets[piece] + threadIdx.x,
                              classes.piece_offsets[piece + 1], SBL_PAGERANK_BLOCK));
    if (threadIdx.x == 0) args.piece_sums[piece] = sum;
  }
}
SBL_REAL_KERNELS(pagerank_pieces, sbl_pagerank_classes_args)

// The sums, the update and the totals in one pass. The work is sorted by size, so dealing it round
// the warps in turn balances it.
template <typename Real> __device__ void pagerank_classes(const sbl_pagerank_classes_args &args) {
  if (args.update.state->converged) return;
  const sbl_pagerank_classes &classes = args.classes;
  const unsigned lane = threadIdx.x % WARP;
  const unsigned warps = gridDim.x * (SBL_PAGERANK_BLOCK / WARP);
  Updater<Real> updater(args.update);
  for (sbl_u32 item = grid_thread() / WARP; item < classes.long_rows + classes.slices;
       item += warps) {
    double sum = 0;
    if (item < classes.hubs) {
      sbl_u32 end = classes.first_piece[item + 1];
      for (sbl_u32 piece = classes.first_piece[item] + lane; piece < end; piece += WARP)
        sum += args.piece_sums[piece];
    } else {
      sum =
          sum_edges<Real, true>(classes.sources, classes.shares, args.update.vectors.contributions,
                                classes.offsets[item] + lane, classes.offsets[item + 1], WARP);
    }
    bool is_long = item < classes.long_rows;
    if (is_long) sum = warp_sum(sum);
    sbl_u32 row = is_long ? item : classes.long_rows + (item - classes.long_rows) * WARP + lane;
    if (is_long ? lane > 0 : row >= args.update.vectors.vertices) continue;
    if (!args.is_first_block) sum += __ldcs(args.partial_sums + row);
    if (args.is_last_block)
      updater.update(row, sum);
    else
      args.partial_sums[row] = sum;
  }
  if (args.is_last_block) updater.finish();
}
SBL_REAL_KERNELS(pagerank_classes, sbl_pagerank_classes_args)

template <typename Real> __device__ void pagerank_output(const sbl_pagerank_output_args &args) {
  double factor = 1 / args.state->stored_sum;
  for (sbl_u64 v = grid_thread(); v < args.vertices; v += grid_threads())
    static_cast<Real *>(args.output)[v] = static_cast<Real>(
        factor * static_cast<const Real *>(args.ranks)[args.position ? args.position[v] : v]);
}
SBL_REAL_KERNELS(pagerank_output, sbl_pagerank_output_args)
