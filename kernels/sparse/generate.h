// Random sparse arrays, made on the host with no temporaries. Values are uniform in (0, 1].
#pragma once

#include "array/array.h"

typedef struct {
  sbl_shape shape;
  sbl_stype stype;
  sbl_dtype dtype;
  double density; // the share of the elements, or for row_sparse of the rows
  bool powerlaw;  // the kth longest row of csr gets a share of 1/k, as far as it has room
  uint64_t seed;
} sbl_sparse_recipe;

sbl_status sbl_sparse_random(sbl_pool *pool, sbl_sparse_recipe recipe, sbl_storage *result);
