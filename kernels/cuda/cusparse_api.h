// The part of cuSPARSE that sbl calls, declared here so that it builds without the toolkit.
// tests/abi/ holds these lists against NVIDIA's own header.
#pragma once

#include <stddef.h>
#include <stdint.h>

// X(name, value)
#define SBL_CUSPARSE_CONSTANTS(X)               \
  X(CUSPARSE_STATUS_SUCCESS, 0)                 \
  X(CUSPARSE_STATUS_NOT_INITIALIZED, 1)         \
  X(CUSPARSE_STATUS_ALLOC_FAILED, 2)            \
  X(CUSPARSE_STATUS_INVALID_VALUE, 3)           \
  X(CUSPARSE_STATUS_EXECUTION_FAILED, 6)        \
  X(CUSPARSE_STATUS_NOT_SUPPORTED, 10)          \
  X(CUSPARSE_STATUS_INSUFFICIENT_RESOURCES, 11) \
  X(CUSPARSE_OPERATION_NON_TRANSPOSE, 0)        \
  X(CUSPARSE_OPERATION_TRANSPOSE, 1)            \
  X(CUSPARSE_SPGEMM_DEFAULT, 0)                 \
  X(CUSPARSE_SDDMM_ALG_DEFAULT, 0)              \
  X(CUSPARSE_INDEX_32I, 2)                      \
  X(CUSPARSE_INDEX_64I, 3)                      \
  X(CUSPARSE_INDEX_BASE_ZERO, 0)                \
  X(CUSPARSE_SPMV_CSR_ALG1, 2)                  \
  X(CUSPARSE_SPMV_CSR_ALG2, 3)                  \
  X(CUSPARSE_SPMM_CSR_ALG1, 4)                  \
  X(CUSPARSE_SPMM_CSR_ALG2, 6)                  \
  X(CUSPARSE_SPMM_CSR_ALG3, 12)                 \
  X(CUSPARSE_ORDER_ROW, 2)                      \
  X(CUDA_R_32F, 0)                              \
  X(CUDA_R_64F, 1)

#define SBL_SPMV_PARAMETERS(last)                                                   \
  (cusparseHandle_t handle, cusparseOperation_t operation, const void *alpha,       \
   cusparseConstSpMatDescr_t matrix, cusparseConstDnVecDescr_t x, const void *beta, \
   cusparseDnVecDescr_t y, cudaDataType compute_type, cusparseSpMVAlg_t algorithm, last)

#define SBL_SPMM_PARAMETERS(last)                                                           \
  (cusparseHandle_t handle, cusparseOperation_t operation, cusparseOperation_t b_operation, \
   const void *alpha, cusparseConstSpMatDescr_t matrix, cusparseConstDnMatDescr_t b,        \
   const void *beta, cusparseDnMatDescr_t c, cudaDataType compute_type,                     \
   cusparseSpMMAlg_t algorithm, last)

#define SBL_SPGEMM_PARAMETERS(...)                                                                \
  (cusparseHandle_t handle, cusparseOperation_t operation, cusparseOperation_t b_operation,       \
   const void *alpha, cusparseConstSpMatDescr_t a, cusparseConstSpMatDescr_t b, const void *beta, \
   cusparseSpMatDescr_t c, cudaDataType compute_type, cusparseSpGEMMAlg_t algorithm, __VA_ARGS__)

#define SBL_SDDMM_PARAMETERS(last)                                                                \
  (cusparseHandle_t handle, cusparseOperation_t operation, cusparseOperation_t v_operation,       \
   const void *alpha, cusparseConstDnMatDescr_t u, cusparseConstDnMatDescr_t v, const void *beta, \
   cusparseSpMatDescr_t matrix, cudaDataType compute_type, cusparseSDDMMAlg_t algorithm, last)

