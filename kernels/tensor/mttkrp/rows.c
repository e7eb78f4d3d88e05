// How a mode's entries are spread over its rows, judged from a sample.
#include "core/integers.h"
#include "core/random.h"
#include "tensor/mttkrp/layout.h"

// An f32 sum of 2^15 terms is within 0.05% even if every rounding goes the same way. A row that
// long is missed once in a thousand times, and one twice as long never.
enum { ENTRIES_A_SAMPLE = 1024, HEAVY_SAMPLES = 16 };

sbl_status sbl_mttkrp_sample_rows(const sbl_mttkrp_job *job, uint64_t count,
                                  sbl_sortable *samples) {
  const sbl_blco *x = &job->tensor->blco;
  SBL_TRY(sbl_sortable_resize(samples, job->base.scratch, count, true));
  for (uint64_t i = 0; i < count; i++) {
    uint64_t first = sbl_share_start(x->count, i, count);
    uint64_t entry = first + sbl_random_below(sbl_random(0, SBL_STREAM_ROWS, i, 0),
                                              sbl_share_start(x->count, i + 1, count) - first);
    samples->keys[i] = sbl_blco_index(x, sbl_blco_block_of(x, entry), x->keys[entry], job->mode);
    samples->values[i] = (double)entry;
  }
  return sbl_radix_sort(samples, 0, sbl_bit_width(job->tensor->dims[job->mode]));
}

sbl_status sbl_mttkrp_find_heavy_rows(sbl_mttkrp_job *job) {
  uint64_t count = job->tensor->blco.count / ENTRIES_A_SAMPLE;
  if (job->tensor->dtype != SBL_F32 || count < HEAVY_SAMPLES) return SBL_OK;
  sbl_sortable samples = {0};
  SBL_TRY(sbl_mttkrp_sample_rows(job, count, &samples));
  SBL_TRY(SBL_NEW(job->base.scratch, job->heavy_rows, count / HEAVY_SAMPLES));
  for (uint64_t i = 0, run = 0; i < count; i++) {
    run = i > 0 && samples.keys[i] == samples.keys[i - 1] ? run + 1 : 1;
    if (run == HEAVY_SAMPLES) job->heavy_rows[job->heavy_count++] = (uint32_t)samples.keys[i];
  }
  return SBL_OK;
}
