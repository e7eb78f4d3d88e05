// MTTKRP on OpenMP. The kernels differ in how they keep threads from adding to one row at once.
#include "core/cancel.h"
#include "core/integers.h"
#include "core/threads.h"
#include "parallel/sort.h"
#include "tensor/mttkrp/adder.h"

#include <omp.h>
#include <string.h>

enum { SAMPLES_A_PARTITION = 256, PARTITIONS_A_THREAD = 2, CACHE_LINE = 64, SUM_BYTES = 1 << 14 };

// Copies of the output are cheap while their rows are few beside the entries. They must be fewer
// still in a mode that is by far the longest: it leads BLCO's order, so partitions share few
// chunks.
sbl_status sbl_mttkrp_cpu_choose(sbl_mttkrp_job *job) {
  const sbl_tensor *tensor = job->tensor;
  uint64_t copies = job->partitions ? job->partitions : sbl_threads();
  bool is_longest = true;
  for (int m = 0; m < tensor->blco.order; m++)
    is_longest &= m == job->mode || tensor->dims[m] <= tensor->dims[job->mode] / 2;
  bool copies_are_cheap =
      copies * tensor->dims[job->mode] <= tensor->blco.count / (is_longest ? 64 : 16);
  job->base.kernel = sbl_find_kernel(
      &sbl_mttkrp, copies == 1 || copies_are_cheap ? "privatized" : "partitioned", SBL_CPU);
  return SBL_OK;
}

static sbl_mttkrp_target whole_output(const sbl_mttkrp_job *job, char *out) {
  return (sbl_mttkrp_target){out, 0, (uint32_t)job->tensor->dims[job->mode], UINT32_MAX};
}

static sbl_mttkrp_job *working_job(sbl_mttkrp_job *job) {
  return job->padded ? job->padded : job;
}

sbl_status sbl_mttkrp_prepare_cpu_atomic(void *job) {
  return sbl_mttkrp_reserve_wide_sums(working_job(job), sbl_threads());
}

static sbl_status add_atomically(sbl_mttkrp_job *job) {
  sbl_mttkrp_target target = whole_output(job, job->out.values);
  target.is_atomic = true;
  SBL_TRY(sbl_zero(job->out.values, SBL_CPU, sbl_mttkrp_out_bytes(job)));
#pragma omp parallel
  {
    sbl_adder own = sbl_adder_for(job, target, (uint64_t)omp_get_thread_num());
#pragma omp for schedule(guided)
    for (uint64_t chunk = 0; chunk < job->layout->chunks; chunk++)
      if (!sbl_cancelled()) sbl_add_chunk(&own, chunk);
#pragma omp critical
    sbl_finish_adding(&own);
  }
  return sbl_cancel_status();
}

sbl_status sbl_mttkrp_cpu_atomic(void *job) {
  return sbl_mttkrp_run_padded(job, add_atomically);
}

static void add_elements(const sbl_mttkrp_job *job, char *to, const char *from, size_t bytes) {
  // NOLINTNEXTLINE(bugprone-branch-clone): it cannot see into the loops
  if (job->tensor->dtype == SBL_F32) {
#pragma omp simd
    for (size_t i = 0; i < bytes / sizeof(float); i++)
      ((float *)to)[i] += ((const float *)from)[i];
  } else {
#pragma omp simd
    for (size_t i = 0; i < bytes / sizeof(double); i++)
      ((double *)to)[i] += ((const double *)from)[i];
  }
}

// `privatized`: each partition adds its share of the chunks into an output of its own. The first
// has the real one.

static size_t copy_stride(size_t bytes) {
  return sbl_round_up(bytes, CACHE_LINE) + CACHE_LINE;
}

sbl_status sbl_mttkrp_prepare_privatized(void *context) {
  sbl_mttkrp_job *job = working_job(context);
  if (!job->partitions) job->partitions = sbl_threads();
  SBL_TRY(sbl_mttkrp_reserve_wide_sums(job, job->partitions));
  return sbl_allocate(job->base.scratch, SBL_CPU, job->partitions - 1,
                      copy_stride(sbl_mttkrp_out_bytes(job)), &job->copies);
}

