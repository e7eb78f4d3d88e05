// From a list of coordinates to sorted rows, on the host.
#pragma once

#include "array/array.h"
#include "formats/coordinates.h"

// Whether each entry off the diagonal also stands for its mirror image, and with which sign.
typedef enum { SBL_UNMIRRORED, SBL_MIRRORED, SBL_MIRRORED_NEGATED } sbl_mirroring;

typedef struct {
  uint32_t rows, columns;
  int row_side; // which of an entry's two indices is its row
  sbl_mirroring mirroring;
  bool with_values; // a list that has none gives 1 for each entry
  bool keeps_least; // of duplicates, in place of their sum
} sbl_assembly;

// Gives csr with 64-bit offsets, and f64 values or none. The values of duplicates add. The indices
// are narrow and in range. The list is freed on the way.
sbl_status sbl_assemble(sbl_pool *pool, sbl_assembly plan, sbl_coordinates *list, sbl_storage *csr);

// Turns such csr into an array's: of `dtype`, and with narrow offsets if they will do.
sbl_status sbl_finish_csr(sbl_pool *pool, sbl_dtype dtype, sbl_storage *csr);

// From a user's 1-D arrays, which count from 1. `values` is NULL for ones.
sbl_status sbl_csr_from_triples(sbl_pool *pool, sbl_shape shape, sbl_storage rows,
                                sbl_storage columns, const sbl_storage *values, sbl_dtype dtype,
                                sbl_storage *csr);
