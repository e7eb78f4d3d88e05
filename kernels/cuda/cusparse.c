#include "cuda/cusparse.h"

#include "core/integers.h"
#include "cuda/driver.h"
#include "cuda/toolkit.h"

static struct {
#define CUSPARSE_FIELD(name, optional, parameters) cusparseStatus_t(*name) parameters;
  SBL_CUSPARSE_CALLS(CUSPARSE_FIELD)
} library;

static cusparseHandle_t handle;

static sbl_status check(cusparseStatus_t result, const char *call) {
  if (result == CUSPARSE_STATUS_INSUFFICIENT_RESOURCES)
    return sbl_fail(SBL_OOM, "out of memory: this product is too large for %s", call);
  if (result == CUSPARSE_STATUS_NOT_SUPPORTED)
    return sbl_fail(SBL_UNSUPPORTED, "%s does not support this product", call);
  return sbl_toolkit_check(result, CUSPARSE_STATUS_ALLOC_FAILED, call);
}

#define CUSPARSE(name, ...) check(library.name(__VA_ARGS__), #name)

sbl_status sbl_cusparse_open(void) {
#define CUSPARSE_SYMBOL(name, optional, parameters) {#name, &library.name, optional},
  static const sbl_symbol symbols[] = {SBL_CUSPARSE_CALLS(CUSPARSE_SYMBOL)};
  static const sbl_toolkit_library cusparse = {"cusparse", {12}, "nvJitLink"};
  if (handle) return SBL_OK;
  SBL_TRY(sbl_toolkit_open(&cusparse, symbols, SBL_COUNT(symbols)));
  cusparseHandle_t created = NULL;
  SBL_TRY(CUSPARSE(cusparseCreate, &created));
  handle = created;
  return SBL_OK;
}

static cudaDataType value_type(const sbl_cusparse_product *product) {
  return product->is_f64 ? CUDA_R_64F : CUDA_R_32F;
}

static const void *scalar(const sbl_cusparse_product *product, int value) {
  static const float f32[] = {0, 1};
  static const double f64[] = {0, 1};
  return product->is_f64 ? (const void *)&f64[value] : &f32[value];
}

// Calls cusparseSpMV or cusparseSpMM, with `ending` after its name.
#define PRODUCT(ending, product, last)                                                     \
  ((product)->x                                                                            \
       ? CUSPARSE(cusparseSpMV##ending, handle, CUSPARSE_OPERATION_NON_TRANSPOSE,          \
                  scalar(product, 1), (product)->matrix, (product)->x, scalar(product, 0), \
                  (product)->y, value_type(product), (product)->algorithm, last)           \
       : CUSPARSE(cusparseSpMM##ending, handle, CUSPARSE_OPERATION_NON_TRANSPOSE,          \
                  CUSPARSE_OPERATION_NON_TRANSPOSE, scalar(product, 1), (product)->matrix, \
                  (product)->b, scalar(product, 0), (product)->c, value_type(product),     \
                  (product)->algorithm, last))

static sbl_status describe_operands(sbl_cusparse_product *product,
                                    const sbl_cusparse_matrix *matrix, int64_t width, void *input,
                                    void *output) {
  cudaDataType type = value_type(product);
  if (width == 1) {
    SBL_TRY(CUSPARSE(cusparseCreateDnVec, &product->x, matrix->columns, input, type));
    return CUSPARSE(cusparseCreateDnVec, &product->y, matrix->rows, output, type);
  }
  SBL_TRY(CUSPARSE(cusparseCreateDnMat, &product->b, matrix->columns, width, width, input, type,
                   CUSPARSE_ORDER_ROW));
  return CUSPARSE(cusparseCreateDnMat, &product->c, matrix->rows, width, width, output, type,
                  CUSPARSE_ORDER_ROW);
}

