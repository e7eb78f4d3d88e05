#include "emulator/cusparse/descriptors.h"

namespace {

const char *sample(const cusparseSpMatDescr &matrix, const Dense &u, const Dense &v) {
  if (const char *wrong = check_readable(matrix)) return wrong;
  if (use_dense(u, Use::Read) || use_dense(v, Use::Read)) return UNUSABLE;
  for (int64_t row = 0; row < matrix.rows; row++)
    for (int64_t e = matrix.offset(row); e < matrix.offset(row + 1); e++) {
      double sum = 0;
      for (int64_t k = 0; k < u.width; k++)
        sum += value_at(u.values, matrix.type, row * u.width + k) *
               value_at(v.values, matrix.type, matrix.column(e) * u.width + k);
      set_value(matrix, e, sum);
    }
  return nullptr;
}

#define CHECK_SDDMM                                                                 \
  CHECK_SCALARS;                                                                    \
  REQUIRE(v_operation == CUSPARSE_OPERATION_TRANSPOSE && u->size == matrix->rows && \
              v->size == matrix->columns && u->width == v->width,                   \
          "the sizes do not match")

} // namespace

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
  return queue(call,
               [pattern = *matrix, left = *u, right = *v] { return sample(pattern, left, right); });
}
