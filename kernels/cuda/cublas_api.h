// The part of cuBLAS that sbl calls, declared here so that it builds without the toolkit.
// tests/abi/ holds these lists against NVIDIA's own header.
#pragma once

// X(name, value)
#define SBL_CUBLAS_CONSTANTS(X)         \
  X(CUBLAS_STATUS_SUCCESS, 0)           \
  X(CUBLAS_STATUS_NOT_INITIALIZED, 1)   \
  X(CUBLAS_STATUS_ALLOC_FAILED, 3)      \
  X(CUBLAS_STATUS_INVALID_VALUE, 7)     \
  X(CUBLAS_STATUS_EXECUTION_FAILED, 13) \
  X(CUBLAS_OP_N, 0)                     \
  X(CUBLAS_OP_T, 1)

#define SBL_GEMM_PARAMETERS(real)                                                                  \
  (cublasHandle_t handle, cublasOperation_t form_a, cublasOperation_t form_b, int m, int n, int k, \
   const real *alpha, const real *a, int a_stride, const real *b, int b_stride, const real *beta,  \
   real *c, int c_stride)

// X(name, parameters)
#define SBL_CUBLAS_CALLS(X)                     \
  X(cublasCreate_v2, (cublasHandle_t * handle)) \
  X(cublasSgemm_v2, SBL_GEMM_PARAMETERS(float)) \
  X(cublasDgemm_v2, SBL_GEMM_PARAMETERS(double))

#ifndef CUBLAS_VERSION // NVIDIA's header defines it, along with all of these

#define SBL_DECLARE_CUBLAS_CONSTANT(name, value) name = (value),
enum { SBL_CUBLAS_CONSTANTS(SBL_DECLARE_CUBLAS_CONSTANT) };

typedef int cublasStatus_t, cublasOperation_t;
typedef struct cublasContext *cublasHandle_t;

#endif
