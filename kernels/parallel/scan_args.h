#pragma once

#include "parallel/selection.h"

// A GPU's block takes a tile.
enum {
  SBL_SCAN_BLOCK = 256,
  SBL_SCAN_ROUNDS = 8,
  SBL_SCAN_TILE = SBL_SCAN_BLOCK * SBL_SCAN_ROUNDS
};

typedef struct {
  sbl_u64 *numbers, count;
  sbl_u64 *totals; // of each tile, which the scan of several tiles needs as their prefix sums
} sbl_scan_args;

typedef struct {
  sbl_work work; // words
  sbl_selection chosen;
} sbl_selection_args;

SBL_STEP(scan, count_selected, sbl_selection_args) {
  for (sbl_u64 word = piece.first; word < piece.end; word++)
    args->chosen.before[word] = sbl_count_bits(args->chosen.masks[word]);
}
