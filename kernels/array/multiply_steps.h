#pragma once

#include "parallel/step.h"

typedef struct {
  sbl_work work;
  float *terms; // which become the totals so far
  double *totals;
} sbl_accumulate_args;

SBL_STEP(dense, dense_accumulate, sbl_accumulate_args) {
  for (sbl_u64 i = piece.first; i < piece.end; i++)
    args->terms[i] = (float)(args->totals[i] += args->terms[i]);
}
