// Reads all the remaining rows of a text input, in parallel.
#pragma once

#include "formats/row.h"
#include "formats/scanner.h"

// Appends them to `list` in the file's order. An error names the first bad line.
sbl_status sbl_read_rows(sbl_scanner *scanner, const sbl_row_layout *layout, sbl_coordinates *list);

sbl_status sbl_append_entry(sbl_coordinates *list, sbl_entry entry);
