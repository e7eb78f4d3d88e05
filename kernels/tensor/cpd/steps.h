#pragma once

#include "core/element.h"
#include "parallel/step.h"

typedef struct {
  sbl_work work; // the factor's elements
  sbl_dtype dtype;
  sbl_u64 rank;
  void *factor;
  const void *scales; // one for each column
} sbl_scaling_args;

SBL_STEP(cpd, cpd_scale_columns, sbl_scaling_args) {
  for (sbl_u64 i = piece.first, r = i % args->rank; i < piece.end;
       i++, r = r + 1 < args->rank ? r + 1 : 0)
    sbl_set_real(args->factor, args->dtype, i,
                 sbl_element_real(args->factor, args->dtype, i) *
                     sbl_element_real(args->scales, args->dtype, r));
}
