// The factors and values are of the type Real, and the output of the type Sum.
#include "tensor/mttkrp/args.h"

constexpr unsigned WARPS = SBL_MTTKRP_BLOCK / WARP;
constexpr sbl_u32 NONE = ~0U;

template <typename Real>
__device__ const Real *factor_row(const sbl_mttkrp_args &args, int mode, sbl_u32 row) {
  return static_cast<const Real *>(args.factors[mode]) + static_cast<sbl_u64>(row) * args.rank;
}

// `atomic`: `lanes` threads take an entry, and each adds its columns' terms to the output.
template <typename Real, typename Sum = Real>
__device__ void mttkrp_atomic(const sbl_mttkrp_args &args) {
  const sbl_blco &x = args.x;
  for (sbl_u64 e = grid_thread() / args.lanes; e < x.count; e += grid_threads() / args.lanes) {
    const sbl_blco_block *block = sbl_blco_block_of(&x, x.first + e);
    sbl_u64 key = __ldcs(x.keys + e);
    sbl_u64 row = sbl_blco_index(&x, block, key, args.mode);
    for (sbl_u32 r = threadIdx.x % args.lanes; r < args.rank; r += args.lanes) {
      Real term = __ldcs(static_cast<const Real *>(x.values) + e);
      for (int m = 0; m < x.order; m++)
        if (m != args.mode)
          term *= __ldg(factor_row<Real>(args, m, sbl_blco_index(&x, block, key, m)) + r);
      atomicAdd(static_cast<Sum *>(args.out) + row * args.rank + r, static_cast<Sum>(term));
    }
  }
}

// A warp's 32 entries, with those of one output row together. Past the end, the row is NONE.
template <typename Real> struct Tile {
  sbl_u32 indices[SBL_MAX_ORDER][WARP];
  sbl_u32 slots[WARP]; // in the block's cache, or NONE
  Real values[WARP];
};

// Each lane's place once the lanes with equal rows, its `peers`, stand together.
__device__ inline unsigned grouped_place(unsigned peers) {
  unsigned lane = threadIdx.x % WARP;
  unsigned leader = __ffs(static_cast<int>(peers)) - 1;
  unsigned through_own = lane == leader ? __popc(peers) : 0;
#pragma unroll
  for (unsigned offset = 1; offset < WARP; offset *= 2) {
    unsigned other = __shfl_up_sync(ALL_LANES, through_own, offset);
    if (lane >= offset) through_own += other;
  }
  return __shfl_sync(ALL_LANES, through_own, static_cast<int>(leader)) - __popc(peers >> lane);
}

// A slot of the cache belongs to the first row that asks for it, which favours the common rows.
template <typename Real, bool CACHES>
__device__ void stage(const sbl_mttkrp_args &args, sbl_u64 e, sbl_u32 *tags, Tile<Real> &tile) {
  const sbl_blco &x = args.x;
  bool exists = e < x.count;
  e = min(e, x.count - 1);
  const sbl_blco_block *block = sbl_blco_block_of(&x, x.first + e);
  sbl_u64 key = __ldcs(x.keys + e);
  Real value = __ldcs(static_cast<const Real *>(x.values) + e);
  sbl_u32 row = exists ? sbl_blco_index(&x, block, key, args.mode) : NONE;
  unsigned peers = __match_any_sync(ALL_LANES, row);
  unsigned place = grouped_place(peers);
  for (int m = 0; m < x.order; m++)
    tile.indices[m][place] = m == args.mode ? row : sbl_blco_index(&x, block, key, m);
  tile.values[place] = value;
  if (!CACHES) return;
  int leader = __ffs(static_cast<int>(peers)) - 1;
  sbl_u32 slot = NONE;
  if (exists && args.slots && threadIdx.x % WARP == static_cast<unsigned>(leader)) {
    sbl_u32 owner = atomicCAS(tags + row % args.slots, NONE, row);
    if (owner == NONE || owner == row) slot = row % args.slots;
  }
  tile.slots[place] = __shfl_sync(ALL_LANES, slot, leader);
}

