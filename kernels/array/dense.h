// Operations on dense storage. Each runs on the device that holds it, and allocates in `pool`.
#pragma once

#include "array/array.h"

// Gives `result` new values: left (operation) right, for each of its entries.
sbl_status sbl_combine_values(sbl_pool *pool, sbl_operator operation, sbl_operand left,
                              sbl_operand right, sbl_storage *result);

sbl_status sbl_dense_transpose(sbl_pool *pool, sbl_storage a, sbl_storage *result);

// The sums down the columns (axis 1) or along the rows (axis 2), added in 64 bits. Those of a real
// `dtype` are then divided.
sbl_status sbl_dense_sums(sbl_pool *pool, sbl_storage a, int axis, double divisor, sbl_dtype dtype,
                          sbl_storage *result);

// out = a * b, or with `transpose_a` a' * b, by OpenBLAS or cuBLAS.
sbl_status sbl_dense_multiply(sbl_storage a, bool transpose_a, sbl_storage b, sbl_storage out);