static sbl_status describe_matrix(const sbl_cusparse_matrix *matrix,
                                  cusparseSpMatDescr_t *described) {
  cusparseIndexType_t index_type = matrix->wide ? CUSPARSE_INDEX_64I : CUSPARSE_INDEX_32I;
  return CUSPARSE(cusparseCreateCsr, described, matrix->rows, matrix->columns, matrix->entries,
                  matrix->offsets, matrix->indices, matrix->values, index_type, index_type,
                  CUSPARSE_INDEX_BASE_ZERO, matrix->is_f64 ? CUDA_R_64F : CUDA_R_32F);
}

const int *sbl_cusparse_algorithms(uint64_t width) {
  static const int algorithms[2][4] = {
      {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2},
      {CUSPARSE_SPMM_CSR_ALG1, CUSPARSE_SPMM_CSR_ALG2, CUSPARSE_SPMM_CSR_ALG3}};
  return algorithms[width > 1];
}

sbl_status sbl_cusparse_product_prepare(sbl_cusparse_product *product, int algorithm,
                                        const sbl_cusparse_matrix *matrix, uint64_t width,
                                        void *input, void *output, sbl_pool *pool) {
  size_t buffer_bytes = 0;
  product->is_f64 = matrix->is_f64;
  product->algorithm = algorithm;
  SBL_TRY(describe_operands(product, matrix, (int64_t)width, input, output));
  SBL_TRY(describe_matrix(matrix, &product->matrix));
  SBL_TRY(PRODUCT(_bufferSize, product, &buffer_bytes));
  SBL_TRY(sbl_allocate(pool, SBL_CUDA, buffer_bytes, 1, &product->buffer));
  if (product->x && !library.cusparseSpMV_preprocess) return SBL_OK;
  return PRODUCT(_preprocess, product, product->buffer);
}

void sbl_cusparse_product_free(void *context) {
  sbl_cusparse_product *product = context;
  if (product->matrix) library.cusparseDestroySpMat(product->matrix);
  if (product->x) library.cusparseDestroyDnVec(product->x);
  if (product->y) library.cusparseDestroyDnVec(product->y);
  if (product->b) library.cusparseDestroyDnMat(product->b);
  if (product->c) library.cusparseDestroyDnMat(product->c);
  *product = (sbl_cusparse_product){0};
}

sbl_status sbl_cusparse_multiply(const sbl_cusparse_product *product, void *input, void *output) {
  if (!product->matrix) return SBL_OK;
  if (product->x) {
    SBL_TRY(CUSPARSE(cusparseDnVecSetValues, product->x, input));
    SBL_TRY(CUSPARSE(cusparseDnVecSetValues, product->y, output));
  } else {
    SBL_TRY(CUSPARSE(cusparseDnMatSetValues, product->b, input));
    SBL_TRY(CUSPARSE(cusparseDnMatSetValues, product->c, output));
  }
  return PRODUCT(, product, product->buffer);
}

// SpGEMM.

typedef struct {
  sbl_cusparse_product a, b, c; // for their matrices
  cusparseSpGEMMDescr_t state;
} sparse_product;

#define SPGEMM(name, on, ...)                                                                \
  CUSPARSE(name, handle, CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE, \
           scalar(&(on)->a, 1), (on)->a.matrix, (on)->b.matrix, scalar(&(on)->a, 0),         \
           (on)->c.matrix, value_type(&(on)->a), CUSPARSE_SPGEMM_DEFAULT, __VA_ARGS__)

