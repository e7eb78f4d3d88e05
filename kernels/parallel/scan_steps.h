#pragma once

#include "parallel/step.h"

typedef struct {
  sbl_work work;
  sbl_u64 *numbers, *totals; // a total for each piece
} sbl_scan_args;

SBL_STEP(scan, scan_totals, sbl_scan_args) {
  sbl_u64 total = 0;
  for (sbl_u64 i = piece.first; i < piece.end; i++)
    total += args->numbers[i];
  args->totals[piece.number] = total;
}

SBL_STEP(scan, scan_pieces, sbl_scan_args) {
  sbl_u64 before = args->totals[piece.number];
  for (sbl_u64 i = piece.first; i < piece.end; i++) {
    sbl_u64 number = args->numbers[i];
    args->numbers[i] = before;
    before += number;
  }
}
