// A stand-in for the few cuSPARSE calls that sbl makes. It checks their documented preconditions.
// This part has the operands, which all the products share.
#pragma once

#include "cuda/cusparse_api.h"
#include "emulator/stand_in.h"

#include <map>

#define DECLARE_CALL(name, optional, parameters) EMULATOR_EXPORT cusparseStatus_t name parameters;
SBL_CUSPARSE_CALLS(DECLARE_CALL)

struct cusparseSpMatDescr {
  int64_t rows, columns, entries;
  void *offsets, *indices, *values;
  size_t index_bytes;
  cudaDataType type;
  mutable std::map<cusparseSpMVAlg_t, size_t> buffer_bytes; // as queried
  mutable void *preprocessed_buffer;
  mutable cusparseSpMVAlg_t preprocessed_algorithm;

  int64_t offset(int64_t row) const {
    return index_at(offsets, row);
  }
  int64_t column(int64_t entry) const {
    return index_at(indices, entry);
  }
  int64_t index_at(const void *array, int64_t i) const {
    return index_bytes == 8 ? static_cast<const int64_t *>(array)[i]
                            : static_cast<const int32_t *>(array)[i];
  }
};

// Row-major. A vector is one column.
struct Dense {
  int64_t size, width;
  void *values;
  cudaDataType type;
};

struct cusparseDnVecDescr : Dense {};
struct cusparseDnMatDescr : Dense {};

cusparseStatus_t refuse(const char *call, const char *reason);

#define REQUIRE(condition, reason) \
  if (!(condition)) return refuse(call, reason)

// For SpGEMM and SDDMM, whose parameters have these names.
#define CHECK_SCALARS                                                                        \
  const char *call = __func__;                                                               \
  REQUIRE(handle &&operation == CUSPARSE_OPERATION_NON_TRANSPOSE && algorithm == 0 &&        \
              value_at(alpha, compute_type, 0) == 1 && value_at(beta, compute_type, 0) == 0, \
          "only the plain product, by the default algorithm, is emulated")

size_t value_bytes(cudaDataType type);
double value_at(const void *values, cudaDataType type, int64_t i);
void set_value(const cusparseSpMatDescr &matrix, int64_t i, double value);

bool on_device(const void *address, size_t bytes);
cusparseStatus_t check_buffer(const char *call, cusparseConstSpMatDescr_t matrix,
                              cusparseSpMVAlg_t algorithm, void *buffer);

// These are for queued work, and give null or a fault.
const char *check_readable(const cusparseSpMatDescr &matrix);
const char *use_dense(const Dense &dense, Use how);

template <typename Work> cusparseStatus_t queue(const char *call, Work work) {
  return queue_library_call(call, work) ? CUSPARSE_STATUS_SUCCESS
                                        : CUSPARSE_STATUS_EXECUTION_FAILED;
}
