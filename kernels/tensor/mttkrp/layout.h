// What the kernels prepare from a tensor for all its modes.
#pragma once

#include "cuda/launch.h"
#include "parallel/sort.h"
#include "tensor/mttkrp/kernels.h"
#include "tensor/mttkrp/mttkrp.h"

enum { SBL_CHUNK_ENTRIES = 512 };

// Neighbouring entries, of one block or several, and the box that holds them.
typedef struct {
  uint32_t least[SBL_MAX_ORDER], greatest[SBL_MAX_ORDER];
} sbl_chunk_box;

typedef struct sbl_tensor_layout {
  sbl_form form;

  uint64_t chunk_entries, chunks; // on the CPU
  sbl_chunk_box *boxes;

  // On a GPU: the whole tensor, or a buffer for each stream, whose counts are its capacities.
  sbl_blco buffers[SBL_MAX_STREAMS];
  CUstream streams[SBL_MAX_STREAMS];
  int stream_count;
} sbl_tensor_layout;

// Their context is the job.
extern const sbl_form_type sbl_cpu_tensor_layout, sbl_gpu_tensor_layout;

// Room for the sums in f64 of a kernel that adds into `copies` of the output.
sbl_status sbl_mttkrp_reserve_wide_sums(sbl_mttkrp_job *job, uint64_t copies);

// One entry from each of `count` even shares of the tensor. Its row is a key, in ascending order,
// and its place among the entries is the value.
sbl_status sbl_mttkrp_sample_rows(const sbl_mttkrp_job *job, uint64_t count, sbl_sortable *samples);
sbl_status sbl_mttkrp_find_heavy_rows(sbl_mttkrp_job *job);

// Gives the job a `padded` twin, if that pays.
sbl_status sbl_mttkrp_pad(sbl_mttkrp_job *job);
// Runs a kernel on the twin, between copies to and from it, or with no twin on the job itself.
sbl_status sbl_mttkrp_run_padded(sbl_mttkrp_job *job, sbl_status (*run)(sbl_mttkrp_job *job));

sbl_status sbl_mttkrp_cpu_choose(sbl_mttkrp_job *job);
sbl_status sbl_mttkrp_cuda_choose(sbl_mttkrp_job *job);

// Loads the code, which a timing should not pay for.
sbl_status sbl_mttkrp_cuda_load(const sbl_mttkrp_job *job);
