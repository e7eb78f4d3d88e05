#include "parallel/step.h"

#include "core/cancel.h"
#include "core/integers.h"
#include "cuda/launch.h"

enum { BLOCK = 256, MOST_BLOCKS = 1 << 16 };

sbl_status sbl_run_step(sbl_step step, sbl_device device, const void *arguments) {
  sbl_work work = *(const sbl_work *)arguments;
  uint64_t pieces = sbl_piece_count(work);
  if (device == SBL_CUDA) {
    CUfunction kernel = NULL;
    SBL_TRY(sbl_cuda_find(step.image, step.name, NULL, &kernel));
    return sbl_cuda_launch(kernel, (uint32_t)sbl_min(sbl_divide_up(pieces, BLOCK), MOST_BLOCKS),
                           BLOCK, arguments);
  }
#pragma omp parallel for schedule(guided) if (pieces > 1)
  for (uint64_t p = 0; p < pieces; p++)
    if (!sbl_cancelled()) step.on_host(arguments, sbl_piece_at(work, p));
  return sbl_cancel_status();
}