// The shares are several runs of chunks each, since dense and sparse regions differ in cost.
static sbl_status add_to_copies(sbl_mttkrp_job *job) {
  size_t bytes = sbl_mttkrp_out_bytes(job);
  size_t stride = copy_stride(bytes);
  uint64_t partitions = job->partitions;
  uint64_t runs = 16 * partitions;
#pragma omp parallel if (job->layout->chunks > 1)
  {
#pragma omp for schedule(dynamic)
    for (uint64_t p = 0; p < partitions; p++) {
      char *out = p ? (char *)job->copies + (p - 1) * stride : job->out.values;
      memset(out, 0, bytes);
      sbl_adder own = sbl_adder_for(job, whole_output(job, out), p);
      for (uint64_t run = p; run < runs; run += partitions)
        for (uint64_t chunk = sbl_share_start(job->layout->chunks, run, runs),
                      end = sbl_share_start(job->layout->chunks, run + 1, runs);
             chunk < end && !sbl_cancelled(); chunk++)
          sbl_add_chunk(&own, chunk);
      sbl_finish_adding(&own);
    }
#pragma omp for schedule(static) nowait
    for (size_t at = 0; at < bytes; at += SUM_BYTES)
      for (uint64_t p = 1; p < partitions; p++)
        add_elements(job, (char *)job->out.values + at, (char *)job->copies + (p - 1) * stride + at,
                     sbl_min(SUM_BYTES, bytes - at));
  }
  return sbl_cancel_status();
}

sbl_status sbl_mttkrp_privatized(void *job) {
  return sbl_mttkrp_run_padded(job, add_to_copies);
}

// `partitioned`: the entries, in the order of their row and then their chunk, are cut into equal
// parts. So even one heavy row is shared. A part's first row may also be the last one's, and goes
// to a carry. A part reads only the chunks whose boxes reach its rows.

typedef struct sbl_row_cut {
  uint32_t row;
  uint64_t chunk;
} row_cut;

sbl_status sbl_mttkrp_prepare_partitioned(void *context) {
  sbl_mttkrp_job *job = working_job(context);
  const sbl_blco *x = &job->tensor->blco;
  if (!job->partitions)
    job->partitions = sbl_threads() > 1 ? PARTITIONS_A_THREAD * sbl_threads() : 1;
  uint64_t partitions = job->partitions;
  uint64_t count = sbl_min(x->count, partitions * SAMPLES_A_PARTITION);
  sbl_sortable samples = {0};
  SBL_TRY(sbl_mttkrp_reserve_wide_sums(job, partitions));
  SBL_TRY(sbl_allocate(job->base.scratch, SBL_CPU, partitions,
                       copy_stride(sbl_mttkrp_row_bytes(job)), &job->copies));
  SBL_TRY(SBL_NEW(job->base.scratch, job->cuts, partitions + 1));
  SBL_TRY(sbl_mttkrp_sample_rows(job, count, &samples));
  for (uint64_t p = 1; p < partitions && count; p++) {
    uint64_t at = p * count / partitions;
    job->cuts[p] = (row_cut){(uint32_t)samples.keys[at],
                             (uint64_t)samples.values[at] / job->layout->chunk_entries};
  }
  job->cuts[partitions] = (row_cut){(uint32_t)job->tensor->dims[job->mode] - 1, UINT64_MAX};
  return SBL_OK;
}

static void add_partition(const sbl_mttkrp_job *job, uint64_t p) {
  row_cut from = job->cuts[p];
  row_cut to = job->cuts[p + 1];
  size_t row_bytes = sbl_mttkrp_row_bytes(job);
  sbl_adder own =
      sbl_adder_for(job,
                    (sbl_mttkrp_target){job->out.values, from.row, to.row + 1, from.row,
                                        (char *)job->copies + p * copy_stride(row_bytes)},
                    p);
  sbl_mttkrp_target *target = &own.target;
  memset(target->carry, 0, row_bytes);
  memset(target->out + (from.row + 1) * row_bytes, 0, (to.row - from.row) * row_bytes);
  for (uint64_t chunk = 0; chunk < job->layout->chunks && !sbl_cancelled(); chunk++) {
    const sbl_chunk_box *box = &job->layout->boxes[chunk];
    target->first_row = from.row + (chunk < from.chunk);
    target->end_row = to.row + (chunk < to.chunk);
    if (target->first_row < target->end_row && box->least[job->mode] < target->end_row &&
        box->greatest[job->mode] >= target->first_row)
      sbl_add_chunk(&own, chunk);
  }
  sbl_finish_adding(&own);
}

static sbl_status add_partitions(sbl_mttkrp_job *job) {
  size_t row_bytes = sbl_mttkrp_row_bytes(job);
  memset(job->out.values, 0, row_bytes);
#pragma omp parallel for schedule(dynamic)
  for (int p = 0; p < job->partitions; p++)
    add_partition(job, p);
  for (int p = 0; p < job->partitions; p++)
    add_elements(job, (char *)job->out.values + job->cuts[p].row * row_bytes,
                 (char *)job->copies + p * copy_stride(row_bytes), row_bytes);
  return sbl_cancel_status();
}

sbl_status sbl_mttkrp_partitioned(void *job) {
  return sbl_mttkrp_run_padded(job, add_partitions);
}
