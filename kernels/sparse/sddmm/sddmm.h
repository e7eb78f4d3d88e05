// The sampled dense product (SDDMM): s[i, j] * (row i of u . row j of v), for each entry of csr.
#pragma once

#include "cuda/cusparse.h"
#include "cuda/launch.h"
#include "measure/operation.h"
#include "sparse/sddmm/args.h"

// The caller sets `on.s`, `u` and `v`.
typedef struct {
  sbl_job base;
  sbl_sddmm_args on;
  sbl_storage u, v, out;
  CUfunction function;
  sbl_cusparse_sampling cusparse;
} sbl_sddmm_job;

extern const sbl_operation sbl_sddmm;

sbl_status sbl_check_sddmm(const sbl_storage *s, const sbl_storage *u, const sbl_storage *v);
