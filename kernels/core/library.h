// Optional shared libraries, opened at run time.
#pragma once

#include "core/status.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  const char *name;
  void *slot;    // the function pointer to fill
  bool optional; // left NULL when the library lacks it
} sbl_symbol;

// SBL_UNSUPPORTED when the library cannot be opened, SBL_DEVICE when it lacks a symbol.
sbl_status sbl_library_open(const char *file, const sbl_symbol *symbols, size_t count);

// The second half of that, for a library that is open. `file` names it in messages.
sbl_status sbl_library_bind(void *library, const char *file, const sbl_symbol *symbols,
                            size_t count);

// Opens the first that there is of `files`, which ends with NULL.
sbl_status sbl_library_open_any(const char *const *files, const sbl_symbol *symbols, size_t count);
