// What the kernels prepare from a tensor for all its modes, and the kernels' entry points.
#pragma once

#include "core/sort.h"
#include "cuda/launch.h"
#include "tensor/mttkrp.h"

enum { SBL_CHUNK_ENTRIES = 512 };

// Neighbouring entries, of one block or several, and the box that holds them.
typedef struct {
  uint32_t least[SBL_MAX_ORDER], greatest[SBL_MAX_ORDER];
} sbl_chunk_box;

typedef struct sbl_tensor_layout {
  sbl_cache cache;
  sbl_pool pool;
  sbl_mttkrp_options options;
  double seconds;

  uint64_t chunk_entries, chunks; // on the CPU
  sbl_chunk_box *boxes;

  // On a GPU: the whole tensor, or a buffer for each stream, whose counts are its capacities.
  sbl_blco buffers[SBL_MAX_STREAMS];
  CUstream streams[SBL_MAX_STREAMS];
  int stream_count;
  void *pinned;
  struct {
    uint64_t rank; // 0 until `auto` has measured this mode
    const struct sbl_mttkrp_kernel *kernel;
    int partitions;
    double seconds;
  } choices[SBL_MAX_ORDER];
} sbl_tensor_layout;

typedef sbl_status sbl_mttkrp_step(sbl_mttkrp_job *job);

typedef struct sbl_mttkrp_kernel {
  const char *name;
  sbl_device device;
  sbl_mttkrp_step *prepare; // sets the partitions; NULL for a kernel that has none
  sbl_mttkrp_step *run;
} sbl_mttkrp_kernel;

const sbl_mttkrp_kernel *sbl_mttkrp_find(const char *name, sbl_device device);

// The kernel's own preparation, and then the room for its sums in f64.
sbl_mttkrp_step sbl_mttkrp_prepare_kernel;

// One entry from each of `count` even shares of the tensor. Its row is a key, in ascending order,
// and its place among the entries is the value.
sbl_status sbl_mttkrp_sample_rows(const sbl_mttkrp_job *job, uint64_t count, sbl_sortable *samples);
sbl_mttkrp_step sbl_mttkrp_find_heavy_rows;

// For each device: filling in the layout, and choosing the kernel and partitions for `auto`.
sbl_mttkrp_step sbl_mttkrp_cpu_layout, sbl_mttkrp_cpu_choose;
sbl_mttkrp_step sbl_mttkrp_cuda_layout, sbl_mttkrp_cuda_choose;
sbl_status
sbl_mttkrp_cuda_load(const sbl_mttkrp_job *job); // the code, which a timing should not pay for
void sbl_mttkrp_cuda_release(sbl_tensor_layout *layout);

sbl_mttkrp_step sbl_mttkrp_cpu_atomic, sbl_mttkrp_prepare_privatized, sbl_mttkrp_privatized,
    sbl_mttkrp_prepare_partitioned, sbl_mttkrp_partitioned;
sbl_mttkrp_step sbl_mttkrp_register, sbl_mttkrp_batched, sbl_mttkrp_cuda_atomic,
    sbl_mttkrp_prepare_hierarchical, sbl_mttkrp_hierarchical;
sbl_mttkrp_step sbl_mttkrp_reference;
