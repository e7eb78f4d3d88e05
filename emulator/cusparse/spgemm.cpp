#include "emulator/cusparse/descriptors.h"

#include <memory>
#include <vector>

struct cusparseSpGEMMDescr {
  int stage; // the calls that have been made, of the five
  std::vector<std::map<int32_t, double>> rows;
};

extern "C" int cuCtxSynchronize();

namespace {

const char *multiply_sparse(const cusparseSpMatDescr &a, const cusparseSpMatDescr &b,
                            cusparseSpGEMMDescr *state) {
  for (const auto *matrix : {&a, &b})
    if (const char *wrong = check_readable(*matrix)) return wrong;
  state->rows.resize(a.rows);
  for (int64_t row = 0; row < a.rows; row++)
    for (int64_t e = a.offset(row); e < a.offset(row + 1); e++)
      for (int64_t f = b.offset(a.column(e)); f < b.offset(a.column(e) + 1); f++)
        state->rows[row][static_cast<int32_t>(b.column(f))] +=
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

#define CHECK_SPGEMM(wanted_stage)                                                   \
  CHECK_SCALARS;                                                                     \
  REQUIRE(b_operation == operation && a->columns == b->rows && c->rows == a->rows && \
              c->columns == b->columns,                                              \
          "the sizes do not match");                                                 \
  REQUIRE(a->index_bytes == 4 && b->index_bytes == 4 && c->index_bytes == 4,         \
          "the indices must have 32 bits");                                          \
  REQUIRE(state->stage++ == (wanted_stage), "the calls are out of order")

} // namespace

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
