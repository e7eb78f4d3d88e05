#include "array/array.h"

#include "core/cancel.h"
#include "core/random.h"

const char *const sbl_dtype_names[] = {"f64", "f32", "i32", "i64", NULL};

static size_t data_bytes(const sbl_array *array) {
  return sbl_array_count(array) * sbl_dtype_bytes(array->dtype);
}

sbl_status sbl_array_zeros(sbl_array *array, sbl_shape shape, sbl_dtype dtype, sbl_device device) {
  uint64_t count = 0;
  if (__builtin_mul_overflow(shape.rows, shape.columns, &count))
    return sbl_fail(SBL_OOM, "out of memory: %lu by %lu elements exceed the address space",
                    shape.rows, shape.columns);
  *array = (sbl_array){.shape = shape, .dtype = dtype, .device = device};
  SBL_TRY(sbl_allocate_zeroed(&array->pool, device, count, sbl_dtype_bytes(dtype), &array->data));
  return sbl_cancel_status();
}

void sbl_array_free(sbl_array *array) {
  sbl_pool_free(&array->pool);
  *array = (sbl_array){0};
}

sbl_status sbl_array_random(sbl_array *array, sbl_shape shape, sbl_dtype dtype, uint64_t seed,
                            uint64_t bound) {
  SBL_TRY(sbl_array_zeros(array, shape, dtype, SBL_CPU));
  uint64_t count = sbl_array_count(array);
#pragma omp parallel for schedule(static)
  for (uint64_t i = 0; i < count; i++) {
    if (sbl_cancelled()) continue;
    sbl_random_bits bits = sbl_random(seed, SBL_STREAM_ARRAY, i, 0);
    sbl_scalar value;
    if (sbl_is_integer(dtype))
      value.integer = (int64_t)sbl_random_below(bits, bound);
    else
      value.real = sbl_random_unit(bits, dtype == SBL_F32 ? 24 : 53);
    sbl_set_element(array->data, dtype, i, value);
  }
  return sbl_cancel_status();
}

sbl_status sbl_array_copy(sbl_array *copy, const sbl_array *array, sbl_device device) {
  *copy = (sbl_array){.shape = array->shape, .dtype = array->dtype, .device = device};
  return sbl_clone(&copy->pool, device, array->data, array->device, data_bytes(array), &copy->data);
}

sbl_status sbl_array_move(sbl_array *array, sbl_device device) {
  if (array->device == device) return SBL_OK;
  void *moved = NULL;
  SBL_TRY(sbl_clone(&array->pool, device, array->data, array->device, data_bytes(array), &moved));
  sbl_release(&array->pool, array->data);
  array->data = moved;
  array->device = device;
  return SBL_OK;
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

static sbl_status convert_on_host(sbl_array *copy, const sbl_array *array, sbl_pool *scratch) {
  const void *elements = NULL;
  SBL_TRY(sbl_array_on_host(array, scratch, &elements));
  uint64_t count = sbl_array_count(array);
  uint64_t misfit = count;
#pragma omp parallel for schedule(static) reduction(min : misfit)
  for (uint64_t i = 0; i < count; i++) {
    sbl_scalar value = sbl_element(elements, array->dtype, i);
    if (sbl_scalar_convert(&value, sbl_is_integer(array->dtype), copy->dtype))
      sbl_set_element(copy->data, copy->dtype, i, value);
    else if (i < misfit)
      misfit = i;
  }
  if (misfit == count) return SBL_OK;
  return sbl_fail(SBL_ARGUMENT, "element %lu is %.17g, which %s cannot hold", misfit + 1,
                  sbl_element_real(elements, array->dtype, misfit), sbl_dtype_names[copy->dtype]);
}

sbl_status sbl_array_convert(sbl_array *copy, const sbl_array *array, sbl_dtype dtype) {
  SBL_TRY(sbl_array_zeros(copy, array->shape, dtype, SBL_CPU));
  sbl_pool scratch = {0};
  sbl_status status = convert_on_host(copy, array, &scratch);
  sbl_pool_free(&scratch);
  return status == SBL_OK ? sbl_array_move(copy, array->device) : status;
}

sbl_status sbl_array_on_host(const sbl_array *array, sbl_pool *scratch, const void **elements) {
  *elements = array->data;
  if (array->device == SBL_CPU) return SBL_OK;
  return sbl_clone(scratch, SBL_CPU, array->data, array->device, data_bytes(array), elements);
}

typedef union {
  double f64;
  float f32;
  sbl_i32 i32;
  sbl_i64 i64;
} any_element;

sbl_status sbl_array_get(const sbl_array *array, uint64_t index, sbl_scalar *value) {
  size_t bytes = sbl_dtype_bytes(array->dtype);
  const void *address = (const char *)array->data + index * bytes;
  any_element element = {0};
  if (array->device != SBL_CPU) {
    SBL_TRY(sbl_copy(&element, SBL_CPU, address, array->device, bytes));
    address = &element;
  }
  *value = sbl_element(address, array->dtype, 0);
  return SBL_OK;
}

sbl_status sbl_array_set(sbl_array *array, uint64_t index, sbl_scalar value) {
  if (array->device == SBL_CPU) {
    sbl_set_element(array->data, array->dtype, index, value);
    return SBL_OK;
  }
  size_t bytes = sbl_dtype_bytes(array->dtype);
  any_element element = {0};
  sbl_set_element(&element, array->dtype, 0, value);
  return sbl_copy((char *)array->data + index * bytes, array->device, &element, SBL_CPU, bytes);
}
