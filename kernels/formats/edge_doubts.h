// What may pass for an edge list, and is something else.
#pragma once

#include "formats/matrix_file.h"

bool sbl_is_few_wholes(sbl_text line);

// Whether a first row of numbers may be the sizes of the graph that the other rows list.
sbl_status sbl_may_be_sizes(sbl_matrix_file *file, sbl_text first_row, bool *result);

// Refuses an adjacency matrix, or a row of sources and a row of targets, by the unread rows.
sbl_status sbl_check_not_a_table(const sbl_matrix_file *file);

// Refuses the header 0,1,2, which pandas gives to columns with no names, over weights unlike its 2.
sbl_status sbl_check_not_column_numbers(const sbl_matrix_file *file, sbl_kept_line first_row,
                                        sbl_text second_row);

// Refuses a METIS file whose vertices all have one degree. The other rows have been read.
sbl_status sbl_check_not_metis(const sbl_matrix_file *file, sbl_kept_line first_row, int fields);

// Refuses a file with fewer edges than SNAP's or KONECT's comment declares.
sbl_status sbl_check_is_whole(const sbl_matrix_file *file);
