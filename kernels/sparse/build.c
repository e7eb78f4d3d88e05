// Arrays made of others, and the identity.
#include "array/dense.h"
#include "sparse/parts.h"
#include "sparse/select_steps.h"

static sbl_status check_parts(const sbl_storage *parts, uint64_t count, int axis,
                              sbl_shape *shape) {
  *shape = sbl_shape_of(parts);
  for (const sbl_storage *part = parts + 1; part < parts + count; part++) {
    SBL_TRY(sbl_check_alike(parts, part, SBL_SAME_TYPE | SBL_SAME_DEVICE));
    if (part->stype != parts->stype)
      return sbl_fail(SBL_ARGUMENT,
                      "the arrays have different storage types (tostype converts): %s and %s",
                      sbl_storage_label(parts).text, sbl_storage_label(part).text);
    if (part->dimensions != shape->dimensions ||
        (axis == 1 ? part->columns != shape->columns : part->rows != shape->rows))
      return sbl_fail(SBL_ARGUMENT, "the arrays cannot be joined along axis %d: %s and %s", axis,
                      sbl_storage_label(parts).text, sbl_storage_label(part).text);
    uint64_t *extent = axis == 1 ? &shape->rows : &shape->columns;
    if (__builtin_add_overflow(*extent, axis == 1 ? part->rows : part->columns, extent) ||
        *extent > INT64_MAX)
      return sbl_fail(SBL_ARGUMENT,
                      "the joined array would be past the limit of 2^63 - 1 rows or columns");
  }
  return SBL_OK;
}

static sbl_status copy_values(const sbl_storage *from, const sbl_storage *to, uint64_t entry) {
  return sbl_copy((char *)to->values + entry * sbl_dtype_bytes(to->dtype), to->device, from->values,
                  to->device, sbl_values_bytes(from));
}

static sbl_status join_dense(sbl_pool *pool, const sbl_storage *parts, uint64_t count, int axis,
                             sbl_shape shape, sbl_storage *result) {
  SBL_TRY(sbl_dense_new(pool, shape, parts->dtype, parts->device, result));
  for (uint64_t k = 0, at = 0; k < count;
       at += axis == 1 ? parts[k].entries : parts[k].columns, k++)
    SBL_TRY(axis == 1 ? copy_values(&parts[k], result, at)
                      : sbl_copy_columns(parts[k], 0, parts[k].columns, *result, at));
  return SBL_OK;
}

static sbl_status stack_csr(sbl_pool *pool, const sbl_storage *parts, uint64_t count,
                            sbl_storage *result) {
  sbl_device device = parts->device;
  sbl_append_args args = {0};
  for (uint64_t k = 0; k < count; k++)
    args.row += parts[k].rows, args.entry += parts[k].entries;
  SBL_TRY(sbl_csr_new(pool, parts, args.row, parts->columns, args.entry, result));
  args = (sbl_append_args){.to = *result};
  for (uint64_t k = 0; k < count; args.row += parts[k].rows, args.entry += parts[k].entries, k++) {
    args.from = parts[k];
    args.work = sbl_each(device, parts[k].rows + 1);
    SBL_TRY(sparse_append_offsets(device, args));
    SBL_TRY(sbl_copy(result->indices + args.entry, device, parts[k].indices, device,
                     parts[k].entries * sizeof *result->indices));
    SBL_TRY(copy_values(&parts[k], result, args.entry));
  }
  return SBL_OK;
}

sbl_status sbl_concat(sbl_pool *pool, sbl_storage *parts, uint64_t count, int axis,
                      sbl_storage *result) {
  sbl_shape shape;
  sbl_stype stype = parts->stype;
  SBL_TRY(check_parts(parts, count, axis, &shape));
  if (stype == SBL_DENSE) return join_dense(pool, parts, count, axis, shape, result);
  SBL_TRY(sbl_check_sparse_form(shape, parts->dtype));
  for (uint64_t k = 0; k < count; k++)
    SBL_TRY(axis == 2 ? sbl_transpose(pool, parts[k], &parts[k])
                      : sbl_tostype(pool, parts[k], SBL_CSR, &parts[k]));
  SBL_TRY(stack_csr(pool, parts, count, result));
  if (axis == 2) SBL_TRY(sbl_transpose(pool, *result, result));
  return sbl_tostype(pool, *result, stype, result);
}

sbl_status sbl_identity(sbl_pool *pool, uint64_t side, sbl_dtype dtype, sbl_device device,
                        sbl_stype stype, sbl_storage *result) {
  sbl_storage csr = sbl_dense_view((sbl_shape){2, side, side},
                                   sbl_is_integer(dtype) ? SBL_F32 : dtype, device, NULL);
  SBL_TRY(sbl_check_sparse_form(sbl_shape_of(&csr), stype == SBL_DENSE ? csr.dtype : dtype));
  if (stype != SBL_CSR)
    SBL_TRY(sbl_memory_check(device, side < 1 << 30 ? sbl_values_bytes(&csr) : SIZE_MAX));
  sbl_storage counting;
  csr.stype = SBL_CSR;
  csr.entries = side;
  SBL_TRY(sbl_arange(pool, side, SBL_I32, device, &counting));
  SBL_TRY(sbl_allocate_zeroed(pool, device, side + 1, sizeof(uint32_t), &csr.offsets));
  SBL_TRY(sbl_copy((uint32_t *)csr.offsets + 1, device, counting.values, device,
                   sbl_values_bytes(&counting)));
  SBL_TRY(sbl_map_into(SBL_SUBTRACT, (sbl_value[]){{&counting}, {.number.integer = 1}}, counting));
  csr.indices = counting.values;
  SBL_TRY(sbl_fill_anew(pool, (sbl_scalar){1}, &csr));
  SBL_TRY(sbl_tostype(pool, csr, stype, result));
  return sbl_storage_astype(pool, *result, dtype, result);
}
