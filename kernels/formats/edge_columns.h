// Which columns of an edge list hold the source, the target and the weight.
#pragma once

#include "formats/matrix_file.h"

enum { SBL_NO_COLUMN = -1 };

typedef struct {
  int ends[2], weight;
  int direction; // Gephi's Type
  char separator;
  int count, padded_count; // as in sbl_fields
} sbl_edge_columns;

// Whether the line is a header that names both a source and a target column.
bool sbl_names_edge_columns(sbl_text line);
// Whether it names a Type too.
bool sbl_names_direction(sbl_text line);
// Sets `ends` to the source and the target, if it names them.
bool sbl_find_named_ends(sbl_text line, int ends[2]);

// Goes by the header, if any, and by `sample`, a row of data. With no `separator`, a number
// at the row's start shows it.
sbl_status sbl_find_edge_columns(const sbl_matrix_file *file, sbl_kept_line sample, char separator,
                                 sbl_edge_columns *result);
