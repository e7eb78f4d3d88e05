// Matrix Market files.
#pragma once

#include "formats/coordinates.h"
#include "formats/preamble.h"

typedef enum {
  SBL_MM_REAL,
  SBL_MM_DOUBLE,
  SBL_MM_INTEGER,
  SBL_MM_PATTERN,
  SBL_MM_COMPLEX,
  SBL_MM_UNSIGNED // as scipy writes it
} sbl_mm_field;
typedef enum { SBL_MM_GENERAL, SBL_MM_SYMMETRIC, SBL_MM_SKEW, SBL_MM_HERMITIAN } sbl_mm_symmetry;

typedef struct {
  bool has_banner, is_vector, is_dense;
  sbl_mm_field field;
  sbl_mm_symmetry symmetry;
  uint64_t rows, columns, entries;
  uint64_t size_line;
} sbl_mm_header;

sbl_status sbl_mm_read_header(sbl_scanner *scanner, const sbl_preamble *preamble,
                              sbl_mm_header *header);

typedef enum { SBL_MM_POSITIONS_ONLY, SBL_MM_AS_WEIGHTS, SBL_MM_AS_VALUES } sbl_mm_use;

// Gives the stored entries, counting from 0 and not mirrored. Of a dense file, it gives those that
// are not zero. A pattern file has no values, whatever the use.
sbl_status sbl_mm_read_entries(sbl_scanner *scanner, const sbl_mm_header *header, sbl_mm_use use,
                               sbl_coordinates *list);
