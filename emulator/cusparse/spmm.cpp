// SpMV and SpMM.
#include "emulator/cusparse/descriptors.h"

#include <cstdlib>
#include <cstring>

namespace {

struct Product {
  cusparseSpMatDescr matrix;
  Dense x, y;
  double alpha, beta;
};

// In the compute type, and as a tree, as a parallel sum would be.
template <typename Real>
Real sum_terms(const Product &product, int64_t column, int64_t begin, int64_t end) {
  if (end - begin > 1) {
    int64_t middle = begin + (end - begin) / 2;
    return sum_terms<Real>(product, column, begin, middle) +
           sum_terms<Real>(product, column, middle, end);
  }
  if (begin == end) return 0;
  const auto *x = static_cast<const Real *>(product.x.values);
  return static_cast<const Real *>(product.matrix.values)[begin] *
         x[product.matrix.column(begin) * product.x.width + column];
}

template <typename Real> const char *multiply(const Product &product) {
  const cusparseSpMatDescr &matrix = product.matrix;
  int64_t width = product.x.width;
  if (const char *wrong = check_readable(matrix)) return wrong;
  if (use_dense(product.x, Use::Read) ||
      use_dense(product.y, product.beta == 0 ? Use::Write : Use::Read))
    return UNUSABLE;
  auto *y = static_cast<Real *>(product.y.values);
  for (int64_t i = 0; i < matrix.rows * width; i++) {
    Real sum =
        sum_terms<Real>(product, i % width, matrix.offset(i / width), matrix.offset(i / width + 1));
    y[i] = static_cast<Real>(product.alpha * sum + (product.beta == 0 ? 0 : product.beta * y[i]));
  }
  return nullptr;
}

// What SpMV and SpMM are both given.
struct Call {
  const char *name;
  bool is_emulated; // its operations and algorithm are
  const void *alpha, *beta;
  cusparseConstSpMatDescr_t matrix;
  const Dense *x, *y;
  cudaDataType compute_type;
  int algorithm;
};

cusparseStatus_t check_product(const Call &given) {
  const auto &[call, is_emulated, alpha, beta, matrix, x, y, compute_type, algorithm] = given;
  REQUIRE(alpha && matrix && x && beta && y, "an argument is null");
  REQUIRE(is_emulated, "it needs a handle, a plain product and a CSR algorithm");
  REQUIRE(!on_device(alpha, 1) && !on_device(beta, 1), "alpha and beta belong on the host");
  REQUIRE(x->size == matrix->columns && y->size == matrix->rows && x->width == y->width,
          "the sizes do not match");
  REQUIRE(matrix->type == compute_type && x->type == compute_type && y->type == compute_type,
          "the types differ");
  REQUIRE(x->values != y->values, "x and y are the same memory");
  // The real library also declines some combinations, and sbl must then pass over that algorithm.
  bool is_declined = algorithm == CUSPARSE_SPMM_CSR_ALG3 && matrix->index_bytes == 8;
  return is_declined ? CUSPARSE_STATUS_NOT_SUPPORTED : CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t size_buffer(const Call &given, size_t *bytes) {
  if (cusparseStatus_t status = check_product(given)) return status;
  *bytes = given.matrix->buffer_bytes[given.algorithm] =
      given.matrix->entries / 64 + 16 * given.algorithm;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t preprocess(const Call &given, void *buffer) {
  if (cusparseStatus_t status = check_product(given)) return status;
  given.matrix->preprocessed_buffer = nullptr;
  if (cusparseStatus_t status = check_buffer(given.name, given.matrix, given.algorithm, buffer))
    return status;
  given.matrix->preprocessed_buffer = buffer;
  given.matrix->preprocessed_algorithm = given.algorithm;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t queue_product(const Call &given, void *buffer) {
  if (cusparseStatus_t status = check_product(given)) return status;
  if (cusparseStatus_t status = check_buffer(given.name, given.matrix, given.algorithm, buffer))
    return status;
  const char *flaw =
      given.algorithm == CUSPARSE_SPMV_CSR_ALG1 || given.algorithm == CUSPARSE_SPMM_CSR_ALG1
          ? getenv("SBL_EMULATOR_CUSPARSE_ALG1")
          : nullptr;
  if (flaw)
    return strcmp(flaw, "fails") == 0 ? CUSPARSE_STATUS_EXECUTION_FAILED : CUSPARSE_STATUS_SUCCESS;
  cudaDataType type = given.compute_type;
  Product product = {*given.matrix, *given.x, *given.y, value_at(given.alpha, type, 0),
                     value_at(given.beta, type, 0)};
  return queue(given.name, [=] {
    return type == CUDA_R_64F ? multiply<double>(product) : multiply<float>(product);
  });
}

#define SPMV_CALL                                                                         \
  Call {                                                                                  \
    __func__,                                                                             \
        handle &&operation == CUSPARSE_OPERATION_NON_TRANSPOSE &&                         \
            (algorithm == CUSPARSE_SPMV_CSR_ALG1 || algorithm == CUSPARSE_SPMV_CSR_ALG2), \
        alpha, beta, matrix, x, y, compute_type, algorithm                                \
  }

#define SPMM_CALL                                                                            \
  Call {                                                                                     \
    __func__,                                                                                \
        handle &&operation == CUSPARSE_OPERATION_NON_TRANSPOSE &&b_operation == operation && \
            (algorithm == CUSPARSE_SPMM_CSR_ALG1 || algorithm == CUSPARSE_SPMM_CSR_ALG2 ||   \
             algorithm == CUSPARSE_SPMM_CSR_ALG3),                                           \
        alpha, beta, matrix, b, c, compute_type, algorithm                                   \
  }

} // namespace

cusparseStatus_t cusparseSpMV_bufferSize SBL_SPMV_PARAMETERS(size_t *bytes) {
  return size_buffer(SPMV_CALL, bytes);
}

cusparseStatus_t cusparseSpMV_preprocess SBL_SPMV_PARAMETERS(void *buffer) {
  return preprocess(SPMV_CALL, buffer);
}

cusparseStatus_t cusparseSpMV SBL_SPMV_PARAMETERS(void *buffer) {
  return queue_product(SPMV_CALL, buffer);
}

cusparseStatus_t cusparseSpMM_bufferSize SBL_SPMM_PARAMETERS(size_t *bytes) {
  return size_buffer(SPMM_CALL, bytes);
}

cusparseStatus_t cusparseSpMM_preprocess SBL_SPMM_PARAMETERS(void *buffer) {
  return preprocess(SPMM_CALL, buffer);
}

cusparseStatus_t cusparseSpMM SBL_SPMM_PARAMETERS(void *buffer) {
  return queue_product(SPMM_CALL, buffer);
}
