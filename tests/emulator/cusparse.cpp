// A stand-in for the few cuSPARSE calls that sbl makes. It checks their documented preconditions.
#include "cuda/cusparse_api.h"
#include "tests/emulator/hooks.h"

#include <cstdio>
#include <map>
#include <vector>

#define DECLARE_CALL(name, optional, parameters) EMULATOR_EXPORT cusparseStatus_t name parameters;
SBL_CUSPARSE_CALLS(DECLARE_CALL)

struct cusparseContext {};

struct cusparseSpMatDescr {
  int64_t rows, columns, entries;
  void *offsets, *indices, *values;
  size_t index_bytes;
  cudaDataType type;
  mutable std::map<cusparseSpMVAlg_t, size_t> buffer_bytes; // as queried
  mutable void *preprocessed_buffer;
  mutable cusparseSpMVAlg_t preprocessed_algorithm;
};

struct cusparseDnVecDescr {
  int64_t size;
  void *values;
  cudaDataType type;
};

namespace {

cusparseStatus_t refuse(const char *call, const char *reason) {
  fprintf(stderr, "emulator: %s: %s\n", call, reason);
  return CUSPARSE_STATUS_INVALID_VALUE;
}

#define REQUIRE(condition, reason) \
  if (!(condition)) return refuse(call, reason)

size_t value_bytes(cudaDataType type) {
  return type == CUDA_R_64F ? 8 : 4;
}

bool is_real(cudaDataType type) {
  return type == CUDA_R_32F || type == CUDA_R_64F;
}

bool on_device(const void *address, size_t bytes) {
  return !emulator_use_memory(address, bytes, Use::Exists);
}

struct Product {
  cusparseSpMatDescr matrix;
  cusparseDnVecDescr x, y;
  double alpha, beta;

