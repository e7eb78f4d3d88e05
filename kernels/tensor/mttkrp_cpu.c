// MTTKRP on OpenMP. The kernels differ in how they keep threads from adding to one row at once.
#include "core/cancel.h"
#include "core/integers.h"
#include "core/random.h"
#include "core/simd.h"
#include "core/sort.h"
#include "core/threads.h"
#include "tensor/mttkrp_loops.h"

#include <string.h>

typedef sbl_mttkrp_loop *loop_pointer;
SBL_SIMD_TABLE(loop_pointer, sbl_mttkrp_loops);

enum { SAMPLES_A_PARTITION = 256, PARTITIONS_A_THREAD = 2, CACHE_LINE = 64, SUM_BYTES = 1 << 14 };

static sbl_mttkrp_loop *loop_for(const sbl_mttkrp_job *job) {
  return *sbl_mttkrp_loops[sbl_simd_level()][job->tensor->dtype == SBL_F64];
}

static sbl_chunk_box box_around(const sbl_tensor *tensor, uint64_t first, uint64_t end) {
  sbl_chunk_box box = {0};
  uint64_t indices[SBL_CHUNK_ENTRIES];
  for (int mode = 0; mode < tensor->blco.order; mode++) {
    sbl_tensor_indices(tensor, mode, first, end, 0, indices);
    box.least[mode] = UINT32_MAX;
    for (uint64_t i = 0; i < end - first; i++) {
      box.least[mode] = (uint32_t)sbl_min(box.least[mode], indices[i]);
      box.greatest[mode] = (uint32_t)sbl_max(box.greatest[mode], indices[i]);
    }
  }
  return box;
}

sbl_status sbl_mttkrp_cpu_layout(sbl_mttkrp_job *job) {
  sbl_tensor_layout *layout = job->layout;
  uint64_t count = job->tensor->blco.count;
  uint64_t length = layout->chunk_entries = sbl_min(job->options.max_block_size, SBL_CHUNK_ENTRIES);
  layout->chunks = sbl_divide_up(count, length);
  SBL_TRY(SBL_NEW(&layout->pool, layout->boxes, layout->chunks));
#pragma omp parallel for schedule(static)
  for (uint64_t c = 0; c < layout->chunks; c++)
    if (!sbl_cancelled())
      layout->boxes[c] = box_around(job->tensor, c * length, sbl_min((c + 1) * length, count));
  return sbl_cancel_status();
}

// Copies of the output are cheap while they are few beside the entries.
sbl_status sbl_mttkrp_cpu_choose(sbl_mttkrp_job *job) {
  uint64_t copies = job->partitions ? job->partitions : sbl_threads();
  bool copies_are_cheap = copies * job->tensor->dims[job->mode] <= job->tensor->blco.count / 16;
  job->kernel =
      sbl_mttkrp_find(copies == 1 || copies_are_cheap ? "privatized" : "partitioned", SBL_CPU);
  return SBL_OK;
}

static sbl_mttkrp_target whole_output(const sbl_mttkrp_job *job, char *out) {
  return (sbl_mttkrp_target){out, 0, (uint32_t)job->tensor->dims[job->mode], UINT32_MAX};
}

