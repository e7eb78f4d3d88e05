#include "cuda/kernel.cuh"
#include "parallel/reduce_args.h"

SBL_KERNEL(reduce, sbl_fold_args) {
  sbl_u64 part = grid_thread();
  if (part < args.parts) args.partials[part] = sbl_fold_range(&args, part, args.count, args.parts);
}
