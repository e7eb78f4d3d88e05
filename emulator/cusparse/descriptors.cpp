#include "emulator/cusparse/descriptors.h"

#include <cstdio>
#include <vector>

struct cusparseContext {};

cusparseStatus_t refuse(const char *call, const char *reason) {
  fprintf(stderr, "emulator: %s: %s\n", call, reason);
  return CUSPARSE_STATUS_INVALID_VALUE;
}

size_t value_bytes(cudaDataType type) {
  return type == CUDA_R_64F ? 8 : 4;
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

bool on_device(const void *address, size_t bytes) {
  return !emulator_use_memory(address, bytes, Use::Exists);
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

namespace {

bool is_real(cudaDataType type) {
  return type == CUDA_R_32F || type == CUDA_R_64F;
}

const char *check_structure(const cusparseSpMatDescr &matrix) {
  if (matrix.offset(0) != 0 || matrix.offset(matrix.rows) != matrix.entries)
    return "the offsets do not run from 0 to the number of entries";
  std::vector<int64_t> last_row(matrix.columns, -1);
  for (int64_t row = 0; row < matrix.rows; row++) {
    int64_t end = matrix.offset(row + 1);
    if (end < matrix.offset(row) || end > matrix.entries) return "the offsets fall";
    for (int64_t e = matrix.offset(row); e < end; e++) {
      int64_t column = matrix.column(e);
      if (column < 0 || column >= matrix.columns) return "a column is out of range";
      if (last_row[column] == row) return "a row has the same column twice";
      last_row[column] = row;
    }
  }
  return nullptr;
}

cusparseStatus_t set_values(const char *call, Dense *dense, void *values) {
  REQUIRE(dense && is_real(dense->type) &&
              on_device(values, dense->size * dense->width * value_bytes(dense->type)),
          "the values are too short, or not on the device");
  dense->values = values;
  return CUSPARSE_STATUS_SUCCESS;
}

} // namespace

const char *check_readable(const cusparseSpMatDescr &matrix) {
  if (emulator_use_memory(matrix.offsets, (matrix.rows + 1) * matrix.index_bytes, Use::Read) ||
      emulator_use_memory(matrix.indices, matrix.entries * matrix.index_bytes, Use::Read) ||
      emulator_use_memory(matrix.values, matrix.entries * value_bytes(matrix.type), Use::Read))
    return UNUSABLE;
  return check_structure(matrix);
}

const char *use_dense(const Dense &dense, Use how) {
  size_t bytes = dense.size * dense.width * value_bytes(dense.type);
  return emulator_use_memory(dense.values, bytes, how) ? UNUSABLE : nullptr;
}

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
