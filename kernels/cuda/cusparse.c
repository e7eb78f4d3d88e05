#include "cuda/cusparse.h"

#include "core/integers.h"
#include "cuda/toolkit.h"

static struct {
#define CUSPARSE_FIELD(name, optional, parameters) cusparseStatus_t(*name) parameters;
  SBL_CUSPARSE_CALLS(CUSPARSE_FIELD)
} library;

static cusparseHandle_t handle;

static sbl_status check(cusparseStatus_t result, const char *call) {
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

const int *sbl_cusparse_algorithms(uint64_t width) {
  static const int algorithms[2][4] = {
      {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2},
      {CUSPARSE_SPMM_CSR_ALG1, CUSPARSE_SPMM_CSR_ALG2, CUSPARSE_SPMM_CSR_ALG3}};
  return algorithms[width > 1];
}

sbl_status sbl_cusparse_product_prepare(sbl_cusparse_product *product, int algorithm,
                                        const sbl_cusparse_matrix *matrix, uint64_t width,
                                        void *input, void *output, sbl_pool *pool) {
  cusparseIndexType_t index_type = matrix->wide ? CUSPARSE_INDEX_64I : CUSPARSE_INDEX_32I;
  size_t buffer_bytes = 0;
  product->is_f64 = matrix->is_f64;
  product->algorithm = algorithm;
  SBL_TRY(describe_operands(product, matrix, (int64_t)width, input, output));
  SBL_TRY(CUSPARSE(cusparseCreateCsr, &product->matrix, matrix->rows, matrix->columns,
                   matrix->entries, matrix->offsets, matrix->indices, matrix->values, index_type,
                   index_type, CUSPARSE_INDEX_BASE_ZERO, value_type(product)));
  SBL_TRY(PRODUCT(_bufferSize, product, &buffer_bytes));
  SBL_TRY(sbl_allocate(pool, SBL_CUDA, buffer_bytes, 1, &product->buffer));
  if (product->x && !library.cusparseSpMV_preprocess) return SBL_OK;
  return PRODUCT(_preprocess, product, product->buffer);
}

void sbl_cusparse_product_free(sbl_cusparse_product *product) {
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
