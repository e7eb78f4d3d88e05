#include "parallel/step.h"

#include "core/cancel.h"
#include "core/integers.h"
#include "cuda/launch.h"

enum { BLOCK = 256, MOST_BLOCKS = 1 << 16 };

sbl_status sbl_run_step(sbl_step step, sbl_device device, const void *arguments) {
  sbl_work work = *(const sbl_work *)arguments;
  uint64_t pieces = sbl_piece_count(work);
  uint32_t blocks = (uint32_t)sbl_min(sbl_divide_up(pieces * step.lanes, BLOCK), MOST_BLOCKS);
  if (device == SBL_CUDA) return sbl_cuda_run(step.image, step.name, blocks, BLOCK, arguments);
#pragma omp parallel for schedule(guided) if (pieces > 1)
  for (uint64_t p = 0; p < pieces; p++)
    if (!sbl_cancelled()) step.on_host(arguments, sbl_piece_at(work, p));
  return sbl_cancel_status();
}
