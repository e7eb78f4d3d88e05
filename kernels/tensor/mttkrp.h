// The matricized tensor times Khatri-Rao product. For mode n, out[i_n, r] is the sum over the
// entries of the value times the product, over the other modes m, of factors[m][i_m, r].
#pragma once

#include "tensor/tensor.h"

typedef enum { SBL_RESIDENT, SBL_STREAMED, SBL_STREAMED_IF_NEEDED } sbl_streaming;

enum { SBL_MAX_STREAMS = 64 };

typedef struct {
  const char *kernel;
  sbl_streaming stream;
  uint64_t max_block_size; // 0 leaves this, and the next two, to the kernel
  int streams, partitions;
} sbl_mttkrp_options;

// One product, prepared once and run any number of times. The caller sets the first part.
typedef struct {
  sbl_tensor *tensor;
  sbl_mttkrp_options options;
  int mode;
  uint64_t rank;
  const void *factors[SBL_MAX_ORDER]; // dims[m] by rank, of the tensor's type and on its device
  void *out;
  sbl_pool *pool; // outlives the job

  const struct sbl_mttkrp_kernel *kernel; // NULL for the reference
  struct sbl_tensor_layout *layout;
  const char *kernel_used;
  double setup_seconds;
  int partitions;
  uint64_t cached_rows; // on the CPU: a chunk that spans no more rows finds them in the cache
  void *copies;         // of the output, or of one row of it, for each partition
  struct sbl_row_cut *cuts;
  // In f32, the rows with so many terms that their sums are kept in f64, in ascending order.
  uint32_t *heavy_rows, heavy_count;
  double *wide_sums; // on the CPU, those rows for each partition; on a GPU, the whole output
  uint64_t block_size, bytes_streamed; // of a run on a GPU
} sbl_mttkrp_job;

// It may overwrite the output. Jobs of one tensor with the same options may be used together.
sbl_status sbl_mttkrp_prepare(sbl_mttkrp_job *job);

// On a GPU it only queues the work.
sbl_status sbl_mttkrp_run(sbl_mttkrp_job *job);
sbl_status sbl_mttkrp_time(sbl_mttkrp_job *job, double *seconds);

// `error` is the largest of any element, as a share of the sum of its terms' magnitudes.
sbl_status sbl_mttkrp_verify(const sbl_mttkrp_job *job, double *error);

static inline size_t sbl_mttkrp_row_bytes(const sbl_mttkrp_job *job) {
  return job->rank * sbl_dtype_bytes(job->tensor->dtype);
}

static inline size_t sbl_mttkrp_out_bytes(const sbl_mttkrp_job *job) {
  return job->tensor->dims[job->mode] * sbl_mttkrp_row_bytes(job);
}

// Every kernel's name, on any device; ends with NULL.
const char *const *sbl_mttkrp_kernel_names(void);
bool sbl_mttkrp_has_kernel(const char *name, sbl_device device);