sbl_status sbl_mttkrp_cpu_atomic(sbl_mttkrp_job *job) {
  sbl_mttkrp_loop *loop = loop_for(job);
  sbl_mttkrp_target target = whole_output(job, job->out);
  target.is_atomic = true;
  SBL_TRY(sbl_zero(job->out, SBL_CPU, sbl_mttkrp_out_bytes(job)));
#pragma omp parallel for schedule(guided)
  for (uint64_t chunk = 0; chunk < job->layout->chunks; chunk++)
    if (!sbl_cancelled()) loop(job, target, chunk);
  return sbl_cancel_status();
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

sbl_status sbl_mttkrp_prepare_privatized(sbl_mttkrp_job *job) {
  if (!job->partitions) job->partitions = sbl_threads();
  return sbl_allocate(job->pool, SBL_CPU, job->partitions - 1,
                      copy_stride(sbl_mttkrp_out_bytes(job)), &job->copies);
}

// The shares are several stretches each, since dense and sparse regions differ in cost.
sbl_status sbl_mttkrp_privatized(sbl_mttkrp_job *job) {
  sbl_mttkrp_loop *loop = loop_for(job);
  size_t bytes = sbl_mttkrp_out_bytes(job);
  size_t stride = copy_stride(bytes);
  uint64_t partitions = job->partitions;
  uint64_t stretches = 16 * partitions;
#pragma omp parallel if (job->layout->chunks > 1)
  {
#pragma omp for schedule(dynamic)
    for (uint64_t p = 0; p < partitions; p++) {
      char *out = p ? (char *)job->copies + (p - 1) * stride : job->out;
      memset(out, 0, bytes);
      for (uint64_t stretch = p; stretch < stretches; stretch += partitions)
        for (uint64_t chunk = sbl_share_start(job->layout->chunks, stretch, stretches),
                      end = sbl_share_start(job->layout->chunks, stretch + 1, stretches);
             chunk < end && !sbl_cancelled(); chunk++)
          loop(job, whole_output(job, out), chunk);
    }
#pragma omp for schedule(static) nowait
    for (size_t at = 0; at < bytes; at += SUM_BYTES)
      for (uint64_t p = 1; p < partitions; p++)
        add_elements(job, (char *)job->out + at, (char *)job->copies + (p - 1) * stride + at,
                     sbl_min(SUM_BYTES, bytes - at));
  }
  return sbl_cancel_status();
}

// `partitioned`: the entries, in the order of their row and then their chunk, are cut into equal
// parts. So even one heavy row is shared. A part's first row may also be the last one's, and goes
// to a carry. A part reads only the chunks whose boxes reach its rows.

typedef struct sbl_row_cut {
  uint32_t row;
  uint64_t chunk;
} row_cut;

sbl_status sbl_mttkrp_prepare_partitioned(sbl_mttkrp_job *job) {
  const sbl_blco *x = &job->tensor->blco;
  if (!job->partitions)
    job->partitions = sbl_threads() > 1 ? PARTITIONS_A_THREAD * sbl_threads() : 1;
  uint64_t partitions = job->partitions;
  uint64_t count = sbl_min(x->count, partitions * SAMPLES_A_PARTITION);
  sbl_sortable samples = {0};
  SBL_TRY(sbl_allocate(job->pool, SBL_CPU, partitions, copy_stride(sbl_mttkrp_row_bytes(job)),
                       &job->copies));
  SBL_TRY(SBL_NEW(job->pool, job->cuts, partitions + 1));
  SBL_TRY(sbl_sortable_resize(&samples, job->pool, count, true));
  for (uint64_t i = 0; i < count; i++) {
    uint64_t first = sbl_share_start(x->count, i, count);
    uint64_t entry = first + sbl_random_below(sbl_random(0, SBL_STREAM_ROWS, i, 0),
                                              sbl_share_start(x->count, i + 1, count) - first);
    uint64_t chunk = entry / job->layout->chunk_entries;
    samples.keys[i] = sbl_blco_index(x, sbl_blco_block_of(x, entry), x->keys[entry], job->mode);
    samples.values[i] = (double)chunk;
  }
  SBL_TRY(sbl_radix_sort(&samples, 0, sbl_bit_width(job->tensor->dims[job->mode])));
  for (uint64_t p = 1; p < partitions && count; p++) {
    uint64_t at = p * count / partitions;
    job->cuts[p] = (row_cut){(uint32_t)samples.keys[at], (uint64_t)samples.values[at]};
  }
  job->cuts[partitions] = (row_cut){(uint32_t)job->tensor->dims[job->mode] - 1, UINT64_MAX};
  return SBL_OK;
}

static void add_partition(const sbl_mttkrp_job *job, sbl_mttkrp_loop *loop, uint64_t p) {
  row_cut from = job->cuts[p];
  row_cut to = job->cuts[p + 1];
  size_t row_bytes = sbl_mttkrp_row_bytes(job);
  sbl_mttkrp_target target = {.out = job->out,
                              .shared_row = from.row,
                              .carry = (char *)job->copies + p * copy_stride(row_bytes)};
  memset(target.carry, 0, row_bytes);
  memset(target.out + (from.row + 1) * row_bytes, 0, (to.row - from.row) * row_bytes);
  for (uint64_t chunk = 0; chunk < job->layout->chunks && !sbl_cancelled(); chunk++) {
    const sbl_chunk_box *box = &job->layout->boxes[chunk];
    target.first_row = from.row + (chunk < from.chunk);
    target.end_row = to.row + (chunk < to.chunk);
    if (target.first_row < target.end_row && box->least[job->mode] < target.end_row &&
        box->greatest[job->mode] >= target.first_row)
      loop(job, target, chunk);
  }
}

sbl_status sbl_mttkrp_partitioned(sbl_mttkrp_job *job) {
  sbl_mttkrp_loop *loop = loop_for(job);
  size_t row_bytes = sbl_mttkrp_row_bytes(job);
  memset(job->out, 0, row_bytes);
#pragma omp parallel for schedule(dynamic)
  for (int p = 0; p < job->partitions; p++)
    add_partition(job, loop, p);
  for (int p = 0; p < job->partitions; p++)
    add_elements(job, (char *)job->out + job->cuts[p].row * row_bytes,
                 (char *)job->copies + p * copy_stride(row_bytes), row_bytes);
  return sbl_cancel_status();
}
