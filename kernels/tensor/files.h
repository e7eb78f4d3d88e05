// Tensors from and to files.
#pragma once

#include "formats/tensor_file.h"
#include "tensor/tensor.h"

typedef enum { SBL_TENSOR_BY_NAME, SBL_TENSOR_TEXT, SBL_TENSOR_BINARY } sbl_tensor_format;

static inline bool sbl_is_binary_tensor(sbl_tensor_format format, const char *name) {
  return format ? format == SBL_TENSOR_BINARY : sbl_has_extension(name, ".bin");
}

sbl_status sbl_tensor_read(sbl_tensor *tensor, const char *path, sbl_tensor_format format,
                           const sbl_tensor_text_options *options);

// Text has a header only if the dimensions would otherwise be lost.
sbl_status sbl_tensor_write(const sbl_tensor *tensor, const char *path, bool is_binary);
