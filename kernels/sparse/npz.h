// scipy's sparse .npz files: a zip of .npy files for the format, the shape and each of the arrays.
#pragma once

#include "array/array.h"
#include "formats/matrix_file.h"

// A file whose rows are sorted, with no duplicates, needs no assembly.
typedef struct sbl_whole_csr {
  sbl_pool *pool;
  sbl_storage csr; // with 64-bit offsets; none if the file gave entries
} sbl_whole_csr;

// It opens the scanner's stream itself, by the path there.
sbl_status sbl_read_npz(sbl_matrix_file *file);

sbl_status sbl_write_npz(sbl_pool *pool, sbl_storage a, const char *path);
