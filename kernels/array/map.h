// Element-wise operations on dense storage, on the device that holds it.
#pragma once

#include "array/array.h"
#include "array/map_args.h"

// An array, or where that is NULL, a number of the arrays' type.
typedef struct {
  const sbl_storage *array;
  sbl_scalar number;
} sbl_value;

int sbl_operand_count(sbl_operator operation);

// As a script writes it: "+" or "exp".
const char *sbl_operator_name(sbl_operator operation);

// Checks that the values go together, and gives a dense result's shape, type and device. Shapes
// broadcast as numpy's do: a vector is a row, and an extent of 1 stretches.
sbl_status sbl_check_map(sbl_operator operation, const sbl_value *values, sbl_storage *result);

// How an array is read for a result of the shape that it broadcasts to.
sbl_operand sbl_broadcast(const sbl_storage *a, sbl_shape shape);

sbl_status sbl_map(sbl_pool *pool, sbl_operator operation, const sbl_value *values,
                   sbl_storage *result);

// With no checks, into `out`, which may be one of the values.
sbl_status sbl_map_into(sbl_operator operation, const sbl_value *values, sbl_storage out);

// Gives `a`, of any storage type, new values that are all `number`.
sbl_status sbl_fill_anew(sbl_pool *pool, sbl_scalar number, sbl_storage *a);

// As sbl_storage_astype, for a real type, where a value that is too large becomes infinite.
sbl_status sbl_round_to(sbl_pool *pool, sbl_storage a, sbl_dtype dtype, sbl_storage *result);
