// LibSVM files: `label [qid:N] index:value ... [# comment]`.
#pragma once

#include "formats/coordinates.h"
#include "formats/scanner.h"

typedef struct {
  int base;         // 0 or 1, or -1 to count from 1 unless a 0 occurs
  uint64_t columns; // 0 for as many as the largest index needs
} sbl_libsvm_options;

// Whether a file that starts so has the look of one.
bool sbl_is_libsvm(sbl_text start);

// Each entry of `list` is a row, a column from 0, and a value, and `labels` has one for each row.
// It sets the options to what was used.
sbl_status sbl_read_libsvm(sbl_scanner *scanner, sbl_libsvm_options *options, sbl_coordinates *list,
                           sbl_coordinates *labels);
