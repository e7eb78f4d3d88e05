// Edge lists: "source target [weight ...]" on each line.
#pragma once

#include "formats/coordinates.h"
#include "formats/preamble.h"

// What a first row of numbers is.
typedef enum { SBL_HEADER_UNKNOWN, SBL_HEADER_PRESENT, SBL_HEADER_ABSENT } sbl_header_choice;

// Gives each row's two ids, as the file has them, and with `weighted` its weight.
sbl_status sbl_read_edge_list(sbl_scanner *scanner, const sbl_preamble *preamble,
                              sbl_header_choice header, bool weighted, sbl_coordinates *list);

// Whether the first line says so, as in SNAP's and KONECT's files.
bool sbl_declares_undirected(const sbl_preamble *preamble);
