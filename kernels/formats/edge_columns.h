// Which columns of an edge list hold the source, the target and the weight.
#pragma once

#include "formats/preamble.h"
#include "formats/row.h"

// Whether the line is a header that names both a source and a target column.
bool sbl_names_edge_columns(sbl_text line);

// Sets up the layout from the header, if any, and from `sample`, a row of data.
sbl_status sbl_plan_edge_rows(const sbl_scanner *scanner, const sbl_preamble *preamble,
                              sbl_kept_line sample, bool weighted, sbl_row_layout *layout);
