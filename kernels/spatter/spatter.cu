// Each thread issues BATCH loads before its first store, which it takes to keep the memory busy.
#include "spatter/spatter_args.h"

constexpr unsigned BATCH = 4;

__device__ inline void put(double *to, double value, int is_atomic) {
  if (is_atomic)
    atomicExch(reinterpret_cast<unsigned long long *>(to),
               static_cast<unsigned long long>(__double_as_longlong(value)));
  else
    *to = value;
}

// A thread's place, which moves by the size of the grid with no division.
struct Place {
  sbl_u64 i, wrapped;
  unsigned j;
};

// Each test is made once for the whole batch, since a branch between two loads would make the
// second wait for the first.
__device__ __forceinline__ void find_positions(const sbl_side &side, sbl_u64 length,
                                               const Place (&places)[BATCH],
                                               sbl_u64 (&positions)[BATCH]) {
#pragma unroll
  for (unsigned k = 0; k < BATCH; k++)
    positions[k] = places[k].j + (side.offsets ? 0 : places[k].wrapped * length);
  if (side.inner) {
#pragma unroll
    for (sbl_u64 &position : positions)
      position = __ldg(side.inner + position);
  }
  if (side.offsets) {
#pragma unroll
    for (unsigned k = 0; k < BATCH; k++)
      positions[k] = __ldg(side.offsets + positions[k]) + side.delta * places[k].i;
  }
}

SBL_KERNEL(spatter_pattern, sbl_pattern_args) {
  const auto length = static_cast<unsigned>(args.length);
  auto place_of = [&](unsigned element) {
    return Place{element / length, element / length % args.wrap, element % length};
  };
  const Place stride = place_of(gridDim.x * blockDim.x);
  const double *source = args.from.data;
  double *target = args.to.data + blockIdx.x % args.to.copies * args.to.copy_stride;
  for (Place at = place_of(blockIdx.x * blockDim.x + threadIdx.x); at.i < args.count;) {
    Place places[BATCH];
    unsigned existing = 0;
#pragma unroll
    for (unsigned k = 0; k < BATCH; k++) {
      existing += at.i < args.count;
      places[k] =
          k == 0 || at.i < args.count ? at : places[0]; // past the end, the first is read again
      unsigned carry = at.j + stride.j >= length;
      at = {at.i + stride.i + carry, at.wrapped + stride.wrapped + carry,
            at.j + stride.j - carry * length};
      if (at.wrapped >= args.wrap) at.wrapped -= args.wrap;
    }
    sbl_u64 positions[BATCH];
    double values[BATCH];
    find_positions(args.from, length, places, positions);
#pragma unroll
    for (unsigned k = 0; k < BATCH; k++)
      values[k] = __ldg(source + positions[k]);
    find_positions(args.to, length, places, positions);
#pragma unroll
    for (unsigned k = 0; k < BATCH; k++) {
      // A store to the dense buffer that the next would overwrite is left out. No source holds the
      // poison, but the test keeps the load.
      bool is_overwritten = !args.to.offsets && k + 1 < existing &&
                            positions[k] == positions[(k + 1) % BATCH] && values[k] != SBL_POISON;
      if (k < existing && !is_overwritten) put(target + positions[k], values[k], args.is_atomic);
    }
  }
}

SBL_KERNEL(spatter_index, sbl_index_args) {
  const sbl_u64 first = static_cast<sbl_u64>(blockIdx.x) * blockDim.x * BATCH + threadIdx.x;
  sbl_u64 indices[BATCH];
  double values[BATCH];
#pragma unroll
  for (unsigned k = 0; k < BATCH; k++)
    indices[k] = __ldcs(args.index + min(first + k * blockDim.x, args.length - 1));
#pragma unroll
  for (unsigned k = 0; k < BATCH; k++)
    values[k] = __ldg(args.from +
                      (args.scatters ? min(first + k * blockDim.x, args.length - 1) : indices[k]));
#pragma unroll
  for (unsigned k = 0; k < BATCH; k++) {
    sbl_u64 e = first + k * blockDim.x;
    if (e < args.length) put(args.to + (args.scatters ? indices[k] : e), values[k], args.is_atomic);
  }
}

struct alignas(16) Pair {
  double first, second;
};

// The length is a multiple of 2 * BATCH.
SBL_BOUNDED_KERNEL(spatter_ceiling, sbl_ceiling_args, SBL_CEILING_BLOCK) {
  const sbl_u64 part = args.length / 2 / BATCH;
  const auto *read = reinterpret_cast<const Pair *>(args.kind == SBL_READ ? args.a : args.b);
  double sum = 0;
#pragma unroll 1
  for (sbl_u64 i = grid_thread(); i < part; i += grid_threads()) {
    Pair pairs[BATCH];
#pragma unroll
    for (unsigned k = 0; k < BATCH; k++)
      pairs[k] = args.kind == SBL_WRITE ? Pair{3, 3} : load_whole(read + i + k * part);
#pragma unroll
    for (unsigned k = 0; k < BATCH && args.kind == SBL_TRIAD; k++) {
      Pair more = load_whole(reinterpret_cast<const Pair *>(args.c) + i + k * part);
      pairs[k] = {pairs[k].first + 3 * more.first, pairs[k].second + 3 * more.second};
    }
#pragma unroll
    for (unsigned k = 0; k < BATCH; k++) {
      sum += pairs[k].first + pairs[k].second;
      if (args.kind != SBL_READ)
        store_whole(reinterpret_cast<Pair *>(args.a) + i + k * part, pairs[k]);
    }
  }
  if (args.kind != SBL_READ) return;
  sum = block_sum(sum);
  if (threadIdx.x == 0) atomicAdd(args.sum, sum);
}
