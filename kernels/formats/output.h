// A file that appears whole or not at all. It has no name while it is written, so even a killed
// process leaves nothing. Where the file system cannot do that, as NFS cannot, it is NAME.*.part.
#pragma once

#include "core/status.h"

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  const char *path;
  int descriptor;
  size_t unsynced_bytes;
  bool is_nameless;
  char target[PATH_MAX];
  char beside[PATH_MAX + 32]; // empty for a pipe or a device, which must not be replaced
} sbl_output;

// If this succeeds, sbl_output_close must follow.
sbl_status sbl_output_open(sbl_output *output, const char *path);

// Keeps the file if `status` is SBL_OK. Returns that, or its own failure.
sbl_status sbl_output_close(sbl_output *output, sbl_status status);

sbl_status sbl_output_write(sbl_output *output, const void *bytes, size_t length);
__attribute__((format(printf, 2, 3))) sbl_status sbl_output_print(sbl_output *output,
                                                                  const char *format, ...);

// Writes the text of items `first` up to `end` at `to`, and returns its end.
typedef char *sbl_item_printer(const void *context, uint64_t first, uint64_t end, char *to);

// Prints `count` items, of at most `item_bytes` each, in parallel.
sbl_status sbl_output_items(sbl_output *output, uint64_t count, size_t item_bytes,
                            sbl_item_printer *print, const void *context);

// Returns 0 or the error's number.
int sbl_write_all(int descriptor, const char *bytes, size_t length);
