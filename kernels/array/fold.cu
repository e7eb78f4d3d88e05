// The GPU's reductions. A thread loads BATCH packs before it uses any.
#include "array/fold_args.h"

#define FOLD_TYPE(NAME, TotalType, how, expression)                                            \
  template <typename T, typename Wide> struct Fold_##NAME {                                    \
    using Total = TotalType;                                                                   \
    static constexpr bool HAS_OTHER = SBL_FOLD_HAS_OTHER(SBL_FOLD_##NAME);                     \
    static constexpr unsigned BATCH = SBL_FOLD_##NAME == SBL_FOLD_POWER_SUM ? 1                \
                                      : HAS_OTHER                           ? 2                \
                                                                            : 4;                                         \
    static __device__ __forceinline__ Total join(Total a, Total b) {                           \
      return SBL_JOIN_##how(a, b);                                                             \
    }                                                                                          \
    static __device__ __forceinline__ Total term(const sbl_fold_args &args, T x,               \
                                                 [[maybe_unused]] T y, [[maybe_unused]] T own, \
                                                 [[maybe_unused]] sbl_u64 position) {          \
      [[maybe_unused]] const double power = args.power,                                        \
                                    relative_tolerance = args.relative_tolerance,              \
                                    absolute_tolerance = args.absolute_tolerance;              \
      return static_cast<Total>(expression);                                                   \
    }                                                                                          \
  };
SBL_FOLDS(FOLD_TYPE)
SBL_REAL_FOLDS(FOLD_TYPE)

// Calls use(x, y, at) for the packs at first, first + step, ... below `end`.
template <typename T, typename Fold, unsigned COUNT, typename Use>
__device__ __forceinline__ void for_packs(const sbl_fold_args &args, sbl_u64 first, sbl_u64 end,
                                          sbl_u64 step, Use use) {
  using Loaded = Pack<T, COUNT>;
  auto load = [](const void *values, sbl_u64 at) {
    return load_whole(reinterpret_cast<const Loaded *>(static_cast<const T *>(values) + at));
  };
  constexpr unsigned BATCH = Fold::BATCH;
#pragma unroll 1
  for (; first < end; first += BATCH * step) {
    Loaded xs[BATCH];
    Loaded ys[BATCH] = {};
#pragma unroll
    for (unsigned k = 0; k < BATCH; k++) { // past the end, the first is read again
      const sbl_u64 at = first + k * step < end ? first + k * step : first;
      xs[k] = load(args.from.values, at);
      if constexpr (Fold::HAS_OTHER) ys[k] = load(args.other, at);
    }
#pragma unroll
    for (unsigned k = 0; k < BATCH; k++)
      if (first + k * step < end) use(xs[k].elements, ys[k].elements, first + k * step);
  }
}

template <typename T>
__device__ __forceinline__ T line_number(const sbl_fold_args &args, sbl_u64 line) {
  return args.line_numbers ? static_cast<const T *>(args.line_numbers)[line] : T(0);
}

