// A stand-in for the few cuSPARSE calls that sbl makes. It checks their documented preconditions.
#include "cuda/cusparse_api.h"
#include "emulator/hooks.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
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

// Row-major. A vector is one column.
struct Dense {
  int64_t size, width;
  void *values;
  cudaDataType type;
};

struct cusparseDnVecDescr : Dense {};
struct cusparseDnMatDescr : Dense {};

struct cusparseSpGEMMDescr {
  int stage; // the calls that have been made, of the five
  std::vector<std::map<int32_t, double>> rows;
};

extern "C" int cuCtxSynchronize();

namespace {

constexpr char UNUSABLE[] = "an operand is freed, too short, not on the device or never written";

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
  Dense x, y;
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
template <typename Real>
Real sum_terms(const Product &product, int64_t column, int64_t begin, int64_t end) {
  if (end - begin > 1) {
    int64_t middle = begin + (end - begin) / 2;
    return sum_terms<Real>(product, column, begin, middle) +
           sum_terms<Real>(product, column, middle, end);
  }
  if (begin == end) return 0;
  return static_cast<const Real *>(product.matrix.values)[begin] *
         static_cast<const Real *>(
             product.x
                 .values)[product.index(product.matrix.indices, begin) * product.x.width + column];
}

template <typename Real> const char *multiply(void *context) {
  const auto &product = *static_cast<const Product *>(context);
  const cusparseSpMatDescr &matrix = product.matrix;
  int64_t width = product.x.width;
  Use y_use = product.beta == 0 ? Use::Write : Use::Read;
  if (emulator_use_memory(matrix.offsets, (matrix.rows + 1) * matrix.index_bytes, Use::Read) ||
      emulator_use_memory(matrix.indices, matrix.entries * matrix.index_bytes, Use::Read) ||
      emulator_use_memory(matrix.values, matrix.entries * sizeof(Real), Use::Read) ||
      emulator_use_memory(product.x.values, matrix.columns * width * sizeof(Real), Use::Read) ||
      emulator_use_memory(product.y.values, matrix.rows * width * sizeof(Real), y_use))
    return UNUSABLE;
  if (const char *wrong = check_structure(product)) return wrong;
  auto *y = static_cast<Real *>(product.y.values);
  for (int64_t i = 0; i < matrix.rows * width; i++) {
    Real sum = sum_terms<Real>(product, i % width, product.index(matrix.offsets, i / width),
                               product.index(matrix.offsets, i / width + 1));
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

cusparseStatus_t check_buffer(const char *call, cusparseConstSpMatDescr_t matrix,
                              cusparseSpMVAlg_t algorithm, void *buffer) {
  REQUIRE(matrix->buffer_bytes.count(algorithm), "the buffer's size was not queried first");
  REQUIRE(on_device(buffer, matrix->buffer_bytes[algorithm]), "the buffer is too small, or freed");
  REQUIRE(!matrix->preprocessed_buffer || (buffer == matrix->preprocessed_buffer &&
                                           algorithm == matrix->preprocessed_algorithm),
          "the matrix was preprocessed with another buffer or algorithm");
  return CUSPARSE_STATUS_SUCCESS;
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
  bool is_f64 = given.compute_type == CUDA_R_64F;
  auto read = [=](const void *scalar) -> double {
    return is_f64 ? *static_cast<const double *>(scalar) : *static_cast<const float *>(scalar);
  };
  int error = emulator_queue_library_call(
      given.name, is_f64 ? multiply<double> : multiply<float>,
      new Product{*given.matrix, *given.x, *given.y, read(given.alpha), read(given.beta)},
      [](void *product) { delete static_cast<Product *>(product); });
  return error ? CUSPARSE_STATUS_EXECUTION_FAILED : CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t set_values(const char *call, Dense *dense, void *values) {
  REQUIRE(dense && is_real(dense->type) &&
              on_device(values, dense->size * dense->width * value_bytes(dense->type)),
          "the values are too short, or not on the device");
  dense->values = values;
  return CUSPARSE_STATUS_SUCCESS;
}

template <typename Work> cusparseStatus_t queue(const char *call, Work work) {
  int error = emulator_queue_library_call(
      call, [](void *own) -> const char * { return (*static_cast<Work *>(own))(); }, new Work(work),
      [](void *own) { delete static_cast<Work *>(own); });
  return error ? CUSPARSE_STATUS_EXECUTION_FAILED : CUSPARSE_STATUS_SUCCESS;
}

const char *check_readable(const cusparseSpMatDescr &matrix) {
  if (emulator_use_memory(matrix.offsets, (matrix.rows + 1) * matrix.index_bytes, Use::Read) ||
      emulator_use_memory(matrix.indices, matrix.entries * matrix.index_bytes, Use::Read) ||
      emulator_use_memory(matrix.values, matrix.entries * value_bytes(matrix.type), Use::Read))
    return UNUSABLE;
  return check_structure({matrix});
}

double value_at(const void *values, cudaDataType type, int64_t i) {
  return type == CUDA_R_64F ? static_cast<const double *>(values)[i]
                            : static_cast<const float *>(values)[i];
}

void set_value(const cusparseSpMatDescr &matrix, int64_t i, double value) {
  if (matrix.type == CUDA_R_64F)
    static_cast<double *>(matrix.values)[i] = value;
  else
    static_cast<float *>(matrix.values)[i] = static_cast<float>(value);
}

const char *multiply_sparse(const cusparseSpMatDescr &a, const cusparseSpMatDescr &b,
                            cusparseSpGEMMDescr *state) {
  for (const auto *matrix : {&a, &b})
    if (const char *wrong = check_readable(*matrix)) return wrong;
  auto at = [](const void *array, int64_t i) { return static_cast<const int32_t *>(array)[i]; };
  state->rows.resize(a.rows);
  for (int64_t row = 0; row < a.rows; row++)
    for (int32_t e = at(a.offsets, row); e < at(a.offsets, row + 1); e++)
      for (int32_t f = at(b.offsets, at(a.indices, e)); f < at(b.offsets, at(a.indices, e) + 1L);
           f++)
        state->rows[row][at(b.indices, f)] +=
            value_at(a.values, a.type, e) * value_at(b.values, b.type, f);
  return nullptr;
}

const char *write_sparse(const cusparseSpMatDescr &c, const cusparseSpGEMMDescr &state) {
  if (emulator_use_memory(c.offsets, (c.rows + 1) * 4, Use::Write) ||
      emulator_use_memory(c.indices, c.entries * 4, Use::Write) ||
      emulator_use_memory(c.values, c.entries * value_bytes(c.type), Use::Write))
    return UNUSABLE;
  auto *offset = static_cast<int32_t *>(c.offsets);
  int32_t e = *offset = 0;
  for (const auto &row : state.rows) {
    for (auto [column, value] : row) {
      static_cast<int32_t *>(c.indices)[e] = column;
      set_value(c, e++, value);
    }
    *++offset = e;
  }
  return nullptr;
}

const char *sample(const Product &on) {
  const cusparseSpMatDescr &matrix = on.matrix;
  if (const char *wrong = check_readable(matrix)) return wrong;
  for (const Dense &dense : {on.x, on.y})
    if (emulator_use_memory(dense.values, dense.size * dense.width * value_bytes(dense.type),
                            Use::Read))
      return UNUSABLE;
  for (int64_t row = 0; row < matrix.rows; row++)
    for (int64_t e = on.index(matrix.offsets, row); e < on.index(matrix.offsets, row + 1); e++) {
      double sum = 0;
      for (int64_t k = 0; k < on.x.width; k++)
        sum += value_at(on.x.values, matrix.type, row * on.x.width + k) *
               value_at(on.y.values, matrix.type, on.index(matrix.indices, e) * on.x.width + k);
      set_value(matrix, e, sum);
    }
  return nullptr;
}

#define CHECK_SCALARS                                                                        \
  const char *call = __func__;                                                               \
  REQUIRE(handle &&operation == CUSPARSE_OPERATION_NON_TRANSPOSE && algorithm == 0 &&        \
              value_at(alpha, compute_type, 0) == 1 && value_at(beta, compute_type, 0) == 0, \
          "only the plain product, by the default algorithm, is emulated")

#define CHECK_SPGEMM(wanted_stage)                                                   \
  CHECK_SCALARS;                                                                     \
  REQUIRE(b_operation == operation && a->columns == b->rows && c->rows == a->rows && \
              c->columns == b->columns,                                              \
          "the sizes do not match");                                                 \
  REQUIRE(a->index_bytes == 4 && b->index_bytes == 4 && c->index_bytes == 4,         \
          "the indices must have 32 bits");                                          \
  REQUIRE(state->stage++ == (wanted_stage), "the calls are out of order")

#define CHECK_SDDMM                                                                 \
  CHECK_SCALARS;                                                                    \
  REQUIRE(v_operation == CUSPARSE_OPERATION_TRANSPOSE && u->size == matrix->rows && \
              v->size == matrix->columns && u->width == v->width,                   \
          "the sizes do not match")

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
  REQUIRE(on_device(offsets, (rows + 1) * width) &&
              (!entries || (on_device(indices, entries * width) &&
                            on_device(values, entries * value_bytes(value_type)))),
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
  *vector = new cusparseDnVecDescr{{size, 1, nullptr, value_type}};
  return set_values(__func__, *vector, values);
}

cusparseStatus_t cusparseCreateDnMat(cusparseDnMatDescr_t *dense, int64_t rows, int64_t columns,
                                     int64_t stride, void *values, cudaDataType value_type,
                                     cusparseOrder_t order) {
  const char *call = __func__;
  REQUIRE(order == CUSPARSE_ORDER_ROW && stride == columns, "only packed rows are emulated");
  *dense = new cusparseDnMatDescr{{rows, columns, nullptr, value_type}};
  return set_values(call, *dense, values);
}

cusparseStatus_t cusparseDnVecSetValues(cusparseDnVecDescr_t vector, void *values) {
  return set_values(__func__, vector, values);
}

cusparseStatus_t cusparseDnMatSetValues(cusparseDnMatDescr_t dense, void *values) {
  return set_values(__func__, dense, values);
}

cusparseStatus_t cusparseDestroyDnVec(cusparseConstDnVecDescr_t vector) {
  delete vector;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseDestroyDnMat(cusparseConstDnMatDescr_t dense) {
  delete dense;
  return CUSPARSE_STATUS_SUCCESS;
}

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

cusparseStatus_t cusparseSpMatGetSize(cusparseConstSpMatDescr_t matrix, int64_t *rows,
                                      int64_t *columns, int64_t *entries) {
  *rows = matrix->rows;
  *columns = matrix->columns;
  *entries = matrix->entries;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseCsrSetPointers(cusparseSpMatDescr_t matrix, void *offsets, void *indices,
                                        void *values) {
  matrix->offsets = offsets;
  matrix->indices = indices;
  matrix->values = values;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpGEMM_createDescr(cusparseSpGEMMDescr_t *state) {
  *state = new cusparseSpGEMMDescr{};
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpGEMM_destroyDescr(cusparseSpGEMMDescr_t state) {
  delete state;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpGEMM_workEstimation SBL_SPGEMM_PARAMETERS(cusparseSpGEMMDescr_t state,
                                                                     size_t *bytes, void *buffer) {
  CHECK_SPGEMM(buffer ? 1 : 0);
  *bytes = a->rows + 16;
  REQUIRE(!buffer || on_device(buffer, *bytes), "the buffer is too small, or freed");
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpGEMM_compute SBL_SPGEMM_PARAMETERS(cusparseSpGEMMDescr_t state,
                                                              size_t *bytes, void *buffer) {
  CHECK_SPGEMM(buffer ? 3 : 2);
  *bytes = a->entries + 16;
  if (!buffer) return CUSPARSE_STATUS_SUCCESS;
  REQUIRE(on_device(buffer, *bytes), "the buffer is too small, or freed");
  auto made = std::make_shared<cusparseSpGEMMDescr>(); // which outlives `state` if the wait fails
  if (queue(call,
            [left = *a, right = *b, made] { return multiply_sparse(left, right, made.get()); }) ||
      cuCtxSynchronize())
    return CUSPARSE_STATUS_EXECUTION_FAILED;
  state->rows = made->rows;
  for (const auto &row : state->rows)
    c->entries += static_cast<int64_t>(row.size());
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpGEMM_copy SBL_SPGEMM_PARAMETERS(cusparseSpGEMMDescr_t state) {
  CHECK_SPGEMM(4);
  return queue(call, [to = *c, from = *state] { return write_sparse(to, from); });
}

cusparseStatus_t cusparseSDDMM_bufferSize SBL_SDDMM_PARAMETERS(size_t *bytes) {
  CHECK_SDDMM;
  *bytes = matrix->buffer_bytes[algorithm] = matrix->entries / 64 + 16;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSDDMM_preprocess SBL_SDDMM_PARAMETERS(void *buffer) {
  CHECK_SDDMM;
  return check_buffer(call, matrix, algorithm, buffer);
}

cusparseStatus_t cusparseSDDMM SBL_SDDMM_PARAMETERS(void *buffer) {
  CHECK_SDDMM;
  if (cusparseStatus_t status = check_buffer(call, matrix, algorithm, buffer)) return status;
  return queue(call, [on = Product{*matrix, *u, *v}] { return sample(on); });
}
