#include "tensor/mttkrp/adder.h"

#include "core/integers.h"
#include "core/simd.h"

typedef sbl_mttkrp_loop *loop_pointer;
SBL_SIMD_TABLE(loop_pointer, sbl_mttkrp_loops);

enum { ENTRIES_BETWEEN_SPILLS = 1 << 13 };

sbl_adder sbl_adder_for(const sbl_mttkrp_job *job, sbl_mttkrp_target target, uint64_t partition) {
  uint64_t count = job->heavy_count * job->rank;
  return (sbl_adder){job,
                     target,
                     count ? job->wide_sums + partition * count : NULL,
                     target.first_row,
                     target.end_row,
                     .least_row = UINT32_MAX};
}

static float *sums_of(const sbl_adder *own, uint32_t row) {
  if (row == own->target.shared_row) return (float *)own->target.carry;
  return (float *)own->target.out + row * own->job->rank;
}

static uint32_t heavy_rows_before(const sbl_mttkrp_job *job, uint64_t row) {
  return (uint32_t)sbl_lower_bound(job->heavy_rows, 0, job->heavy_count, row);
}

static void spill(sbl_adder *own) {
  const sbl_mttkrp_job *job = own->job;
  uint32_t end = heavy_rows_before(job, sbl_min(own->most_row + 1, own->end_row));
  for (uint32_t h = heavy_rows_before(job, sbl_max(own->least_row, own->first_row)); h < end; h++) {
    float *sums = sums_of(own, job->heavy_rows[h]);
    for (uint64_t r = 0; r < job->rank; r++) {
      float sum = 0;
      if (own->target.is_atomic) {
        __atomic_exchange(&sums[r], &(float){0}, &sum, __ATOMIC_RELAXED);
      } else {
        sum = sums[r];
        sums[r] = 0;
      }
      own->wide_sums[h * job->rank + r] += sum;
    }
  }
  own->entries = own->most_row = 0;
  own->least_row = UINT32_MAX;
}

void sbl_add_chunk(sbl_adder *own, uint64_t chunk) {
  const sbl_mttkrp_job *job = own->job;
  (*sbl_mttkrp_loops[sbl_simd_level()][job->tensor->dtype == SBL_F64])(job, own->target, chunk);
  if (!own->wide_sums) return;
  const sbl_chunk_box *box = &job->layout->boxes[chunk];
  own->least_row = (uint32_t)sbl_min(own->least_row, box->least[job->mode]);
  own->most_row = (uint32_t)sbl_max(own->most_row, box->greatest[job->mode]);
  own->entries += job->layout->chunk_entries;
  if (own->entries >= ENTRIES_BETWEEN_SPILLS) spill(own);
}

void sbl_finish_adding(const sbl_adder *own) {
  if (!own->wide_sums) return;
  const sbl_mttkrp_job *job = own->job;
  for (uint32_t h = heavy_rows_before(job, own->first_row),
                end = heavy_rows_before(job, own->end_row);
       h < end; h++)
    for (uint64_t r = 0; r < job->rank; r++) {
      float *sum = sums_of(own, job->heavy_rows[h]) + r;
      double *wide = own->wide_sums + h * job->rank + r;
      *sum = (float)(*sum + *wide);
      *wide = 0;
    }
}
