// Edge lists that hold more than numbers: names for ids, networkx's dictionaries, and Gephi's Type.
// One thread reads them.
#pragma once

#include "formats/edge_columns.h"

typedef struct {
  bool has_names, has_dictionaries;
  char separator; // 0 if neither
} sbl_edge_style;

// By the first rows, which follow the comments.
sbl_edge_style sbl_survey_edges(const sbl_matrix_file *file);

// Takes the first row as the header, if it is one.
sbl_status sbl_read_header_of_names(sbl_matrix_file *file, sbl_edge_style style);

sbl_status sbl_read_edge_text(sbl_matrix_file *file, sbl_edge_style style);
