// Arrays from and to files. They are read onto the host.
#pragma once

#include "array/array.h"
#include "sparse/formats.h"

// Gives csr. `labels` gets values only from a LibSVM file. An edge list's rows and columns
// are the ids that occur, in order.
sbl_status sbl_read_matrix(sbl_pool *pool, const char *path, sbl_reading_options options,
                           sbl_dtype dtype, sbl_storage *csr, sbl_storage *labels);

// Gives a dense array from a .npy file, and csr from Matrix Market.
sbl_status sbl_read_array(sbl_pool *pool, const char *path, sbl_storage *result);

// A dense array is written in the `array` format, and a sparse one in `coordinate`.
sbl_status sbl_write_matrix_market(sbl_pool *pool, sbl_storage a, const char *path);
