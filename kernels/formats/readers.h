// The readers of matrices and graphs. `sbl_is_NAME` tells a format by the start of a file, which it
// does not consume. sparse/formats.c has the table of them all.
#pragma once

#include "formats/matrix_file.h"

bool sbl_is_matrix_market(sbl_text start);
sbl_status sbl_read_matrix_market(sbl_matrix_file *file);
// Sets the file's symmetry, if it has a banner.
sbl_status sbl_read_banner_symmetry(sbl_matrix_file *file);

sbl_status sbl_read_edge_list(sbl_matrix_file *file);

bool sbl_is_metis(sbl_text start);
sbl_status sbl_read_metis(sbl_matrix_file *file);

bool sbl_is_dimacs(sbl_text start);
sbl_status sbl_read_dimacs(sbl_matrix_file *file);

bool sbl_is_pajek(sbl_text start);
sbl_status sbl_read_pajek(sbl_matrix_file *file);

bool sbl_is_ligra(sbl_text start);
sbl_status sbl_read_ligra(sbl_matrix_file *file);

bool sbl_is_harwell_boeing(sbl_text start);
sbl_status sbl_read_harwell_boeing(sbl_matrix_file *file);

bool sbl_is_smtx(sbl_text start);
sbl_status sbl_read_smtx(sbl_matrix_file *file);

// It reads the scanner's stream alone.
sbl_status sbl_read_gapbs(sbl_matrix_file *file);
