#include "cuda/cusparse.h"

#include "core/integers.h"
#include "core/library.h"
#include "cuda/launch.h"

enum { TRIAL_PRODUCTS = 3 };

uint64_t sbl_cusparse_wide_entries = INT32_MAX;

static struct {
#define CUSPARSE_FIELD(name, optional, parameters) cusparseStatus_t(*name) parameters;
  SBL_CUSPARSE_CALLS(CUSPARSE_FIELD)
} library;

static cusparseHandle_t handle; // on the default stream, like all of sbl's work

static sbl_status check(cusparseStatus_t result, const char *call) {
  if (result == CUSPARSE_STATUS_SUCCESS) return SBL_OK;
  SBL_TRY(sbl_synchronize()); // an earlier kernel's fault may be the real cause
  if (result == CUSPARSE_STATUS_ALLOC_FAILED)
    return sbl_fail(SBL_OOM, "out of memory on cuda, in %s", call);
  return sbl_fail(SBL_DEVICE, "%s failed with cuSPARSE status %d", call, result);
}

#define CUSPARSE(name, ...) check(library.name(__VA_ARGS__), #name)

sbl_status sbl_cusparse_open(void) {
#define CUSPARSE_SYMBOL(name, optional, parameters) {#name, &library.name, optional},
  static const sbl_symbol symbols[] = {SBL_CUSPARSE_CALLS(CUSPARSE_SYMBOL)};
  if (handle) return SBL_OK;
  sbl_status status = sbl_library_open("libcusparse.so.12", symbols, SBL_COUNT(symbols));
  if (status == SBL_UNSUPPORTED) // NVIDIA's installer does not always tell the loader
    status =
        sbl_library_open("/usr/local/cuda/lib64/libcusparse.so.12", symbols, SBL_COUNT(symbols));
  if (status == SBL_UNSUPPORTED)
    return sbl_fail(status,
                    "libcusparse.so.12 cannot be loaded; add its folder to LD_LIBRARY_PATH");
  SBL_TRY(status);
  cusparseHandle_t created = NULL;
  SBL_TRY(CUSPARSE(cusparseCreate, &created));
  handle = created;
  return SBL_OK;
}

static cudaDataType value_type(const sbl_cusparse_product *product) {
  return product->is_f64 ? CUDA_R_64F : CUDA_R_32F;
}

static const float one_and_zero_f32[] = {1, 0};
static const double one_and_zero_f64[] = {1, 0};

#define SPMV(name, product, plan, last)                                                   \
  CUSPARSE(name, handle, CUSPARSE_OPERATION_NON_TRANSPOSE,                                \
           (product)->is_f64 ? (const void *)&one_and_zero_f64[0] : &one_and_zero_f32[0], \
           (plan)->matrix, (product)->x,                                                  \
           (product)->is_f64 ? (const void *)&one_and_zero_f64[1] : &one_and_zero_f32[1], \
           (product)->y, value_type(product), (plan)->algorithm, last)

typedef struct {
  uint64_t entries;
  void *offsets, *indices, *values;
  cusparseIndexType_t index_type;
} device_csr;

// cuSPARSE wants the offsets and the indices of one width.
static sbl_status upload(const sbl_host_csr *matrix, sbl_pool *pool, sbl_pool *scratch,
                         device_csr *csr) {
  size_t offset_count = (size_t)matrix->rows + 1;
  bool wide = csr->entries >= sbl_cusparse_wide_entries;
  size_t width = wide ? 8 : 4;
  uint32_t *narrow_offsets = NULL;
  uint64_t *wide_indices = NULL;
  SBL_TRY(SBL_NEW(scratch, narrow_offsets, wide ? 0 : offset_count));
  SBL_TRY(SBL_NEW(scratch, wide_indices, wide ? csr->entries : 0));
#pragma omp parallel for schedule(static)
  for (size_t i = 0; i < (wide ? csr->entries : offset_count); i++)
    if (wide)
      wide_indices[i] = matrix->indices[i];
    else
      narrow_offsets[i] = (uint32_t)matrix->offsets[i];

  csr->index_type = wide ? CUSPARSE_INDEX_64I : CUSPARSE_INDEX_32I;
  SBL_TRY(sbl_clone(pool, SBL_CUDA, wide ? (const void *)matrix->offsets : narrow_offsets, SBL_CPU,
                    offset_count * width, &csr->offsets));
  SBL_TRY(sbl_clone(pool, SBL_CUDA, wide ? (const void *)wide_indices : matrix->indices, SBL_CPU,
                    csr->entries * width, &csr->indices));
  return sbl_clone(pool, SBL_CUDA, matrix->values, SBL_CPU, csr->entries * (matrix->is_f64 ? 8 : 4),
                   &csr->values);
}

