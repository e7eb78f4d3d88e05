// MTTKRP's launches.
#include "core/cancel.h"
#include "core/integers.h"
#include "measure/stopwatch.h"
#include "tensor/mttkrp/args.h"
#include "tensor/mttkrp/stream.h"

enum { LEAST_LANES = 4, CACHE_BYTES = 16 << 10, DEFAULT_PARTITIONS = 8, COPIES_BYTES = 16 << 20 };
// Waves of blocks: enough to even out the end, and few enough to keep a block's rows near.
enum { WAVES = 4 };
// Shorter rows would fill so few lanes with packs that a team saw too few entries to merge their
// atomics.
enum { LEAST_PACKED_BYTES = 256 };

typedef struct {
  const sbl_mttkrp_job *job;
  sbl_mttkrp_args args;
  CUfunction function;
  uint32_t most_blocks, shared_bytes, threads_an_entry;
  bool is_batched;
} launcher;

static sbl_status launch_entries(void *context, CUstream stream, sbl_blco entries,
                                 sbl_blco on_host) {
  launcher *run = context;
  uint64_t end = entries.first + entries.count;
  for (uint64_t first = entries.first, stop = end; first < end; first = stop) {
    if (!run->is_batched)
      stop = sbl_min(sbl_blco_block_end(&on_host, sbl_blco_block_of(&on_host, first)),
                     first + run->job->options.max_block_size);
    run->args.x = sbl_blco_part(entries, &on_host, run->job->tensor->dtype, first, stop);
    uint64_t blocks = sbl_divide_up((stop - first) * run->threads_an_entry,
                                    SBL_MTTKRP_BLOCK * sbl_max(run->job->options.thread_cf, 1));
    SBL_TRY(sbl_cuda_launch_on(stream, run->function, (uint32_t)sbl_min(blocks, run->most_blocks),
                               SBL_MTTKRP_BLOCK, run->shared_bytes, &run->args));
    SBL_TRY(sbl_cancel_status());
  }
  return SBL_OK;
}

static sbl_dtype sum_dtype(const sbl_mttkrp_job *job) {
  return job->heavy_count ? SBL_F64 : job->tensor->dtype;
}

static size_t sum_row_bytes(const sbl_mttkrp_job *job) {
  return job->rank * sbl_dtype_bytes(sum_dtype(job));
}

static bool takes_packs(const sbl_mttkrp_job *job) {
  size_t bytes = sbl_mttkrp_row_bytes(job);
  if (job->options.packed >= 0) return job->options.packed;
  return bytes >= LEAST_PACKED_BYTES && bytes % SBL_PACK_BYTES == 0;
}

static sbl_status plan_launches(const sbl_mttkrp_job *job, const char *name, bool is_packed,
                                int usual_waves, launcher *run) {
  *run = (launcher){.job = job,
                    .threads_an_entry = 1,
                    .args = {.modes = {job->mode},
                             .is_packed = is_packed,
                             .rank = (uint32_t)job->rank,
                             .out = job->heavy_count ? job->wide_sums : job->out.values,
                             .partitions = 1}};
  run->args.copy_elements = job->tensor->dims[job->mode] * job->rank;
  uint64_t loads = is_packed ? sbl_mttkrp_row_bytes(job) / SBL_PACK_BYTES : job->rank;
  run->args.lanes = (uint32_t)sbl_clamp(1UL << sbl_bit_width(loads - 1), LEAST_LANES, SBL_WARP);
  for (int m = 1; m < job->tensor->blco.order; m++) {
    run->args.modes[m] = m - (m <= job->mode);
    run->args.factors[m] = job->factors[run->args.modes[m]];
  }
  SBL_TRY(sbl_cuda_find("mttkrp", name,
                        job->heavy_count ? "mixed" : sbl_dtype_names[job->tensor->dtype],
                        &run->function));
  SBL_TRY(sbl_cuda_resident_blocks(run->function, SBL_MTTKRP_BLOCK, &run->most_blocks));
  run->most_blocks *= job->options.waves ? job->options.waves : usual_waves;
  if (job->options.thread_cf) run->most_blocks = INT32_MAX;
  return SBL_OK;
}

static sbl_status launch_all(sbl_mttkrp_job *job, launcher *run) {
  const sbl_mttkrp_args *args = &run->args;
  SBL_TRY(sbl_zero(args->out, SBL_CUDA,
                   args->partitions * args->copy_elements * sbl_dtype_bytes(sum_dtype(job))));
  SBL_TRY(sbl_visit_on_gpu(job, launch_entries, run));
  if (args->out == job->out.values) return SBL_OK;
  return mttkrp_add_copies(SBL_CUDA,
                           (sbl_copies_args){sbl_each(SBL_CUDA, args->copy_elements),
                                             sum_dtype(job), job->tensor->dtype, args->partitions,
                                             args->out, job->out.values});
}

sbl_status sbl_mttkrp_prepare_cuda(void *job) {
  return sbl_mttkrp_reserve_wide_sums(job, 1);
}

sbl_status sbl_mttkrp_cuda_atomic(void *context) {
  sbl_mttkrp_job *job = context;
  launcher run;
  SBL_TRY(plan_launches(job, "mttkrp_atomic", false, WAVES, &run));
  run.threads_an_entry = run.args.lanes;
  return launch_all(job, &run);
}

