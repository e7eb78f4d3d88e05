#include "array/array.h"

#include "core/cancel.h"

#include <stdio.h>

const char *const sbl_dtype_names[] = {"f64", "f32", "i32", "i64", "u8", NULL};
const char *const sbl_real_dtype_names[] = {"f64", "f32", NULL};
const char *const sbl_stype_names[] = {"dense", "csr", "row_sparse", NULL};

static sbl_status dense_by(sbl_allocator_call *allocate, sbl_pool *pool, sbl_shape shape,
                           sbl_dtype dtype, sbl_device device, sbl_storage *result) {
  *result = sbl_dense_view(shape, dtype, device, NULL);
  if (__builtin_mul_overflow(shape.rows, shape.columns, &result->entries))
    return sbl_fail(SBL_OOM, "out of memory: %lu by %lu elements exceed the address space",
                    shape.rows, shape.columns);
  SBL_TRY(allocate(pool, device, result->entries, sbl_dtype_bytes(dtype), &result->values));
  return sbl_cancel_status();
}

sbl_status sbl_dense_new(sbl_pool *pool, sbl_shape shape, sbl_dtype dtype, sbl_device device,
                         sbl_storage *result) {
  return dense_by(sbl_allocate_unwritten, pool, shape, dtype, device, result);
}

sbl_status sbl_dense_zeros(sbl_pool *pool, sbl_shape shape, sbl_dtype dtype, sbl_device device,
                           sbl_storage *result) {
  return dense_by(sbl_allocate_zeroed, pool, shape, dtype, device, result);
}

// Copies the buffers to `device` in `pool`, but for those that `donor` holds, which move there.
static sbl_status gather_buffers(sbl_pool *pool, sbl_pool *donor, sbl_storage a, sbl_device device,
                                 sbl_storage *result) {
  *result = a;
  result->device = device;
  const struct {
    const void *from;
    void *to;
    size_t bytes;
  } buffers[] = {{a.offsets, &result->offsets, sbl_offsets_bytes(&a)},
                 {a.indices, &result->indices, sbl_index_count(&a) * sizeof *a.indices},
                 {a.values, &result->values, sbl_values_bytes(&a)}};
  for (int i = 0; i < 3; i++)
    if (!donor || !buffers[i].from || !sbl_adopt(pool, donor, buffers[i].from, buffers[i].bytes))
      SBL_TRY(sbl_clone(pool, device, buffers[i].from, a.device, buffers[i].bytes, buffers[i].to));
  return SBL_OK;
}

sbl_status sbl_storage_on(sbl_pool *pool, sbl_storage a, sbl_device device, sbl_storage *result) {
  *result = a;
  return a.device == (int)device ? SBL_OK : gather_buffers(pool, NULL, a, device, result);
}

sbl_status sbl_array_take(sbl_array *array, sbl_pool *pool, sbl_storage made) {
  return gather_buffers(&array->pool, pool, made, made.device, &array->storage);
}

void sbl_array_free(sbl_array *array) {
  sbl_forms_drop(&array->forms);
  sbl_pool_free(&array->pool);
  *array = (sbl_array){0};
}

sbl_status sbl_storage_get(const sbl_storage *a, uint64_t entry, sbl_scalar *value) {
  size_t bytes = sbl_dtype_bytes(a->dtype);
  const void *address = (const char *)a->values + entry * bytes;
  sbl_any_element element = {0};
  if (a->device != SBL_CPU) {
    SBL_TRY(sbl_copy(&element, SBL_CPU, address, a->device, bytes));
    address = &element;
  }
  *value = sbl_element(address, a->dtype, 0);
  return SBL_OK;
}

sbl_status sbl_storage_set(const sbl_storage *a, uint64_t entry, sbl_scalar value) {
  if (a->device == SBL_CPU) {
    sbl_set_element(a->values, a->dtype, entry, value);
    return SBL_OK;
  }
  size_t bytes = sbl_dtype_bytes(a->dtype);
  sbl_any_element element = {0};
  sbl_set_element(&element, a->dtype, 0, value);
  return sbl_copy((char *)a->values + entry * bytes, a->device, &element, SBL_CPU, bytes);
}

sbl_storage_text sbl_storage_label(const sbl_storage *a) {
  char columns[24] = "";
  if (a->dimensions == 2) snprintf(columns, sizeof columns, "x%lu", a->columns);
  sbl_storage_text label;
  snprintf(label.text, sizeof label.text, "%lu%s %s%s%s on %s", a->rows, columns,
           a->stype == SBL_DENSE ? "" : sbl_stype_names[a->stype], a->stype == SBL_DENSE ? "" : " ",
           sbl_dtype_names[a->dtype], sbl_device_names[a->device]);
  return label;
}

sbl_status sbl_check_alike(const sbl_storage *a, const sbl_storage *b, unsigned aspects) {
  const char *difference = NULL;
  if (aspects & SBL_SAME_TYPE && a->dtype != b->dtype) difference = "types (astype converts)";
  if (aspects & SBL_SAME_DEVICE && a->device != b->device) difference = "devices (to copies)";
  if (aspects & SBL_SAME_SHAPE &&
      (a->dimensions != b->dimensions || a->rows != b->rows || a->columns != b->columns))
    difference = "shapes";
  if (!difference) return SBL_OK;
  return sbl_fail(SBL_ARGUMENT, "the arrays have different %s: %s and %s", difference,
                  sbl_storage_label(a).text, sbl_storage_label(b).text);
}
