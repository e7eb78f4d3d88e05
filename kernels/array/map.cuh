// The loop of the element-wise kernels. A thread loads all its packs before it uses any.
#pragma once

#include "array/map_args.h"
#include "cuda/kernel.cuh"

template <typename T, unsigned COUNT>
__device__ __forceinline__ Pack<T, COUNT> load_operand(const sbl_map_args &args,
                                                       const sbl_operand &operand, sbl_u64 first) {
  using Loaded = Pack<T, COUNT>;
  const T *data = static_cast<const T *>(operand.data);
  const bool is_whole = operand.column_step && operand.row_step == args.columns;
  if (data && is_whole && first + COUNT <= args.count)
    return load_whole(reinterpret_cast<const Loaded *>(data + first));
  Loaded pack;
  sbl_u64 row = 0;
  if (data && !is_whole) // a division of 64 bits would take longer than the loads
    row = args.count >> 32 ? first / args.columns
                           : static_cast<sbl_u32>(first) / static_cast<sbl_u32>(args.columns);
  sbl_u64 column = first - row * args.columns;
#pragma unroll
  for (unsigned k = 0; k < COUNT; k++) {
    pack.elements[k] = !data ? SBL_SCALAR_AS(T, operand.constant)
                       : first + k < args.count
                           ? data[row * operand.row_step + column * operand.column_step]
                           : T(1);
    if (++column == args.columns) column = 0, row++;
  }
  return pack;
}

// `apply` turns three packs into one.
template <typename Out, typename First, typename T, unsigned PACKS, typename Apply>
__device__ __forceinline__ void map_packs(const sbl_map_args &args, Apply apply) {
  constexpr unsigned COUNT = SBL_PACK_LENGTH(sizeof(T) > sizeof(Out) ? sizeof(T) : sizeof(Out));
  const sbl_u64 start =
      (static_cast<sbl_u64>(blockIdx.x) * PACKS * SBL_MAP_BLOCK + threadIdx.x) * COUNT;
  Pack<First, COUNT> xs[PACKS];
  Pack<T, COUNT> ys[PACKS];
  Pack<T, COUNT> zs[PACKS];
#pragma unroll
  for (unsigned p = 0; p < PACKS; p++) {
    const sbl_u64 first = start + p * SBL_MAP_BLOCK * COUNT;
    xs[p] = load_operand<First, COUNT>(args, args.operands[0], first);
    ys[p] = load_operand<T, COUNT>(args, args.operands[1], first);
    zs[p] = load_operand<T, COUNT>(args, args.operands[2], first);
  }
#pragma unroll
  for (unsigned p = 0; p < PACKS; p++) {
    const sbl_u64 first = start + p * SBL_MAP_BLOCK * COUNT;
    if (first >= args.count) return;
    Pack<Out, COUNT> made = {};
    apply(made.elements, xs[p].elements, ys[p].elements, zs[p].elements);
    store_pack(static_cast<Out *>(args.output), first, args.count, made);
  }
}

#define OPERATOR_CASE(NAME, name, operands, expression)                           \
  case SBL_##NAME:                                                                \
    _Pragma("unroll") for (unsigned k = 0; k < sizeof made / sizeof *made; k++) { \
      [[maybe_unused]] const auto x = xs[k];                                      \
      [[maybe_unused]] const T y = ys[k], z = zs[k];                              \
      made[k] = (expression);                                                     \
    }                                                                             \
    break;

// Runs the operation, if it is in the list, with the names T and U in scope.
#define MAP_LIST(Out, First, PACKS, list)                                               \
  map_packs<Out, First, T, PACKS>(args, [&](auto &made, auto &xs, auto &ys, auto &zs) { \
    switch (args.operation) { list(OPERATOR_CASE) default : break; }                    \
  })

#define MAP_DTYPE_CASE(dtype, name, T, U, Sum) \
  case dtype: map_of_type<T, U>(args); break;