static sbl_status add_in_registers(sbl_mttkrp_job *job, bool is_batched) {
  launcher run;
  SBL_TRY(plan_launches(job, "mttkrp_register", takes_packs(job), WAVES, &run));
  run.is_batched = is_batched;
  return launch_all(job, &run);
}

sbl_status sbl_mttkrp_register(void *job) {
  return add_in_registers(job, false);
}

sbl_status sbl_mttkrp_batched(void *job) {
  return add_in_registers(job, true);
}

sbl_status sbl_mttkrp_prepare_hierarchical(void *context) {
  sbl_mttkrp_job *job = context;
  size_t bytes = job->tensor->dims[job->mode] * sum_row_bytes(job);
  size_t room = sbl_min(COPIES_BYTES, sbl_memory_room(SBL_CUDA) / SBL_MAX_ORDER);
  if (!job->partitions) job->partitions = (int)sbl_clamp(room / bytes, 1, DEFAULT_PARTITIONS);
  job->copies = job->out.values;
  SBL_TRY(sbl_mttkrp_reserve_wide_sums(job, job->partitions));
  return job->partitions > 1 && !job->heavy_count
             ? sbl_allocate(job->base.scratch, SBL_CUDA, job->partitions, bytes, &job->copies)
             : SBL_OK;
}

// Each block flushes its cache, so there is one wave of them.
sbl_status sbl_mttkrp_hierarchical(void *context) {
  sbl_mttkrp_job *job = context;
  launcher run;
  uint64_t rows = job->tensor->dims[job->mode];
  size_t slot_bytes = sum_row_bytes(job) + sizeof(uint32_t);
  SBL_TRY(plan_launches(job, "mttkrp_hierarchical", takes_packs(job), 1, &run));
  run.is_batched = true;
  if (!job->heavy_count) run.args.out = job->copies;
  run.args.partitions = (uint32_t)job->partitions;
  run.args.slots = (uint32_t)sbl_min(rows, CACHE_BYTES / slot_bytes);
  run.shared_bytes = (uint32_t)(run.args.slots * slot_bytes);
  return launch_all(job, &run);
}

// The quicker of two runs, since the first finds the caches cold. The emulator goes by sectors.
static sbl_status time_candidate(sbl_mttkrp_job job, const sbl_kernel *kernel, double *seconds) {
  sbl_pool pool = {0};
  double second_run = INFINITY;
  sbl_counts counts = {0};
  job.base.scratch = &pool;
  sbl_status status = kernel->prepare(&job);
  if (status == SBL_OK) status = sbl_time(SBL_CUDA, kernel->run, &job, seconds, NULL);
  if (status == SBL_OK) status = sbl_time(SBL_CUDA, kernel->run, &job, &second_run, &counts);
  *seconds = sbl_cuda_gpu()->is_emulated ? (double)counts.sectors : fmin(*seconds, second_run);
  sbl_pool_free(&pool);
  return status;
}

static const char *const candidates[] = {"batched", "hierarchical", "atomic"};

typedef struct {
  sbl_form form;
  const sbl_kernel *fastest;
} trial;

static sbl_status run_trial(void *form, const void *context, sbl_pool *scratch) {
  (void)scratch;
  double best = INFINITY;
  for (size_t i = 0; i < SBL_COUNT(candidates); i++) {
    double seconds = INFINITY;
    const sbl_kernel *kernel = sbl_find_kernel(&sbl_mttkrp, candidates[i], SBL_CUDA);
    SBL_TRY(time_candidate(*(const sbl_mttkrp_job *)context, kernel, &seconds));
    if (seconds < best) ((trial *)form)->fastest = kernel;
    best = fmin(best, seconds);
  }
  return SBL_OK;
}

// A streamed run waits for its copies whichever kernel it has, so there BLCO's own rule will do.
sbl_status sbl_mttkrp_cuda_choose(sbl_mttkrp_job *job) {
  static const sbl_form_type type = {sizeof(trial), run_trial};
  if (job->layout->stream_count) {
    job->base.kernel =
        sbl_find_kernel(&sbl_mttkrp, candidates[job->tensor->dims[job->mode] <= 100], SBL_CUDA);
    return SBL_OK;
  }
  const trial *outcome = NULL;
  sbl_form_key key = {
      {job->mode, job->rank, job->partitions, job->options.max_block_size, job->options.thread_cf}};
  SBL_TRY(sbl_job_form(&job->base, &type, key, job, &outcome));
  job->base.kernel = outcome->fastest;
  return SBL_OK;
}

sbl_status sbl_mttkrp_cuda_load(const sbl_mttkrp_job *job) {
  static const char *const names[] = {"mttkrp_atomic", "mttkrp_register", "mttkrp_hierarchical"};
  CUfunction function = NULL;
  for (size_t i = 0; i < SBL_COUNT(names); i++) {
    SBL_TRY(sbl_cuda_find("mttkrp", names[i], sbl_dtype_names[job->tensor->dtype], &function));
    if (job->tensor->dtype == SBL_F32)
      SBL_TRY(sbl_cuda_find("mttkrp", names[i], "mixed", &function));
  }
  return sbl_cuda_find("mttkrp", "mttkrp_add_copies", NULL, &function);
}
