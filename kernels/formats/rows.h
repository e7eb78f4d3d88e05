// Reads all the remaining rows of a text input, each of which is one entry.
#pragma once

#include "formats/chunks.h"

// Appends them to `list` in the file's order.
sbl_status sbl_read_rows(sbl_scanner *scanner, const sbl_row_layout *layout, sbl_coordinates *list);

sbl_status sbl_append_entry(sbl_coordinates *list, const sbl_row_layout *layout, sbl_entry entry);
