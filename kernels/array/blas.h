// OpenBLAS, opened on first use.
#pragma once

#include "core/gemm.h"
#include "core/status.h"

sbl_status sbl_blas_multiply(sbl_gemm product);

// Whether sbl_blas_multiply keeps this product's sums in f64 by itself.
bool sbl_blas_shares_terms(sbl_gemm product);
