// The toolkit's libraries, opened at run time.
#pragma once

#include "core/library.h"

typedef struct {
  const char *name;      // as in libNAME.so
  int versions[3];       // the newest first; ends with 0
  const char *companion; // a library that it loads by name, and expects to find beside itself
} sbl_toolkit_library;

// It looks on the library path, in CUDA_HOME, beside nvcc and in /usr/local/cuda. On the emulator
// it opens the stand-in.
sbl_status sbl_toolkit_open(const sbl_toolkit_library *wanted, const sbl_symbol *symbols,
                            size_t count);

// `result` is 0 for success in each of them.
sbl_status sbl_toolkit_check(int result, int out_of_memory, const char *call);
