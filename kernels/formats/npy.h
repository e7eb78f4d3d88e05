// The header of numpy's .npy files.
#pragma once

#include "formats/output.h"
#include "formats/stream.h"

typedef struct {
  char kind; // b, i, u or f: boolean, integer, unsigned or float
  int item_bytes;
  bool big_endian, fortran_order;
  int dimensions;      // 0 to 2
  uint64_t extents[2]; // 1 past the dimensions
} sbl_npy_header;

// Leaves the stream at the data, whose length it checks if the stream's size is known.
sbl_status sbl_npy_read_header(sbl_stream *stream, sbl_npy_header *header);

typedef struct {
  char bytes[128];
} sbl_npy_start;

// All that comes before the data. `type` is like "<f8", and `shape` is what its brackets hold.
sbl_npy_start sbl_npy_start_of(const char *type, const char *shape);
