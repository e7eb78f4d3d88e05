// The table of kernels, and all that they have in common.
#include "core/cancel.h"
#include "core/clock.h"
#include "core/kernel_table.h"
#include "core/machine.h"
#include "core/threads.h"
#include "cuda/stopwatch.h"
#include "tensor/mttkrp_layout.h"

#include <string.h>

// clang-format off
static const sbl_mttkrp_kernel kernels[] = {
  {"atomic",       SBL_CPU,  NULL,                            sbl_mttkrp_cpu_atomic},
  {"privatized",   SBL_CPU,  sbl_mttkrp_prepare_privatized,   sbl_mttkrp_privatized},
  {"partitioned",  SBL_CPU,  sbl_mttkrp_prepare_partitioned,  sbl_mttkrp_partitioned},
  {"atomic",       SBL_CUDA, NULL,                            sbl_mttkrp_cuda_atomic},
  {"register",     SBL_CUDA, NULL,                            sbl_mttkrp_register},
  {"batched",      SBL_CUDA, NULL,                            sbl_mttkrp_batched},
  {"hierarchical", SBL_CUDA, sbl_mttkrp_prepare_hierarchical, sbl_mttkrp_hierarchical},
};
// clang-format on

const char *const *sbl_mttkrp_kernel_names(void) {
  static const char *names[SBL_COUNT(kernels) + 3];
  return sbl_list_kernels(SBL_KERNEL_TABLE(kernels), names);
}

const sbl_mttkrp_kernel *sbl_mttkrp_find(const char *name, sbl_device device) {
  return sbl_find_kernel(SBL_KERNEL_TABLE(kernels), name, device);
}

bool sbl_mttkrp_has_kernel(const char *name, sbl_device device) {
  return sbl_mttkrp_find(name, device) || sbl_is_common_kernel(name);
}

static size_t layout_bytes(const sbl_cache *cache) {
  return ((const sbl_tensor_layout *)cache)->pool.bytes;
}

static void release_layout(sbl_cache *cache) {
  sbl_tensor_layout *layout = (sbl_tensor_layout *)cache;
  sbl_mttkrp_cuda_release(layout);
  sbl_pool pool = layout->pool; // the layout itself is in it
  sbl_pool_free(&pool);
}

static sbl_status find_layout(sbl_mttkrp_job *job) {
  sbl_tensor *tensor = job->tensor;
  sbl_mttkrp_options options = job->options;
  sbl_tensor_layout *layout = job->layout = (sbl_tensor_layout *)tensor->cache;
  if (layout && layout->options.stream == options.stream &&
      layout->options.streams == options.streams &&
      layout->options.max_block_size == options.max_block_size)
    return SBL_OK;
  sbl_cache_drop(&tensor->cache);
  double start = sbl_now();
  sbl_pool pool = {0};
  SBL_TRY(SBL_NEW(&pool, layout, 1));
  *layout = (sbl_tensor_layout){
      .cache = {layout_bytes, release_layout}, .pool = pool, .options = options};
  tensor->cache = &layout->cache;
  job->layout = layout;
  sbl_status status =
      (tensor->device == SBL_CPU ? sbl_mttkrp_cpu_layout : sbl_mttkrp_cuda_layout)(job);
  layout->seconds = sbl_now() - start;
  if (status != SBL_OK) sbl_cache_drop(&tensor->cache);
  return status;
}

// A sweep over an option that changes nothing would plot noise.
static sbl_status check_options(const sbl_mttkrp_job *job, bool is_auto) {
  const sbl_mttkrp_options *options = &job->options;
  sbl_device device = job->tensor->device;
  if (!sbl_mttkrp_has_kernel(options->kernel, device))
    return sbl_fail(SBL_UNSUPPORTED, "there is no kernel \"%s\" on %s", options->kernel,
                    sbl_device_names[device]);
  if (options->partitions && !is_auto && !(job->kernel && job->kernel->prepare))
    return sbl_fail(SBL_UNSUPPORTED, "partitions has no effect on kernel \"%s\"", options->kernel);
  if ((options->stream == SBL_STREAMED || options->streams) &&
      (device == SBL_CPU || !(is_auto || job->kernel)))
    return sbl_fail(SBL_UNSUPPORTED, "streaming is for the kernels of a GPU");
  bool launches_once = job->kernel && (job->kernel->run == sbl_mttkrp_batched ||
                                       job->kernel->run == sbl_mttkrp_hierarchical);
  if (options->max_block_size && !is_auto &&
      (!job->kernel || (launches_once && options->stream == SBL_RESIDENT)))
    return sbl_fail(SBL_UNSUPPORTED, "max_block_size has no effect on kernel \"%s\"%s",
                    options->kernel, job->kernel ? " without stream" : "");
  if (options->streams && options->stream == SBL_RESIDENT)
    return sbl_fail(SBL_UNSUPPORTED, "streams has no effect without stream = true or \"auto\"");
  return SBL_OK;
}

sbl_status sbl_mttkrp_prepare_kernel(sbl_mttkrp_job *job) {
  if (job->kernel->prepare) SBL_TRY(job->kernel->prepare(job));
  if (!job->heavy_count) return SBL_OK;
  sbl_device device = job->tensor->device;
  uint64_t copies = job->kernel->prepare ? job->partitions : device == SBL_CPU ? sbl_threads() : 1;
  uint64_t rows = device == SBL_CPU ? job->heavy_count : job->tensor->dims[job->mode];
  return SBL_NEW_ON(job->pool, device, job->wide_sums, copies * rows * job->rank);
}

sbl_status sbl_mttkrp_prepare(sbl_mttkrp_job *job) {
  sbl_device device = job->tensor->device;
  bool is_auto = strcmp(job->options.kernel, "auto") == 0;
  job->kernel = sbl_mttkrp_find(job->options.kernel, device);
  job->kernel_used = "reference";
  job->partitions = job->options.partitions;
  SBL_TRY(check_options(job, is_auto));
  if (!job->kernel && !is_auto) return SBL_OK;

  if (!job->options.max_block_size) job->options.max_block_size = 1 << 24;
  job->cached_rows = sbl_machine_core_cache() / sbl_mttkrp_row_bytes(job);
  SBL_TRY(find_layout(job));
  SBL_TRY(sbl_mttkrp_find_heavy_rows(job));
  if (is_auto) SBL_TRY((device == SBL_CPU ? sbl_mttkrp_cpu_choose : sbl_mttkrp_cuda_choose)(job));
  double start = sbl_now();
  SBL_TRY(sbl_mttkrp_prepare_kernel(job));
  job->setup_seconds += job->layout->seconds + sbl_now() - start;
  job->kernel_used = job->kernel->name;
  return sbl_cancel_status();
}

sbl_status sbl_mttkrp_run(sbl_mttkrp_job *job) {
  job->bytes_streamed = 0;
  return job->kernel ? job->kernel->run(job) : sbl_mttkrp_reference(job);
}

sbl_status sbl_mttkrp_time(sbl_mttkrp_job *job, double *seconds) {
  sbl_stopwatch watch = {.device = job->kernel ? job->tensor->device : SBL_CPU};
  *seconds = 0;
  if (watch.device == SBL_CPU) sbl_wake_threads();
  SBL_TRY(sbl_stopwatch_lap(&watch, NULL));
  SBL_TRY(sbl_mttkrp_run(job));
  SBL_TRY(sbl_stopwatch_lap(&watch, seconds));
  return sbl_stopwatch_settle(&watch);
}