// Neighbouring lanes take neighbouring packs of a row, and then the elements before and after
// those.
struct Rows {
  template <typename T, typename Fold>
  static __device__ __forceinline__ void run(const sbl_fold_args &args) {
    using Total = typename Fold::Total;
    constexpr unsigned COUNT = SBL_PACK_LENGTH(sizeof(T));
    const unsigned lane = threadIdx.x & (args.lanes - 1);
    const sbl_u64 item = grid_thread() >> (__ffs(static_cast<int>(args.lanes)) - 1);
    const bool exists = item < args.from.rows * args.parts;
    Total total = SBL_SCALAR_AS(Total, args.identity);
    if (exists) {
      const sbl_row_part part = sbl_row_part_at(&args, item);
      const T own = line_number<T>(args, part.row);
      auto add = [&](auto &xs, auto &ys, sbl_u64 at) {
#pragma unroll
        for (unsigned k = 0; k < sizeof xs / sizeof *xs; k++)
          total = Fold::join(total, Fold::term(args, xs[k], ys[k], own, at + k - part.row_start));
      };
      if (part.has_gaps) total = 0;
      const sbl_u64 head = min((part.first + COUNT - 1) / COUNT * COUNT, part.end);
      const sbl_u64 tail = max(part.end / COUNT * COUNT, head);
      for_packs<T, Fold, COUNT>(args, head + lane * COUNT, tail, args.lanes * COUNT, add);
#pragma unroll 1
      for (sbl_u64 loose = part.first + lane; loose < head + part.end - tail; loose += args.lanes) {
        const sbl_u64 at = loose < head ? loose : loose - head + tail;
        const T xs[1] = {static_cast<const T *>(args.from.values)[at]};
        const T ys[1] = {Fold::HAS_OTHER ? static_cast<const T *>(args.other)[at] : T(0)};
        add(xs, ys, at);
      }
    }
    for (unsigned offset = args.lanes / 2; offset > 0; offset /= 2)
      total = Fold::join(
          total, static_cast<Total>(__shfl_xor_sync(ALL_LANES, +total, static_cast<int>(offset))));
    if (exists && lane == 0) static_cast<Total *>(args.totals)[item] = total;
  }
};

// A thread takes a pack of columns, or one, in every `parts`th row. So narrow rows coalesce too.
struct Columns {
  template <typename T, typename Fold, unsigned COUNT>
  static __device__ __forceinline__ void run_packs(const sbl_fold_args &args) {
    using Total = typename Fold::Total;
    const sbl_u64 columns = args.from.columns;
    const sbl_u64 first = grid_thread() * COUNT;
    if (first >= args.parts * columns) return;
    sbl_u64 row = first / columns;
    Total totals[COUNT];
    T owns[COUNT];
#pragma unroll
    for (unsigned k = 0; k < COUNT; k++) {
      totals[k] = SBL_SCALAR_AS(Total, args.identity);
      owns[k] = line_number<T>(args, first - row * columns + k);
    }
    for_packs<T, Fold, COUNT>(
        args, first, args.from.entries, args.parts * columns, [&](auto &xs, auto &ys, sbl_u64) {
#pragma unroll
          for (unsigned k = 0; k < COUNT; k++)
            totals[k] = Fold::join(totals[k], Fold::term(args, xs[k], ys[k], owns[k], row));
          row += args.parts;
        });
#pragma unroll
    for (unsigned k = 0; k < COUNT; k++)
      static_cast<Total *>(args.totals)[first + k] = totals[k];
  }

  template <typename T, typename Fold>
  static __device__ __forceinline__ void run(const sbl_fold_args &args) {
    if (args.from.columns % SBL_PACK_LENGTH(sizeof(T)) == 0)
      run_packs<T, Fold, SBL_PACK_LENGTH(sizeof(T))>(args);
    else
      run_packs<T, Fold, 1>(args);
  }
};

template <typename Way, typename T, typename Wide>
__device__ __forceinline__ void fold_of_type(const sbl_fold_args &args) {
#define RUN_FOLD(NAME, Total, join, term) \
  if (args.fold == SBL_FOLD_##NAME) return Way::template run<T, Fold_##NAME<T, Wide>>(args);
  SBL_FOLDS(RUN_FOLD)
  if constexpr (SBL_IS_REAL(T)) {
    SBL_REAL_FOLDS(RUN_FOLD)
  }
}

template <typename Way> __device__ __forceinline__ void fold(const sbl_fold_args &args) {
#define DTYPE_CASE(dtype, name, T, U, Wide) \
  case dtype: fold_of_type<Way, T, Wide>(args); break;
  switch (args.from.dtype) { SBL_DTYPES(DTYPE_CASE) }
}

SBL_KERNEL(fold_rows, sbl_fold_args) {
  fold<Rows>(args);
}

SBL_KERNEL(fold_columns, sbl_fold_args) {
  fold<Columns>(args);
}
