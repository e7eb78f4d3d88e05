// A stand-in for the few cuBLAS calls that sbl makes. It checks their documented preconditions.
#include "cuda/cublas_api.h"
#include "emulator/stand_in.h"

#include <cstdio>

#define DECLARE_CALL(name, parameters) EMULATOR_EXPORT cublasStatus_t name parameters;
SBL_CUBLAS_CALLS(DECLARE_CALL)

struct cublasContext {};

namespace {

// Column-major.
template <typename Real> struct Matrix {
  Real *values;
  size_t rows, columns, stride;
  bool is_transposed;

  Real &at(size_t row, size_t column) const {
    return is_transposed ? values[row * stride + column] : values[column * stride + row];
  }
  size_t stored_rows() const {
    return is_transposed ? columns : rows;
  }
  const char *use(Use how) const {
    size_t stored_columns = is_transposed ? rows : columns;
    return emulator_use_memory(values,
                               ((stored_columns - 1) * stride + stored_rows()) * sizeof(Real), how);
  }
};

template <typename Real> struct Product {
  Matrix<const Real> a, b;
  Matrix<Real> c;
  Real alpha, beta;
};

template <typename Real> const char *multiply(const Product<Real> &product) {
  const auto &[a, b, c, alpha, beta] = product;
  if (a.use(Use::Read) || b.use(Use::Read) || c.use(beta == 0 ? Use::Write : Use::Read))
    return UNUSABLE;
  for (size_t row = 0; row < c.rows; row++)
    for (size_t column = 0; column < c.columns; column++) {
      Real sum = 0;
      for (size_t k = 0; k < a.columns; k++)
        sum += a.at(row, k) * b.at(k, column);
      c.at(row, column) = alpha * sum + (beta == 0 ? 0 : beta * c.at(row, column));
    }
  return nullptr;
}

template <typename Real> cublasStatus_t gemm SBL_GEMM_PARAMETERS(Real) {
  auto size = [](int extent) { return static_cast<size_t>(extent); };
  Product<Real> product = {{a, size(m), size(k), size(a_stride), form_a == CUBLAS_OP_T},
                           {b, size(k), size(n), size(b_stride), form_b == CUBLAS_OP_T},
                           {c, size(m), size(n), size(c_stride), false},
                           *alpha,
                           *beta};
  if (!handle || m < 1 || n < 1 || k < 1 || product.a.stride < product.a.stored_rows() ||
      product.b.stride < product.b.stored_rows() || c_stride < m || c == a || c == b) {
    fprintf(stderr, "emulator: gemm: an extent is empty, a stride too short, or c an operand\n");
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  return queue_library_call("gemm", [=] { return multiply(product); })
             ? CUBLAS_STATUS_SUCCESS
             : CUBLAS_STATUS_EXECUTION_FAILED;
}

} // namespace

cublasStatus_t cublasCreate_v2(cublasHandle_t *handle) {
  static cublasContext context;
  *handle = &context;
  return emulator_has_context() ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}

cublasStatus_t cublasSgemm_v2 SBL_GEMM_PARAMETERS(float) {
  return gemm(handle, form_a, form_b, m, n, k, alpha, a, a_stride, b, b_stride, beta, c, c_stride);
}

cublasStatus_t cublasDgemm_v2 SBL_GEMM_PARAMETERS(double) {
  return gemm(handle, form_a, form_b, m, n, k, alpha, a, a_stride, b, b_stride, beta, c, c_stride);
}
