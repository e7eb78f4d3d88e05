#include "array/array.h"

#include "core/cancel.h"
#include "core/random.h"

#include <stdio.h>

const char *const sbl_dtype_names[] = {"f64", "f32", "i32", "i64", NULL};
const char *const sbl_real_dtype_names[] = {"f64", "f32", NULL};
const char *const sbl_stype_names[] = {"dense", "csr", "row_sparse", NULL};

sbl_status sbl_dense_new(sbl_pool *pool, sbl_shape shape, sbl_dtype dtype, sbl_device device,
                         sbl_storage *result) {
  *result = sbl_dense_view(shape, dtype, device, NULL);
  if (__builtin_mul_overflow(shape.rows, shape.columns, &result->entries))
    return sbl_fail(SBL_OOM, "out of memory: %lu by %lu elements exceed the address space",
                    shape.rows, shape.columns);
  SBL_TRY(sbl_allocate(pool, device, result->entries, sbl_dtype_bytes(dtype), &result->values));
  return sbl_cancel_status();
}

sbl_status sbl_dense_zeros(sbl_pool *pool, sbl_shape shape, sbl_dtype dtype, sbl_device device,
                           sbl_storage *result) {
  SBL_TRY(sbl_dense_new(pool, shape, dtype, device, result));
  return device == SBL_CPU ? SBL_OK : sbl_zero(result->values, device, sbl_values_bytes(result));
}

sbl_status sbl_dense_random(sbl_pool *pool, sbl_shape shape, sbl_dtype dtype, uint64_t seed,
                            uint64_t bound, sbl_storage *result) {
  SBL_TRY(sbl_dense_new(pool, shape, dtype, SBL_CPU, result));
  void *values = result->values;
#pragma omp parallel for schedule(static)
  for (uint64_t i = 0; i < result->entries; i++) {
    if (sbl_cancelled()) continue;
    sbl_random_bits bits = sbl_random(seed, SBL_STREAM_ARRAY, i, 0);
    sbl_scalar value;
    if (sbl_is_integer(dtype))
      value.integer = (int64_t)sbl_random_below(bits, bound);
    else
      value.real = sbl_random_unit(bits, dtype == SBL_F32 ? 24 : 53);
    sbl_set_element(values, dtype, i, value);
  }
  return sbl_cancel_status();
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
    if (!donor || !sbl_adopt(pool, donor, buffers[i].from, buffers[i].bytes))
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

bool sbl_scalar_convert(sbl_scalar *value, bool is_integer, sbl_dtype dtype) {
  if (!sbl_is_integer(dtype)) {
    if (is_integer) *value = (sbl_scalar){.real = (double)value->integer};
    return dtype == SBL_F64 || isinf(value->real) || !isinf((float)value->real);
  }
  if (!is_integer) {
    double real = value->real;
    if (!(real >= -0x1p63 && real < 0x1p63) || real != floor(real)) return false;
    value->integer = (int64_t)real;
  }
  return dtype == SBL_I64 || (value->integer >= INT32_MIN && value->integer <= INT32_MAX);
}

sbl_status sbl_storage_astype(sbl_pool *pool, sbl_storage a, sbl_dtype dtype, sbl_storage *result) {
  *result = a;
  if (dtype == a.dtype) return SBL_OK;
  if (a.stype != SBL_DENSE && sbl_is_integer(dtype))
    return sbl_fail(SBL_ARGUMENT, "a sparse array holds f32 or f64, not %s",
                    sbl_dtype_names[dtype]);
  sbl_storage from;
  sbl_storage to;
  SBL_TRY(sbl_storage_on(pool, sbl_values_view(&a), SBL_CPU, &from));
  SBL_TRY(sbl_dense_new(pool, sbl_shape_of(&from), dtype, SBL_CPU, &to));
  uint64_t misfit = a.entries;
#pragma omp parallel for schedule(static) reduction(min : misfit) firstprivate(from, to)
  for (uint64_t i = 0; i < a.entries; i++) {
    sbl_scalar value = sbl_element(from.values, from.dtype, i);
    if (sbl_scalar_convert(&value, sbl_is_integer(from.dtype), dtype))
      sbl_set_element(to.values, dtype, i, value);
    else if (i < misfit)
      misfit = i;
  }
  if (misfit < a.entries)
    return sbl_fail(SBL_ARGUMENT, "%s %lu is %.17g, which %s cannot hold",
                    a.stype == SBL_DENSE ? "element" : "stored value", misfit + 1,
                    sbl_element_real(from.values, a.dtype, misfit), sbl_dtype_names[dtype]);
  SBL_TRY(sbl_storage_on(pool, to, a.device, &to));
  result->dtype = dtype;
  result->values = to.values;
  return SBL_OK;
}

typedef union {
  double f64;
  float f32;
  sbl_i32 i32;
  sbl_i64 i64;
} any_element;

sbl_status sbl_storage_get(const sbl_storage *a, uint64_t entry, sbl_scalar *value) {
  size_t bytes = sbl_dtype_bytes(a->dtype);
  const void *address = (const char *)a->values + entry * bytes;
  any_element element = {0};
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
  any_element element = {0};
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