static sbl_status multiply_sparse(sparse_product *on, sbl_pool *pool, sbl_pool *scratch,
                                  sbl_cusparse_matrix *result) {
  size_t bytes[2] = {0};
  void *buffers[2] = {NULL};
  int64_t extents[3] = {0};
  SBL_TRY(sbl_allocate(pool, SBL_CUDA, result->rows + 1, sizeof(int32_t), &result->offsets));
  SBL_TRY(describe_matrix(result, &on->c.matrix));
  SBL_TRY(CUSPARSE(cusparseSpGEMM_createDescr, &on->state));
  SBL_TRY(SPGEMM(cusparseSpGEMM_workEstimation, on, on->state, &bytes[0], NULL));
  SBL_TRY(sbl_allocate(scratch, SBL_CUDA, bytes[0], 1, &buffers[0]));
  SBL_TRY(SPGEMM(cusparseSpGEMM_workEstimation, on, on->state, &bytes[0], buffers[0]));
  SBL_TRY(SPGEMM(cusparseSpGEMM_compute, on, on->state, &bytes[1], NULL));
  SBL_TRY(sbl_allocate(scratch, SBL_CUDA, bytes[1], 1, &buffers[1]));
  SBL_TRY(SPGEMM(cusparseSpGEMM_compute, on, on->state, &bytes[1], buffers[1]));
  SBL_TRY(CUSPARSE(cusparseSpMatGetSize, on->c.matrix, &extents[0], &extents[1], &extents[2]));
  result->entries = (uint64_t)extents[2];
  SBL_TRY(sbl_allocate(pool, SBL_CUDA, result->entries, sizeof(int32_t), &result->indices));
  SBL_TRY(sbl_allocate(pool, SBL_CUDA, result->entries, result->is_f64 ? 8 : 4, &result->values));
  SBL_TRY(CUSPARSE(cusparseCsrSetPointers, on->c.matrix, result->offsets, result->indices,
                   result->values));
  return SPGEMM(cusparseSpGEMM_copy, on, on->state);
}

sbl_status sbl_cusparse_spgemm(sbl_pool *pool, sbl_pool *scratch, const sbl_cusparse_matrix *a,
                               const sbl_cusparse_matrix *b, sbl_cusparse_matrix *result) {
  if (a->wide || b->wide)
    return sbl_fail(SBL_UNSUPPORTED, "cuSPARSE's SpGEMM takes at most 2^31 - 1 entries");
  sparse_product on = {.a.is_f64 = a->is_f64};
  *result = (sbl_cusparse_matrix){a->rows, b->columns, .is_f64 = a->is_f64};
  sbl_cuda_open_gates(); // it waits for the GPU
  sbl_status status = describe_matrix(a, &on.a.matrix);
  if (status == SBL_OK) status = describe_matrix(b, &on.b.matrix);
  if (status == SBL_OK) status = multiply_sparse(&on, pool, scratch, result);
  if (on.state) library.cusparseSpGEMM_destroyDescr(on.state);
  sbl_cusparse_product_free(&on.a);
  sbl_cusparse_product_free(&on.b);
  sbl_cusparse_product_free(&on.c);
  return status;
}

// SDDMM. `b` is u, and `c` is v.

#define SDDMM(ending, on, last)                                                          \
  CUSPARSE(cusparseSDDMM##ending, handle, CUSPARSE_OPERATION_NON_TRANSPOSE,              \
           CUSPARSE_OPERATION_TRANSPOSE, scalar(on, 1), (on)->b, (on)->c, scalar(on, 0), \
           (on)->matrix, value_type(on), CUSPARSE_SDDMM_ALG_DEFAULT, last)

sbl_status sbl_cusparse_sampling_prepare(sbl_cusparse_sampling *sampling,
                                         const sbl_cusparse_matrix *pattern, uint64_t width,
                                         void *u, void *v, sbl_pool *pool) {
  size_t buffer_bytes = 0;
  sampling->is_f64 = pattern->is_f64;
  SBL_TRY(sbl_defer(pool, sbl_cusparse_product_free, sampling));
  SBL_TRY(describe_matrix(pattern, &sampling->matrix));
  SBL_TRY(CUSPARSE(cusparseCreateDnMat, &sampling->b, pattern->rows, width, width, u,
                   value_type(sampling), CUSPARSE_ORDER_ROW));
  SBL_TRY(CUSPARSE(cusparseCreateDnMat, &sampling->c, pattern->columns, width, width, v,
                   value_type(sampling), CUSPARSE_ORDER_ROW));
  SBL_TRY(SDDMM(_bufferSize, sampling, &buffer_bytes));
  SBL_TRY(sbl_allocate(pool, SBL_CUDA, buffer_bytes, 1, &sampling->buffer));
  return SDDMM(_preprocess, sampling, sampling->buffer);
}

sbl_status sbl_cusparse_sample(const sbl_cusparse_sampling *sampling) {
  return SDDMM(, sampling, sampling->buffer);
}
