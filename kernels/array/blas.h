// OpenBLAS, opened on first use.
#pragma once

#include "core/gemm.h"
#include "core/status.h"

sbl_status sbl_blas_multiply(sbl_gemm product);
