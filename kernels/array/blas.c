#include "array/blas.h"

#include "array/array.h"
#include "core/cancel.h"
#include "core/integers.h"
#include "core/library.h"
#include "core/size.h"
#include "core/threads.h"

#include <omp.h>
#include <string.h>
#include <sys/mman.h>

enum { ROW_MAJOR = 101, PLAIN = 111, TRANSPOSED = 112, LEAST_PANEL_ROWS = 256 };
enum { SMALL_SIDE = 128, LEAST_SHARE = 1024 };

static const size_t THREAD_BUFFER_BYTES = (128 + 1) << 20;
static const uint64_t PANEL_OPERATIONS = 5000000000; // for each thread: a fraction of a second

#define BLAS_CALLS(real, gemm, gemv)                                                              \
  void (*gemm)(int order, int form_a, int form_b, int m, int n, int k, real alpha, const void *a, \
               int a_stride, const void *b, int b_stride, real beta, void *c, int c_stride);      \
  void (*gemv)(int order, int form, int m, int n, real alpha, const void *a, int a_stride,        \
               const void *x, int x_stride, real beta, void *y, int y_stride)

static struct {
  BLAS_CALLS(float, sgemm, sgemv);
  BLAS_CALLS(double, dgemm, dgemv);
  void (*set_threads)(int count);
  int threads_with_room;
} blas;

// OpenBLAS maps a buffer for each thread and one more, and tries for ever if it may not.
static sbl_status check_room(int threads) {
  if (threads <= blas.threads_with_room) return SBL_OK;
  size_t bytes = (size_t)(threads - blas.threads_with_room + 2) * THREAD_BUFFER_BYTES;
  void *trial =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (trial == MAP_FAILED)
    return sbl_fail(SBL_OOM, "out of memory: OpenBLAS needs %s of address space (see ulimit -v)",
                    sbl_size_text(bytes).text);
  munmap(trial, bytes);
  return SBL_OK;
}

// Debian's default is the pthread build, whose idle threads would spin beside a timing.
static sbl_status open_library(void) {
  static const char *const files[] = {"/usr/lib/x86_64-linux-gnu/openblas-openmp/libopenblas.so.0",
                                      "/usr/lib/aarch64-linux-gnu/openblas-openmp/libopenblas.so.0",
                                      "libopenblaso.so.0", "libopenblas.so.0", NULL};
  static const sbl_symbol symbols[] = {{"cblas_sgemm", &blas.sgemm},
                                       {"cblas_sgemv", &blas.sgemv},
                                       {"cblas_dgemm", &blas.dgemm},
                                       {"cblas_dgemv", &blas.dgemv},
                                       {"openblas_set_num_threads", &blas.set_threads}};
  if (blas.set_threads) return SBL_OK;
  SBL_TRY(check_room((int)sbl_max(sbl_threads(), omp_get_num_procs()))); // as it counts on loading
  sbl_status status = sbl_library_open_any(files, symbols, SBL_COUNT(symbols));
  if (status != SBL_UNSUPPORTED) return status;
  return sbl_fail(status, "dense products need OpenBLAS (Debian's libopenblas0-openmp): %s",
                  sbl_message());
}

static void multiply_rows(sbl_gemm p, int first, int rows) {
  size_t bytes = p.is_f64 ? 8 : 4;
  int form = p.transpose_a ? TRANSPOSED : PLAIN;
  int a_stride = p.a_stride;
  const char *a = (const char *)p.a + (size_t)first * (p.transpose_a ? 1 : a_stride) * bytes;
  char *out = (char *)p.out + (size_t)first * p.columns * bytes;
#define MULTIPLY(gemm, gemv)                                                                    \
  (p.columns == 1 ? gemv(ROW_MAJOR, form, p.transpose_a ? p.inner : rows,                       \
                         p.transpose_a ? rows : p.inner, 1, a, a_stride, p.b, 1, 0, out, 1)     \
                  : gemm(ROW_MAJOR, form, PLAIN, rows, p.columns, p.inner, 1, a, a_stride, p.b, \
                         p.columns, 0, out, p.columns))
  if (p.is_f64)
    MULTIPLY(blas.dgemm, blas.dgemv);
  else
    MULTIPLY(blas.sgemm, blas.sgemv);
}

bool sbl_blas_shares_terms(sbl_gemm product) {
  return (product.transpose_a || product.rows == 1) && product.rows <= SMALL_SIDE &&
         product.columns <= SMALL_SIDE && product.inner >= 2 * LEAST_SHARE;
}

// OpenBLAS shares out the output, so a small one from long columns, such as a Gram matrix, would
// keep one thread busy. Here each thread takes a share of the terms instead, a block at a time.
static sbl_status multiply_by_shares(sbl_gemm product, int threads) {
  sbl_dtype dtype = product.is_f64 ? SBL_F64 : SBL_F32;
  size_t elements = (size_t)product.rows * product.columns;
  size_t stride = 2 * elements + 8; // a share's sums, its last block's, and a cache line
  int shares =
      (int)sbl_clamp(product.inner / LEAST_SHARE, 1, sbl_team_for(product.inner * elements));
  sbl_pool pool = {0};
  double *sums = NULL;
  SBL_TRY(SBL_NEW(&pool, sums, shares * stride));
  blas.set_threads(1);
  sbl_set_threads(threads);
#pragma omp parallel for schedule(static) if (shares > 1)
  for (int share = 0; share < shares; share++) {
    double *own = sums + share * stride;
    uint64_t end = sbl_share_start(product.inner, share + 1, shares);
    for (uint64_t first = sbl_share_start(product.inner, share, shares);
         first < end && !sbl_cancelled(); first += SBL_F32_TERMS) {
      sbl_gemm block = sbl_gemm_terms(product, first, sbl_min(first + SBL_F32_TERMS, end));
      block.out = memset(own + elements, 0, elements * sizeof *own);
      multiply_rows(block, 0, block.rows);
      for (size_t i = 0; i < elements; i++)
        own[i] += sbl_element_real(block.out, dtype, i);
    }
  }
  for (size_t i = 0; i < elements; i++) {
    for (int share = 1; share < shares; share++)
      sums[i] += sums[share * stride + i];
    sbl_set_real(product.out, dtype, i, sums[i]);
  }
  sbl_pool_free(&pool);
  return sbl_cancel_status();
}

// It goes by panels of rows, between which Ctrl-C is obeyed.
sbl_status sbl_blas_multiply(sbl_gemm product) {
  int threads = sbl_threads();
  SBL_TRY(open_library());
  SBL_TRY(check_room(threads));
  blas.threads_with_room = (int)sbl_max(threads, blas.threads_with_room);
  if (sbl_blas_shares_terms(product)) return multiply_by_shares(product, threads);
  uint64_t row_operations = 2 * (uint64_t)product.inner * product.columns;
  blas.set_threads(sbl_team_for(sbl_min(row_operations, UINT32_MAX) * product.rows));
  // Its gemv scales the old output by 0, which keeps a NaN.
  if (product.columns == 1) memset(product.out, 0, (size_t)product.rows * (product.is_f64 ? 8 : 4));
  int panel = (int)sbl_clamp(PANEL_OPERATIONS * threads / row_operations, LEAST_PANEL_ROWS,
                             sbl_max(product.rows, LEAST_PANEL_ROWS));
  for (int64_t first = 0; first < product.rows && !sbl_cancelled(); first += panel)
    multiply_rows(product, (int)first, (int)sbl_min(panel, product.rows - first));
  sbl_set_threads(threads); // OpenBLAS sets OpenMP's count to its own
  return sbl_cancel_status();
}
