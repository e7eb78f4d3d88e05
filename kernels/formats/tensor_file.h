// Sparse tensors as text (FROSTT's .tns, with or without a header) and in BLCO's binary form.
#pragma once

#include "formats/coordinates.h"
#include "formats/preamble.h"

typedef struct {
  int order;
  uint64_t dims[SBL_MAX_INDICES];
  int bases[SBL_MAX_INDICES]; // what the list's indices count from
} sbl_tensor_shape;

typedef struct {
  sbl_header_choice header;
  int base_count; // 0 to tell from the file, or 1 for all modes
  int bases[SBL_MAX_INDICES];
} sbl_tensor_text_options;

// Both give narrow indices that are in range.
sbl_status sbl_read_tensor_text(sbl_scanner *scanner, const sbl_tensor_text_options *options,
                                sbl_tensor_shape *shape, sbl_coordinates *list);
sbl_status sbl_read_tensor_binary(sbl_stream *stream, sbl_tensor_shape *shape,
                                  sbl_coordinates *list);
