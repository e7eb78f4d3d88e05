#include "array/element.h"
#include "cuda/kernel.cuh"

SBL_KERNEL(array_fold, sbl_fold_args) {
  sbl_u64 part = grid_thread();
  if (part < args.parts) args.partials[part] = sbl_fold_range(&args, part, args.count, args.parts);
}
