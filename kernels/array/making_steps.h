// The steps that fill a dense array.
#pragma once

#include "core/element.h"
#include "core/random.h"
#include "parallel/step.h"

typedef struct {
  sbl_work work;
  sbl_dtype dtype;
  sbl_u64 seed, bound;
  void *output;
} sbl_making_args;

SBL_STEP(dense, dense_arange, sbl_making_args) {
  for (sbl_u64 i = piece.first; i < piece.end; i++) {
    sbl_scalar value;
    value.integer = (sbl_i64)i + 1;
    if (!sbl_is_integer(args->dtype)) value.real = (double)value.integer;
    sbl_set_element(args->output, args->dtype, i, value);
  }
}

SBL_TYPED_CODE void sbl_draw_uniform(const sbl_making_args *args, sbl_u64 i, sbl_dtype dtype) {
  sbl_random_bits bits = sbl_random(args->seed, SBL_STREAM_ARRAY, i, 0);
  if (sbl_is_integer(dtype)) {
    sbl_scalar value;
    value.integer = (sbl_i64)sbl_random_below(bits, args->bound);
    sbl_set_element(args->output, dtype, i, value);
  } else {
    sbl_set_real(args->output, dtype, i, sbl_random_unit(bits, dtype == SBL_F32 ? 24 : 53));
  }
}

SBL_STEP(dense, dense_random, sbl_making_args) {
  for (sbl_u64 i = piece.first; i < piece.end; i++)
    sbl_draw_uniform(args, i, args->dtype);
}

// The same in vectors, for the CPU and a real type.
typedef struct {
  void (*draw_uniform)(const void *args, sbl_piece piece);
} sbl_making_loops;

// The ratio of uniforms (Kinderman and Monahan, 1977). The value is one division, so the devices'
// logarithms, which differ in the last place, do not show in it.
SBL_STEP(dense, dense_normal, sbl_making_args) {
  for (sbl_u64 i = piece.first; i < piece.end; i++) {
    double ratio = 0;
    for (sbl_u32 round = 0, is_accepted = 0; !is_accepted; round++) {
      sbl_random_bits bits = sbl_random(args->seed, SBL_STREAM_ARRAY, i, round);
      for (int half = 0; half < 2; half++) {
        double u = (bits.v[2 * half] + 0.5) * 0x1p-32;
        double candidate = ((sbl_i32)bits.v[2 * half + 1] + 0.5) * (1.7156 * 0x1p-32) / u;
        double square = candidate * candidate;
        if (is_accepted || square * u > 1.0370 + 1.4 * u)
          continue; // bounds that spare most logarithms
        is_accepted = square <= 5 - 5.1362 * u || square <= -4 * log(u);
        ratio = candidate;
      }
    }
    sbl_set_real(args->output, args->dtype, i, ratio);
  }
}
