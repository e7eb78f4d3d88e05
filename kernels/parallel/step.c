#include "parallel/step.h"

#include "core/cancel.h"
#include "core/integers.h"
#include "core/threads.h"
#include "cuda/launch.h"

enum { BLOCK = 256, MOST_BLOCKS = 1 << 16 };

// Even a parallel region of one thread takes longer than a small loop.
sbl_status sbl_share_evenly(sbl_work work, sbl_u64 terms,
                            void (*body)(const void *arguments, sbl_piece piece),
                            const void *arguments) {
  if (sbl_team_for(work.items * terms) == 1) {
    for (uint64_t p = 0; p * work.grain < work.items && !sbl_cancelled(); p++)
      body(arguments, sbl_piece_at(work, p));
    return sbl_cancel_status();
  }
  uint64_t pieces = sbl_piece_count(work);
#pragma omp parallel for schedule(static)
  for (uint64_t p = 0; p < pieces; p++)
    if (!sbl_cancelled()) body(arguments, sbl_piece_at(work, p));
  return sbl_cancel_status();
}

sbl_status sbl_run_step(sbl_step step, sbl_device device, const void *arguments) {
  sbl_work work = *(const sbl_work *)arguments;
  uint64_t pieces = sbl_piece_count(work);
  uint32_t blocks = (uint32_t)sbl_min(sbl_divide_up(pieces * step.lanes, BLOCK), MOST_BLOCKS);
  if (device == SBL_CUDA) return sbl_cuda_run(step.image, step.name, blocks, BLOCK, arguments);
  if (pieces <= 1) return sbl_share_evenly(work, 0, step.on_host, arguments);
#pragma omp parallel for schedule(guided)
  for (uint64_t p = 0; p < pieces; p++)
    if (!sbl_cancelled()) step.on_host(arguments, sbl_piece_at(work, p));
  return sbl_cancel_status();
}
