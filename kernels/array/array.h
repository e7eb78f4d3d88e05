// Dense arrays of one or two dimensions, row-major, on either device.
#pragma once

#include "array/element.h"
#include "core/memory.h"

#include <stdbool.h>

extern const char *const sbl_dtype_names[];

static inline size_t sbl_dtype_bytes(sbl_dtype dtype) {
  return dtype == SBL_F64 || dtype == SBL_I64 ? 8 : 4;
}

typedef struct {
  int dimensions;
  uint64_t rows, columns; // a 1-D array has one column
} sbl_shape;

static inline sbl_shape sbl_vector_shape(uint64_t length) {
  return (sbl_shape){1, length, 1};
}

typedef struct {
  sbl_pool pool;
  void *data;
  sbl_shape shape;
  sbl_dtype dtype;
  sbl_device device;
} sbl_array;

static inline uint64_t sbl_array_count(const sbl_array *array) {
  return array->shape.rows * array->shape.columns;
}

// Each function that makes an array takes a zeroed struct, which the caller frees come what may.
sbl_status sbl_array_zeros(sbl_array *array, sbl_shape shape, sbl_dtype dtype, sbl_device device);
void sbl_array_free(sbl_array *array);

// On the host. Floats are uniform in [0, 1), and integers in [0, bound).
sbl_status sbl_array_random(sbl_array *array, sbl_shape shape, sbl_dtype dtype, uint64_t seed,
                            uint64_t bound);

sbl_status sbl_array_copy(sbl_array *copy, const sbl_array *array, sbl_device device);
sbl_status sbl_array_move(sbl_array *array, sbl_device device);

// A copy in another type. A value that the type cannot hold is an error.
sbl_status sbl_array_convert(sbl_array *copy, const sbl_array *array, sbl_dtype dtype);

// Whether an element of type `dtype` can hold `value`, which is changed to suit that type.
bool sbl_scalar_convert(sbl_scalar *value, bool is_integer, sbl_dtype dtype);

// The elements where the host can read them: in place, or in a copy that `scratch` owns.
sbl_status sbl_array_on_host(const sbl_array *array, sbl_pool *scratch, const void **elements);

sbl_status sbl_array_get(const sbl_array *array, uint64_t index, sbl_scalar *value);
sbl_status sbl_array_set(sbl_array *array, uint64_t index, sbl_scalar value);

// The indices of the `count` largest elements, largest first, ties to the least index, NaN last.
// `scratch` owns them.
sbl_status sbl_array_top(const sbl_array *array, uint64_t count, sbl_pool *scratch,
                         uint64_t **indices);

// Counts the elements in each of `bins` bins. Bin i starts at starts[i], and the last has no end.
sbl_status sbl_array_count_bins(const sbl_array *array, const double *starts, size_t bins,
                                uint64_t *counts);
