#include "parallel/reduce.h"

#include "core/cancel.h"
#include "core/integers.h"
#include "cuda/launch.h"

enum { CPU_CHUNK = 1 << 14, GPU_BLOCK = 256, GPU_THREADS = 1 << 16 };

// The parts depend on the length alone, so a sum has the same bits for any number of threads.
sbl_status sbl_reduce(sbl_fold_args args, sbl_device device, sbl_pool *scratch,
                      sbl_scalar *result) {
  args.parts =
      device == SBL_CUDA ? sbl_min(args.count, GPU_THREADS) : sbl_divide_up(args.count, CPU_CHUNK);
  SBL_TRY(SBL_NEW_ON(scratch, device, args.partials, args.parts));
  sbl_scalar *partials = args.partials;
  if (device == SBL_CUDA) {
    SBL_TRY(sbl_cuda_run("reduce", "reduce", (uint32_t)sbl_divide_up(args.parts, GPU_BLOCK),
                         GPU_BLOCK, &args));
    SBL_TRY(sbl_clone(scratch, SBL_CPU, args.partials, device, args.parts * sizeof *partials,
                      &partials));
  } else {
#pragma omp parallel for schedule(static) firstprivate(args) if (args.parts > 1)
    for (uint64_t part = 0; part < args.parts; part++)
      if (!sbl_cancelled())
        partials[part] =
            sbl_fold_range(&args, part * CPU_CHUNK, sbl_min((part + 1) * CPU_CHUNK, args.count), 1);
  }
  *result = partials[0];
  for (uint64_t part = 1; part < args.parts; part++)
    *result = sbl_fold_join(&args, *result, partials[part]);
  return sbl_cancel_status();
}
