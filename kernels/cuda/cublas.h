// cuBLAS, opened on first use.
#pragma once

#include "core/gemm.h"
#include "core/status.h"

// Queues the product.
sbl_status sbl_cublas_multiply(sbl_gemm product);