static sbl_status try_plan(const sbl_cusparse_product *product, const sbl_host_csr *matrix,
                           const device_csr *csr, sbl_pool *pool, sbl_cusparse_plan *plan,
                           double *seconds) {
  size_t buffer_bytes = 0;
  SBL_TRY(CUSPARSE(cusparseCreateCsr, &plan->matrix, matrix->rows, matrix->columns,
                   (int64_t)csr->entries, csr->offsets, csr->indices, csr->values, csr->index_type,
                   csr->index_type, CUSPARSE_INDEX_BASE_ZERO, value_type(product)));
  SBL_TRY(SPMV(cusparseSpMV_bufferSize, product, plan, &buffer_bytes));
  SBL_TRY(sbl_allocate(pool, SBL_CUDA, buffer_bytes, 1, &plan->buffer));
  if (library.cusparseSpMV_preprocess)
    SBL_TRY(SPMV(cusparseSpMV_preprocess, product, plan, plan->buffer));
  SBL_TRY(SPMV(cusparseSpMV, product, plan, plan->buffer)); // the first call loads its kernels
  SBL_TRY(sbl_cuda_timer_start());
  for (int i = 0; i < TRIAL_PRODUCTS; i++)
    SBL_TRY(SPMV(cusparseSpMV, product, plan, plan->buffer));
  return sbl_cuda_timer_stop(seconds);
}

sbl_status sbl_cusparse_product_prepare(sbl_cusparse_product *product, const sbl_host_csr *matrix,
                                        sbl_pool *pool, sbl_pool *scratch) {
  device_csr csr = {.entries = matrix->offsets[matrix->rows]};
  if (csr.entries == 0) return SBL_OK;
  product->is_f64 = matrix->is_f64;
  SBL_TRY(upload(matrix, pool, scratch, &csr));

  void *x = NULL;
  void *y = NULL;
  SBL_TRY(sbl_allocate_zeroed(scratch, SBL_CUDA, matrix->columns, matrix->is_f64 ? 8 : 4, &x));
  SBL_TRY(sbl_allocate_zeroed(scratch, SBL_CUDA, matrix->rows, matrix->is_f64 ? 8 : 4, &y));
  SBL_TRY(CUSPARSE(cusparseCreateDnVec, &product->x, matrix->columns, x, value_type(product)));
  SBL_TRY(CUSPARSE(cusparseCreateDnVec, &product->y, matrix->rows, y, value_type(product)));

  double seconds = 0;
  double rival_seconds = 0;
  product->plan.algorithm = CUSPARSE_SPMV_CSR_ALG1;
  product->rival.algorithm = CUSPARSE_SPMV_CSR_ALG2;
  SBL_TRY(try_plan(product, matrix, &csr, pool, &product->plan, &seconds));
  SBL_TRY(try_plan(product, matrix, &csr, pool, &product->rival, &rival_seconds));
  sbl_cusparse_plan loser = rival_seconds < seconds ? product->plan : product->rival;
  if (rival_seconds < seconds) product->plan = product->rival;
  product->rival = (sbl_cusparse_plan){0};
  sbl_status status = CUSPARSE(cusparseDestroySpMat, loser.matrix);
  sbl_release(pool, loser.buffer);
  return status;
}

void sbl_cusparse_product_free(sbl_cusparse_product *product) {
  if (product->plan.matrix) library.cusparseDestroySpMat(product->plan.matrix);
  if (product->rival.matrix) library.cusparseDestroySpMat(product->rival.matrix);
  if (product->x) library.cusparseDestroyDnVec(product->x);
  if (product->y) library.cusparseDestroyDnVec(product->y);
  *product = (sbl_cusparse_product){0};
}

sbl_status sbl_cusparse_multiply(const sbl_cusparse_product *product, void *x, void *y) {
  if (!product->plan.matrix) return SBL_OK;
  SBL_TRY(CUSPARSE(cusparseDnVecSetValues, product->x, x));
  SBL_TRY(CUSPARSE(cusparseDnVecSetValues, product->y, y));
  return SPMV(cusparseSpMV, product, &product->plan, product->plan.buffer);
}