// X(name, whether older libraries lack it, parameters)
#define SBL_CUSPARSE_CALLS(X)                                                                      \
  X(cusparseCreate, false, (cusparseHandle_t * handle))                                            \
  X(cusparseCreateCsr, false,                                                                      \
    (cusparseSpMatDescr_t * matrix, int64_t rows, int64_t columns, int64_t entries, void *offsets, \
     void *indices, void *values, cusparseIndexType_t offset_type, cusparseIndexType_t index_type, \
     cusparseIndexBase_t base, cudaDataType value_type))                                           \
  X(cusparseDestroySpMat, false, (cusparseConstSpMatDescr_t matrix))                               \
  X(cusparseCreateDnVec, false,                                                                    \
    (cusparseDnVecDescr_t * vector, int64_t size, void *values, cudaDataType value_type))          \
  X(cusparseDnVecSetValues, false, (cusparseDnVecDescr_t vector, void *values))                    \
  X(cusparseDestroyDnVec, false, (cusparseConstDnVecDescr_t vector))                               \
  X(cusparseSpMV_bufferSize, false, SBL_SPMV_PARAMETERS(size_t *bytes))                            \
  X(cusparseSpMV_preprocess, true, SBL_SPMV_PARAMETERS(void *buffer))                              \
  X(cusparseSpMV, false, SBL_SPMV_PARAMETERS(void *buffer))                                        \
  X(cusparseCreateDnMat, false,                                                                    \
    (cusparseDnMatDescr_t * dense, int64_t rows, int64_t columns, int64_t stride, void *values,    \
     cudaDataType value_type, cusparseOrder_t order))                                              \
  X(cusparseDnMatSetValues, false, (cusparseDnMatDescr_t dense, void *values))                     \
  X(cusparseDestroyDnMat, false, (cusparseConstDnMatDescr_t dense))                                \
  X(cusparseSpMM_bufferSize, false, SBL_SPMM_PARAMETERS(size_t *bytes))                            \
  X(cusparseSpMM_preprocess, false, SBL_SPMM_PARAMETERS(void *buffer))                             \
  X(cusparseSpMM, false, SBL_SPMM_PARAMETERS(void *buffer))                                        \
  X(cusparseSpMatGetSize, false,                                                                   \
    (cusparseConstSpMatDescr_t matrix, int64_t * rows, int64_t * columns, int64_t * entries))      \
  X(cusparseCsrSetPointers, false,                                                                 \
    (cusparseSpMatDescr_t matrix, void *offsets, void *indices, void *values))                     \
  X(cusparseSpGEMM_createDescr, false, (cusparseSpGEMMDescr_t * state))                            \
  X(cusparseSpGEMM_destroyDescr, false, (cusparseSpGEMMDescr_t state))                             \
  X(cusparseSpGEMM_workEstimation, false,                                                          \
    SBL_SPGEMM_PARAMETERS(cusparseSpGEMMDescr_t state, size_t *bytes, void *buffer))               \
  X(cusparseSpGEMM_compute, false,                                                                 \
    SBL_SPGEMM_PARAMETERS(cusparseSpGEMMDescr_t state, size_t *bytes, void *buffer))               \
  X(cusparseSpGEMM_copy, false, SBL_SPGEMM_PARAMETERS(cusparseSpGEMMDescr_t state))                \
  X(cusparseSDDMM_bufferSize, false, SBL_SDDMM_PARAMETERS(size_t *bytes))                          \
  X(cusparseSDDMM_preprocess, false, SBL_SDDMM_PARAMETERS(void *buffer))                           \
  X(cusparseSDDMM, false, SBL_SDDMM_PARAMETERS(void *buffer))

#ifndef CUSPARSE_VERSION // NVIDIA's header defines it, along with all of these

#define SBL_DECLARE_CUSPARSE_CONSTANT(name, value) name = (value),
enum { SBL_CUSPARSE_CONSTANTS(SBL_DECLARE_CUSPARSE_CONSTANT) };

typedef int cusparseStatus_t, cusparseOperation_t, cusparseIndexType_t, cusparseIndexBase_t,
    cusparseSpMVAlg_t, cusparseSpMMAlg_t, cusparseSpGEMMAlg_t, cusparseSDDMMAlg_t, cusparseOrder_t,
    cudaDataType;
typedef struct cusparseSpGEMMDescr *cusparseSpGEMMDescr_t;
typedef struct cusparseContext *cusparseHandle_t;
typedef struct cusparseSpMatDescr *cusparseSpMatDescr_t;
typedef const struct cusparseSpMatDescr *cusparseConstSpMatDescr_t;
typedef struct cusparseDnVecDescr *cusparseDnVecDescr_t;
typedef const struct cusparseDnVecDescr *cusparseConstDnVecDescr_t;
typedef struct cusparseDnMatDescr *cusparseDnMatDescr_t;
typedef const struct cusparseDnMatDescr *cusparseConstDnMatDescr_t;

#endif
