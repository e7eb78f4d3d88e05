#include "cuda/cusparse.h"

#include "core/integers.h"
#include "cuda/launch.h"
#include "cuda/toolkit.h"
#include "measure/stopwatch.h"

#include <math.h>

enum { TRIAL_PRODUCTS = 3 };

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
  static const char *const files[] = {"libcusparse.so.12", NULL};
  if (handle) return SBL_OK;
  SBL_TRY(sbl_toolkit_open(files, symbols, SBL_COUNT(symbols)));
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
#define PRODUCT(ending, product, plan, last)                                                     \
  ((product)->x ? CUSPARSE(cusparseSpMV##ending, handle, CUSPARSE_OPERATION_NON_TRANSPOSE,       \
                           scalar(product, 1), (plan)->matrix, (product)->x, scalar(product, 0), \
                           (product)->y, value_type(product), (plan)->algorithm, last)           \
                : CUSPARSE(cusparseSpMM##ending, handle, CUSPARSE_OPERATION_NON_TRANSPOSE,       \
                           CUSPARSE_OPERATION_NON_TRANSPOSE, scalar(product, 1), (plan)->matrix, \
                           (product)->b, scalar(product, 0), (product)->c, value_type(product),  \
                           (plan)->algorithm, last))

static sbl_status repeat_rival(void *context) {
  const sbl_cusparse_product *product = context;
  for (int i = 0; i < TRIAL_PRODUCTS; i++)
    SBL_TRY(PRODUCT(, product, &product->rival, product->rival.buffer));
  return SBL_OK;
}

static sbl_status try_rival(sbl_cusparse_product *product, const sbl_cusparse_matrix *matrix,
                            sbl_pool *pool, double *seconds) {
  sbl_cusparse_plan *plan = &product->rival;
  cusparseIndexType_t index_type = matrix->wide ? CUSPARSE_INDEX_64I : CUSPARSE_INDEX_32I;
  size_t buffer_bytes = 0;
  SBL_TRY(CUSPARSE(cusparseCreateCsr, &plan->matrix, matrix->rows, matrix->columns, matrix->entries,
                   matrix->offsets, matrix->indices, matrix->values, index_type, index_type,
                   CUSPARSE_INDEX_BASE_ZERO, value_type(product)));
  SBL_TRY(PRODUCT(_bufferSize, product, plan, &buffer_bytes));
  SBL_TRY(sbl_allocate(pool, SBL_CUDA, buffer_bytes, 1, &plan->buffer));
  if (!product->x || library.cusparseSpMV_preprocess)
    SBL_TRY(PRODUCT(_preprocess, product, plan, plan->buffer));
  SBL_TRY(PRODUCT(, product, plan, plan->buffer)); // the first call loads its kernels
  return sbl_time(SBL_CUDA, repeat_rival, product, seconds);
}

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

sbl_status sbl_cusparse_product_prepare(sbl_cusparse_product *product,
                                        const sbl_cusparse_matrix *matrix, uint64_t width,
                                        void *input, void *output, sbl_pool *pool) {
  static const int algorithms[2][4] = {
      {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2},
      {CUSPARSE_SPMM_CSR_ALG1, CUSPARSE_SPMM_CSR_ALG2, CUSPARSE_SPMM_CSR_ALG3}};
  product->is_f64 = matrix->is_f64;
  SBL_TRY(describe_operands(product, matrix, (int64_t)width, input, output));
  double best = INFINITY;
  for (const int *algorithm = algorithms[width > 1]; *algorithm; algorithm++) {
    double seconds = INFINITY;
    product->rival.algorithm = *algorithm;
    sbl_status status = try_rival(product, matrix, pool, &seconds);
    if (status != SBL_UNSUPPORTED) SBL_TRY(status);
    sbl_cusparse_plan loser = seconds < best ? product->plan : product->rival;
    if (seconds < best) product->plan = product->rival;
    best = fmin(best, seconds);
    product->rival = (sbl_cusparse_plan){0};
    if (loser.matrix) SBL_TRY(CUSPARSE(cusparseDestroySpMat, loser.matrix));
    sbl_release(pool, loser.buffer);
  }
  return product->plan.matrix ? SBL_OK : SBL_UNSUPPORTED;
}

void sbl_cusparse_product_free(sbl_cusparse_product *product) {
  if (product->plan.matrix) library.cusparseDestroySpMat(product->plan.matrix);
  if (product->rival.matrix) library.cusparseDestroySpMat(product->rival.matrix);
  if (product->x) library.cusparseDestroyDnVec(product->x);
  if (product->y) library.cusparseDestroyDnVec(product->y);
  if (product->b) library.cusparseDestroyDnMat(product->b);
  if (product->c) library.cusparseDestroyDnMat(product->c);
  *product = (sbl_cusparse_product){0};
}

sbl_status sbl_cusparse_multiply(const sbl_cusparse_product *product, void *input, void *output) {
  if (!product->plan.matrix) return SBL_OK;
  if (product->x) {
    SBL_TRY(CUSPARSE(cusparseDnVecSetValues, product->x, input));
    SBL_TRY(CUSPARSE(cusparseDnVecSetValues, product->y, output));
  } else {
    SBL_TRY(CUSPARSE(cusparseDnMatSetValues, product->b, input));
    SBL_TRY(CUSPARSE(cusparseDnMatSetValues, product->c, output));
  }
  return PRODUCT(, product, &product->plan, product->plan.buffer);
}