// The lanes become columns. Each team of `lanes` takes as many of the tile's entries, BATCH at a
// time so that their loads overlap, and issues one atomic for each run of a row.
template <typename Real, bool CACHES, typename Sum>
__device__ void add_tile(const sbl_mttkrp_args &args, const Tile<Real> &tile, Sum *out,
                         Sum *cache) {
  constexpr unsigned BATCH = 4; // at most the least of `lanes`
  const unsigned first = threadIdx.x % WARP & ~(args.lanes - 1);
  const unsigned end = first + args.lanes;
  const sbl_u32 *rows = tile.indices[args.mode];
  for (sbl_u32 r = threadIdx.x & (args.lanes - 1); r < args.rank; r += args.lanes) {
    Real sum = 0;
    for (unsigned at = first; at < end; at += BATCH) {
      Real terms[BATCH];
#pragma unroll
      for (unsigned k = 0; k < BATCH; k++)
        terms[k] = tile.values[at + k];
      for (int m = 0; m < args.x.order; m++) {
        if (m == args.mode) continue;
#pragma unroll
        for (unsigned k = 0; k < BATCH; k++)
          terms[k] *= __ldg(factor_row<Real>(args, m, tile.indices[m][at + k]) + r);
      }
#pragma unroll
      for (unsigned k = 0; k < BATCH; k++) {
        sbl_u32 row = rows[at + k];
        sum += terms[k];
        if (at + k + 1 < end && rows[at + k + 1] == row) continue;
        if (CACHES && tile.slots[at + k] != NONE)
          atomicAdd(cache + tile.slots[at + k] * args.rank + r, static_cast<Sum>(sum));
        else if (row != NONE)
          atomicAdd(out + static_cast<sbl_u64>(row) * args.rank + r, static_cast<Sum>(sum));
        sum = 0;
      }
    }
  }
}

// A block takes one stretch of the entries, whose rows are near each other in every mode.
template <typename Real, bool CACHES, typename Sum>
__device__ void add_stretch(const sbl_mttkrp_args &args, Sum *out, Sum *cache, sbl_u32 *tags) {
  __shared__ Tile<Real> tiles[WARPS];
  Tile<Real> &tile = tiles[threadIdx.x / WARP];
  sbl_u64 rounds = (args.x.count + grid_threads() - 1) / grid_threads();
  sbl_u64 e = blockIdx.x * rounds * SBL_MTTKRP_BLOCK + threadIdx.x;
  for (; rounds > 0 && e - threadIdx.x % WARP < args.x.count; rounds--, e += SBL_MTTKRP_BLOCK) {
    stage<Real, CACHES>(args, e, tags, tile);
    __syncwarp();
    add_tile<Real, CACHES>(args, tile, out, cache);
    __syncwarp();
  }
}

// `register` and `batched`, which differ in what one launch covers.
template <typename Real, typename Sum = Real>
__device__ void mttkrp_register(const sbl_mttkrp_args &args) {
  add_stretch<Real, false, Sum>(args, static_cast<Sum *>(args.out), nullptr, nullptr);
}

template <typename Real, typename Sum = Real>
__device__ void mttkrp_hierarchical(const sbl_mttkrp_args &args) {
  Sum *out = static_cast<Sum *>(args.out) + blockIdx.x % args.partitions * args.copy_elements;
  Sum *cache = dynamic_shared<Sum>();
  const sbl_u32 cached = args.slots * args.rank;
  auto *tags = reinterpret_cast<sbl_u32 *>(cache + cached);
  for (sbl_u32 i = threadIdx.x; i < cached; i += SBL_MTTKRP_BLOCK)
    cache[i] = 0;
  for (sbl_u32 i = threadIdx.x; i < args.slots; i += SBL_MTTKRP_BLOCK)
    tags[i] = NONE;
  __syncthreads();
  add_stretch<Real, true>(args, out, cache, tags);
  __syncthreads();
  for (sbl_u32 i = threadIdx.x; i < cached; i += SBL_MTTKRP_BLOCK) {
    sbl_u32 row = tags[i / args.rank];
    if (row != NONE)
      atomicAdd(out + static_cast<sbl_u64>(row) * args.rank + i % args.rank, cache[i]);
  }
}

#define MTTKRP_KERNELS(name)                  \
  SBL_REAL_KERNELS(name, sbl_mttkrp_args)     \
  SBL_KERNEL(name##_mixed, sbl_mttkrp_args) { \
    name<float, double>(args);                \
  }

MTTKRP_KERNELS(mttkrp_atomic)
MTTKRP_KERNELS(mttkrp_register)
MTTKRP_KERNELS(mttkrp_hierarchical)
