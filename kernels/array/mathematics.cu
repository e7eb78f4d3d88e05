// The costly operators have a kernel of their own, so that their registers slow no others.
#include "array/map.cuh"

#define COSTLY_REAL_OPERATORS(X) SBL_DIVISIONS(X) SBL_MATHEMATICS(X)

template <typename T, typename U>
__device__ __forceinline__ void map_of_type(const sbl_map_args &args) {
  if constexpr (SBL_IS_REAL(T))
    MAP_LIST(T, T, 1, COSTLY_REAL_OPERATORS);
  else
    // NOLINTNEXTLINE(bugprone-integer-division): integers take the other branch
    MAP_LIST(T, T, 1, SBL_DIVISIONS);
}

SBL_BOUNDED_KERNEL(dense_mathematics, sbl_map_args, SBL_MAP_BLOCK) {
  switch (args.dtype) { SBL_DTYPES(MAP_DTYPE_CASE) }
}
