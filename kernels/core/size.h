// Byte counts as people write them: "261MiB", "500 MB".
#pragma once

#include "core/status.h"

#include <stddef.h>

sbl_status sbl_size_parse(const char *text, size_t *bytes);

typedef struct {
  char text[24];
} sbl_size_string;

// Three or four digits and a binary unit, for messages.
sbl_size_string sbl_size_text(size_t bytes);
