// What the CUDA toolkit's libraries have in common. Their handles stay on the default stream.
#pragma once

#include "core/library.h"

// Opens the first of `files`, which ends with NULL, on the library path or else in the toolkit.
sbl_status sbl_toolkit_open(const char *const *files, const sbl_symbol *symbols, size_t count);

// `result` is 0 for success in each of them.
sbl_status sbl_toolkit_check(int result, int out_of_memory, const char *call);
