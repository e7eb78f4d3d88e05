// Dense arrays from and to numpy's .npy files.
#pragma once

#include "array/array.h"
#include "formats/npy.h"

// On the host. A type that sbl lacks becomes the least that holds it, and a scalar a vector of one.
sbl_status sbl_read_npy(sbl_pool *pool, sbl_stream *stream, sbl_storage *result);
sbl_npy_start sbl_npy_start_for(const sbl_storage *a);
sbl_status sbl_write_npy(sbl_pool *pool, sbl_storage a, const char *path);