  int64_t index(const void *array, int64_t i) const {
    return matrix.index_bytes == 8 ? static_cast<const int64_t *>(array)[i]
                                   : static_cast<const int32_t *>(array)[i];
  }
};

const char *check_structure(const Product &product) {
  const cusparseSpMatDescr &matrix = product.matrix;
  if (product.index(matrix.offsets, 0) != 0 ||
      product.index(matrix.offsets, matrix.rows) != matrix.entries)
    return "the offsets do not run from 0 to the number of entries";
  std::vector<int64_t> last_row(matrix.columns, -1);
  for (int64_t row = 0; row < matrix.rows; row++) {
    int64_t end = product.index(matrix.offsets, row + 1);
    if (end < product.index(matrix.offsets, row) || end > matrix.entries) return "the offsets fall";
    for (int64_t e = product.index(matrix.offsets, row); e < end; e++) {
      int64_t column = product.index(matrix.indices, e);
      if (column < 0 || column >= matrix.columns) return "a column is out of range";
      if (last_row[column] == row) return "a row has the same column twice";
      last_row[column] = row;
    }
  }
  return nullptr;
}

// In the compute type, and as a tree, as a parallel sum would be.
template <typename Real> Real sum_terms(const Product &product, int64_t begin, int64_t end) {
  if (end - begin > 1) {
    int64_t middle = begin + (end - begin) / 2;
    return sum_terms<Real>(product, begin, middle) + sum_terms<Real>(product, middle, end);
  }
  if (begin == end) return 0;
  return static_cast<const Real *>(product.matrix.values)[begin] *
         static_cast<const Real *>(product.x.values)[product.index(product.matrix.indices, begin)];
}

template <typename Real> const char *multiply(void *context) {
  const auto &product = *static_cast<const Product *>(context);
  const cusparseSpMatDescr &matrix = product.matrix;
  Use y_use = product.beta == 0 ? Use::Write : Use::Read;
  if (emulator_use_memory(matrix.offsets, (matrix.rows + 1) * matrix.index_bytes, Use::Read) ||
      emulator_use_memory(matrix.indices, matrix.entries * matrix.index_bytes, Use::Read) ||
      emulator_use_memory(matrix.values, matrix.entries * sizeof(Real), Use::Read) ||
      emulator_use_memory(product.x.values, matrix.columns * sizeof(Real), Use::Read) ||
      emulator_use_memory(product.y.values, matrix.rows * sizeof(Real), y_use))
    return "an operand is freed, too short, not on the device or never written";
  if (const char *wrong = check_structure(product)) return wrong;
  auto *y = static_cast<Real *>(product.y.values);
  for (int64_t row = 0; row < matrix.rows; row++) {
    Real sum = sum_terms<Real>(product, product.index(matrix.offsets, row),
                               product.index(matrix.offsets, row + 1));
    y[row] =
        static_cast<Real>(product.alpha * sum + (product.beta == 0 ? 0 : product.beta * y[row]));
  }
  return nullptr;
}

cusparseStatus_t check_product(const char *call, cusparseHandle_t handle,
                               cusparseOperation_t operation, const void *alpha,
                               cusparseConstSpMatDescr_t matrix, cusparseConstDnVecDescr_t x,
                               const void *beta, cusparseDnVecDescr_t y, cudaDataType compute_type,
                               cusparseSpMVAlg_t algorithm) {
  REQUIRE(handle && alpha && matrix && x && beta && y, "an argument is null");
  REQUIRE(operation == CUSPARSE_OPERATION_NON_TRANSPOSE, "only the plain product is emulated");
  REQUIRE(algorithm == CUSPARSE_SPMV_CSR_ALG1 || algorithm == CUSPARSE_SPMV_CSR_ALG2,
          "not a CSR algorithm");
  REQUIRE(!on_device(alpha, 1) && !on_device(beta, 1), "alpha and beta belong on the host");
  REQUIRE(x->size == matrix->columns && y->size == matrix->rows, "the sizes do not match");
  REQUIRE(matrix->type == compute_type && x->type == compute_type && y->type == compute_type,
          "the types differ");
  REQUIRE(x->values != y->values, "x and y are the same memory");
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t check_buffer(const char *call, cusparseConstSpMatDescr_t matrix,
                              cusparseSpMVAlg_t algorithm, void *buffer) {
  REQUIRE(matrix->buffer_bytes.count(algorithm), "the buffer's size was not queried first");
  REQUIRE(on_device(buffer, matrix->buffer_bytes[algorithm]), "the buffer is too small, or freed");
  REQUIRE(!matrix->preprocessed_buffer || (buffer == matrix->preprocessed_buffer &&
                                           algorithm == matrix->preprocessed_algorithm),
          "the matrix was preprocessed with another buffer or algorithm");
  return CUSPARSE_STATUS_SUCCESS;
}

#define CHECK_PRODUCT()                                                                            \
  if (cusparseStatus_t status = check_product(__func__, handle, operation, alpha, matrix, x, beta, \
                                              y, compute_type, algorithm))                         \
  return status

} // namespace

cusparseStatus_t cusparseCreate(cusparseHandle_t *handle) {
  static cusparseContext context;
  *handle = &context;
  return emulator_has_context() ? CUSPARSE_STATUS_SUCCESS : CUSPARSE_STATUS_NOT_INITIALIZED;
}

cusparseStatus_t cusparseCreateCsr(cusparseSpMatDescr_t *matrix, int64_t rows, int64_t columns,
                                   int64_t entries, void *offsets, void *indices, void *values,
                                   cusparseIndexType_t offset_type, cusparseIndexType_t index_type,
                                   cusparseIndexBase_t base, cudaDataType value_type) {
  const char *call = __func__;
  bool wide = index_type == CUSPARSE_INDEX_64I;
  size_t width = wide ? 8 : 4;
  REQUIRE(offset_type == index_type, "the offsets and the columns differ in width");
  REQUIRE(wide || (index_type == CUSPARSE_INDEX_32I && entries <= INT32_MAX),
          "the index type is too narrow");
  REQUIRE(base == CUSPARSE_INDEX_BASE_ZERO && is_real(value_type),
          "that base or type is not emulated");
  REQUIRE(rows >= 0 && columns >= 0 && entries >= 0 && entries <= rows * columns,
          "impossible sizes");
  REQUIRE(on_device(offsets, (rows + 1) * width) && on_device(indices, entries * width) &&
              on_device(values, entries * value_bytes(value_type)),
          "an array is too short, or not on the device");
  *matrix = new cusparseSpMatDescr{rows,  columns,    entries, offsets, indices, values,
                                   width, value_type, {},      nullptr, 0};
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseDestroySpMat(cusparseConstSpMatDescr_t matrix) {
  delete matrix;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseCreateDnVec(cusparseDnVecDescr_t *vector, int64_t size, void *values,
                                     cudaDataType value_type) {
  const char *call = __func__;
  REQUIRE(is_real(value_type) && on_device(values, size * value_bytes(value_type)),
          "the values are too short, or not on the device");
  *vector = new cusparseDnVecDescr{size, values, value_type};
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseDnVecSetValues(cusparseDnVecDescr_t vector, void *values) {
  const char *call = __func__;
  REQUIRE(vector && on_device(values, 1), "the values are not on the device");
  vector->values = values;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseDestroyDnVec(cusparseConstDnVecDescr_t vector) {
  delete vector;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpMV_bufferSize SBL_SPMV_PARAMETERS(size_t *bytes) {
  CHECK_PRODUCT();
  *bytes = matrix->buffer_bytes[algorithm] = matrix->entries / 64 + 16 * algorithm;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpMV_preprocess SBL_SPMV_PARAMETERS(void *buffer) {
  CHECK_PRODUCT();
  matrix->preprocessed_buffer = nullptr;
  if (cusparseStatus_t status = check_buffer(__func__, matrix, algorithm, buffer)) return status;
  matrix->preprocessed_buffer = buffer;
  matrix->preprocessed_algorithm = algorithm;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpMV SBL_SPMV_PARAMETERS(void *buffer) {
  CHECK_PRODUCT();
  if (cusparseStatus_t status = check_buffer(__func__, matrix, algorithm, buffer)) return status;
  bool is_f64 = compute_type == CUDA_R_64F;
  auto read = [=](const void *scalar) -> double {
    return is_f64 ? *static_cast<const double *>(scalar) : *static_cast<const float *>(scalar);
  };
  int error =
      emulator_queue_library_call(__func__, is_f64 ? multiply<double> : multiply<float>,
                                  new Product{*matrix, *x, *y, read(alpha), read(beta)},
                                  [](void *product) { delete static_cast<Product *>(product); });
  return error ? CUSPARSE_STATUS_EXECUTION_FAILED : CUSPARSE_STATUS_SUCCESS;
}
