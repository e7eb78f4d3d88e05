// Writes a zip archive, with no compression.
#pragma once

#include "formats/output.h"

// Its content is two pieces, one after the other.
typedef struct {
  const char *name;
  const void *pieces[2];
  size_t lengths[2];
} sbl_zip_member;

sbl_status sbl_write_zip(const char *path, const sbl_zip_member *members, int count);
