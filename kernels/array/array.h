// Arrays of one or two dimensions on either device: dense and row-major, csr, or row_sparse.
#pragma once

#include "array/merge_path.h"
#include "core/forms.h"

#include <stdbool.h>

extern const char *const sbl_dtype_names[];
extern const char *const sbl_real_dtype_names[]; // the first two
extern const char *const sbl_stype_names[];

typedef union {
  double f64;
  float f32;
  sbl_i32 i32;
  sbl_i64 i64;
} sbl_any_element;

typedef struct {
  int dimensions;
  uint64_t rows, columns; // a 1-D array has one column
} sbl_shape;

static inline sbl_shape sbl_vector_shape(uint64_t length) {
  return (sbl_shape){1, length, 1};
}

// Storage. An operation allocates its result and its temporaries in the pool that it is given, and
// a result may share buffers with an operand.

static inline sbl_shape sbl_shape_of(const sbl_storage *a) {
  return (sbl_shape){a->dimensions, a->rows, a->columns};
}

// Every field is named, or gcc builds the struct on the stack and stalls on copying it.
static inline sbl_storage sbl_dense_view(sbl_shape shape, sbl_dtype dtype, sbl_device device,
                                         void *values) {
  return (sbl_storage){.stype = SBL_DENSE,
                       .dtype = dtype,
                       .device = device,
                       .dimensions = shape.dimensions,
                       .wide = false,
                       .rows = shape.rows,
                       .columns = shape.columns,
                       .lines = shape.rows,
                       .entries = shape.rows * shape.columns,
                       .offsets = NULL,
                       .indices = NULL,
                       .values = values};
}

// The stored values as a dense array: the lines of row_sparse, and a vector for csr.
static inline sbl_storage sbl_values_view(const sbl_storage *a) {
  sbl_shape shape = sbl_has_offsets(a) ? sbl_vector_shape(a->entries)
                                       : (sbl_shape){a->dimensions, a->lines, a->columns};
  return sbl_dense_view(shape, a->dtype, a->device, a->values);
}

static inline uint64_t sbl_index_count(const sbl_storage *a) {
  return sbl_has_offsets(a) ? a->entries : sbl_lists_rows(a) ? a->lines : 0;
}

static inline size_t sbl_offsets_bytes(const sbl_storage *a) {
  return sbl_has_offsets(a) ? (a->lines + 1) * (a->wide ? 8 : 4) : 0;
}

static inline size_t sbl_values_bytes(const sbl_storage *a) {
  return a->entries * sbl_dtype_bytes(a->dtype);
}

static inline size_t sbl_storage_bytes(const sbl_storage *a) {
  return sbl_offsets_bytes(a) + sbl_index_count(a) * sizeof *a->indices + sbl_values_bytes(a);
}

// The first leaves the values unwritten.
sbl_status sbl_dense_new(sbl_pool *pool, sbl_shape shape, sbl_dtype dtype, sbl_device device,
                         sbl_storage *result);
sbl_status sbl_dense_zeros(sbl_pool *pool, sbl_shape shape, sbl_dtype dtype, sbl_device device,
                           sbl_storage *result);

// Floats are uniform in [0, 1), and integers in [0, bound). Both devices draw the same.
sbl_status sbl_dense_random(sbl_pool *pool, sbl_shape shape, sbl_dtype dtype, sbl_device device,
                            uint64_t seed, uint64_t bound, sbl_storage *result);

// The same array on `device`. It is copied only if it is elsewhere.
sbl_status sbl_storage_on(sbl_pool *pool, sbl_storage a, sbl_device device, sbl_storage *result);

// In another type. A value that the type cannot hold is an error.
sbl_status sbl_storage_astype(sbl_pool *pool, sbl_storage a, sbl_dtype dtype, sbl_storage *result);

// One stored value.
sbl_status sbl_storage_get(const sbl_storage *a, uint64_t entry, sbl_scalar *value);
sbl_status sbl_storage_set(const sbl_storage *a, uint64_t entry, sbl_scalar value);

typedef struct {
  char text[96];
} sbl_storage_text;

// "3x4 csr f32 on cpu", for messages.
sbl_storage_text sbl_storage_label(const sbl_storage *a);

// An `argument` error that shows both sides, unless they agree in all that `aspects` names.
enum { SBL_SAME_SHAPE = 1, SBL_SAME_TYPE = 2, SBL_SAME_DEVICE = 4 };
sbl_status sbl_check_alike(const sbl_storage *a, const sbl_storage *b, unsigned aspects);

// The entries of the `count` largest values, largest first, ties to the first, NaN last.
sbl_status sbl_storage_top(sbl_pool *pool, sbl_storage a, uint64_t count, uint64_t **entries);

// Counts the elements in each of `bins` bins. Bin i starts at starts[i], and the last has no end.
sbl_status sbl_count_bins(sbl_pool *pool, sbl_storage a, const double *starts, size_t bins,
                          uint64_t *counts);

// An array owns its storage, unless it is a view of another's.
typedef struct {
  sbl_pool pool;
  sbl_storage storage;
  bool is_view;
  bool counts_from_zero; // it holds a sparse array's indices or offsets, or a copy of some
  bool is_mask;          // a comparison made it, so its ones are not positions
  // The products so far, until one keeps a layout: by whether they transpose it, and are by a
  // vector.
  uint8_t products[2][2];
  sbl_forms forms;
} sbl_array; // starts as {0}, and is freed come what may

// Gives the array this storage: the buffers that `pool` holds move, and the others are copied.
sbl_status sbl_array_take(sbl_array *array, sbl_pool *pool, sbl_storage made);
void sbl_array_free(sbl_array *array);
