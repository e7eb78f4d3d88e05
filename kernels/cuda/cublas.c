#include "cuda/cublas.h"

#include "core/integers.h"
#include "cuda/cublas_api.h"
#include "cuda/toolkit.h"

static struct {
#define CUBLAS_FIELD(name, parameters) cublasStatus_t(*name) parameters;
  SBL_CUBLAS_CALLS(CUBLAS_FIELD)
} library;

static cublasHandle_t handle;

#define CUBLAS(name, ...) \
  sbl_toolkit_check(library.name(__VA_ARGS__), CUBLAS_STATUS_ALLOC_FAILED, #name)

static sbl_status open_library(void) {
#define CUBLAS_SYMBOL(name, parameters) {#name, &library.name, false},
  static const sbl_symbol symbols[] = {SBL_CUBLAS_CALLS(CUBLAS_SYMBOL)};
  static const sbl_toolkit_library cublas = {"cublas", {13, 12}, "cublasLt"};
  if (handle) return SBL_OK;
  SBL_TRY(sbl_toolkit_open(&cublas, symbols, SBL_COUNT(symbols)));
  cublasHandle_t created = NULL;
  SBL_TRY(CUBLAS(cublasCreate_v2, &created));
  handle = created;
  return SBL_OK;
}

// cuBLAS is column-major, and so sees each matrix transposed: it is asked for out' = b' * a'.
sbl_status sbl_cublas_multiply(sbl_gemm p) {
  SBL_TRY(open_library());
#define MULTIPLY(gemm, real)                                                                      \
  CUBLAS(gemm, handle, CUBLAS_OP_N, p.transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N, p.columns, p.rows, \
         p.inner, &(real){1}, p.b, p.columns, p.a, p.a_stride, &(real){0}, p.out, p.columns)
  return p.is_f64 ? MULTIPLY(cublasDgemm_v2, double) : MULTIPLY(cublasSgemm_v2, float);
}
