// Tensors from and to files.
#pragma once

#include "formats/tensor_file.h"
#include "tensor/tensor.h"

sbl_status sbl_tensor_read(sbl_tensor *tensor, const char *path, bool is_binary,
                           const sbl_tensor_text_options *options);

// Text has a header only if the dimensions would otherwise be lost.
sbl_status sbl_tensor_write(const sbl_tensor *tensor, const char *path, bool is_binary);
