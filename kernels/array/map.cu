// Arithmetic, comparisons and conversions.
#include "array/map.cuh"
#include "parallel/atomics.h"

#define CHEAP_OPERATORS(X) SBL_ARITHMETIC(X) SBL_INNER_ARITHMETIC(X)
#define CHEAP_REAL_OPERATORS(X) CHEAP_OPERATORS(X) SBL_REAL_ARITHMETIC(X)

template <typename T, typename U>
__device__ __forceinline__ void map_of_type(const sbl_map_args &args) {
  if (sbl_is_comparison(args.operation))
    MAP_LIST(sbl_i32, T, SBL_MAP_PACKS, SBL_COMPARISONS);
  else if (args.operation == SBL_WHERE)
    MAP_LIST(T, sbl_i32, SBL_MAP_PACKS, SBL_SELECTION);
  else if constexpr (SBL_IS_REAL(T))
    MAP_LIST(T, T, SBL_MAP_PACKS, CHEAP_REAL_OPERATORS);
  else
    MAP_LIST(T, T, SBL_MAP_PACKS, CHEAP_OPERATORS);
}

SBL_BOUNDED_KERNEL(dense_map, sbl_map_args, SBL_MAP_BLOCK) {
  switch (args.dtype) { SBL_DTYPES(MAP_DTYPE_CASE) }
}

template <typename From, typename To>
__device__ __forceinline__ void convert(const sbl_convert_args &args) {
  constexpr unsigned COUNT = SBL_PACK_LENGTH(sizeof(From) > sizeof(To) ? sizeof(From) : sizeof(To));
  const auto *input = static_cast<const From *>(args.input);
  const sbl_u64 start =
      (static_cast<sbl_u64>(blockIdx.x) * SBL_MAP_PACKS * SBL_MAP_BLOCK + threadIdx.x) * COUNT;
  Pack<From, COUNT> given[SBL_MAP_PACKS];
#pragma unroll
  for (unsigned p = 0; p < SBL_MAP_PACKS; p++)
    given[p] = load_pack<COUNT>(input, start + p * SBL_MAP_BLOCK * COUNT, args.count);
  sbl_u64 after_misfit = 0;
#pragma unroll
  for (unsigned p = 0; p < SBL_MAP_PACKS; p++) {
    const sbl_u64 first = start + p * SBL_MAP_BLOCK * COUNT;
    Pack<To, COUNT> made;
#pragma unroll
    for (unsigned k = 0; k < COUNT; k++) {
      const From x = given[p].elements[k];
      const bool fits = SBL_FITS(From, To, x);
      if (!fits && !after_misfit) after_misfit = args.count - first - k;
      made.elements[k] = static_cast<To>(fits || SBL_IS_REAL(To) ? x : 0);
    }
    store_pack(static_cast<To *>(args.output), first, args.count, made);
  }
  if (after_misfit && args.after_misfit) sbl_raise_to(args.after_misfit, after_misfit);
}

template <typename From>
__device__ __forceinline__ void convert_from(const sbl_convert_args &args) {
#define TARGET_CASE(dtype, name, To, Wrapping, Sum) \
  case dtype: convert<From, To>(args); break;
  switch (args.to) { SBL_DTYPES(TARGET_CASE) }
}

SBL_BOUNDED_KERNEL(dense_convert, sbl_convert_args, SBL_MAP_BLOCK) {
#define SOURCE_CASE(dtype, name, From, Wrapping, Sum) \
  case dtype: convert_from<From>(args); break;
  switch (args.from) { SBL_DTYPES(SOURCE_CASE) }
}
