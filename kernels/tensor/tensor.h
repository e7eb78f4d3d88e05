// A sparse tensor in host memory. One copy serves every mode. Indices count from 0.
#pragma once

#include "array/array.h"
#include "formats/coordinates.h"
#include "tensor/blco.h"

typedef struct {
  sbl_pool pool;
  sbl_blco blco; // its keys, values and blocks are one buffer, in that order
  size_t blco_bytes;
  uint64_t dims[SBL_MAX_ORDER]; // from 1 to 2^31 - 1
  int key_bits;
  int bases[SBL_MAX_ORDER]; // what its file counted from
  sbl_dtype dtype;
  sbl_device device; // where its kernels run
  sbl_forms forms;
} sbl_tensor;

// Each function that makes a tensor takes one that is zeroed but for its dtype and device, and
// which the caller frees come what may.
void sbl_tensor_free(sbl_tensor *tensor);
sbl_status sbl_tensor_copy(sbl_tensor *copy, const sbl_tensor *tensor);

// Needs the order, the dims and the bases, which it takes from the list's indices. Those are narrow
// and in range. Duplicates add. The list is freed on the way.
sbl_status sbl_tensor_build(sbl_tensor *tensor, sbl_coordinates *list);

// Needs the order and the dims. The kth commonest index of a mode comes about k^-skew as often as
// the first, and the values are uniform in (0, 1].
sbl_status sbl_tensor_generate(sbl_tensor *tensor, uint64_t count, double skew, uint64_t seed);

// Needs the order, and takes a dim of 0 from the largest index. The user's 1-D arrays count from 1.
sbl_status sbl_tensor_from_lists(sbl_tensor *tensor, sbl_pool *pool, const sbl_storage *indices,
                                 sbl_storage values);

// Sets `out` to one mode's indices of the entries `first` up to `end`, plus `base`.
void sbl_tensor_indices(const sbl_tensor *tensor, int mode, uint64_t first, uint64_t end, int base,
                        uint64_t *out);

static inline sbl_storage sbl_tensor_values(const sbl_tensor *tensor) {
  return sbl_dense_view(sbl_vector_shape(tensor->blco.count), tensor->dtype, SBL_CPU,
                        tensor->blco.values);
}

// The bytes that the keys, values and blocks take as one buffer. Unless that is NULL, it points
// them into it.
size_t sbl_blco_place(sbl_blco *x, sbl_dtype dtype, void *buffer);
