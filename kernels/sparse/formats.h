// The one table of the formats that hold a matrix or a graph, and the choice among them.
#pragma once

#include "formats/matrix_file.h"

// The choices of `format`, with NULL after the last.
extern const char *const sbl_format_names[];
enum { SBL_ANY_FORMAT, SBL_MATRIX_MARKET, SBL_EDGE_LIST };

// Takes a file with its options and check_sizes, and perhaps an open stream. A signature decides,
// then the name, and last a graph is an edge list and a matrix is Matrix Market. It closes the
// scanner, and the caller frees the lists come what may.
sbl_status sbl_read_matrix_file(sbl_matrix_file *file, const char *path);
