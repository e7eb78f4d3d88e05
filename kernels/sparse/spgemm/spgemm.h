// A csr array times another (SpGEMM).
#pragma once

#include "measure/operation.h"
#include "sparse/spgemm/args.h"

// `a` and `b` have passed sbl_check_product, and the rest of `on` is the kernel's to set.
typedef struct {
  sbl_job base;
  sbl_spgemm_args on;
  uint64_t products; // of an entry of `a` with one of `b`
} sbl_spgemm_job;

extern const sbl_operation sbl_spgemm;

// By `auto`, with no timing.
sbl_status sbl_multiply_csr_by_csr(sbl_pool *pool, sbl_storage a, sbl_storage b,
                                   sbl_storage *result);

// For the kernels. The first sets `products`, and fails if the result is sure not to fit. The
// second makes `out` from `lengths`.
sbl_status sbl_spgemm_count_products(sbl_spgemm_job *job, uint64_t *most_in_a_row);
sbl_status sbl_spgemm_make_output(sbl_spgemm_job *job, uint64_t *longest_row);

sbl_job_step sbl_spgemm_dense, sbl_spgemm_hash, sbl_spgemm_binned, sbl_spgemm_bitmap,
    sbl_spgemm_prepare_cuda, sbl_spgemm_cusparse, sbl_spgemm_reference, sbl_spgemm_verify;
