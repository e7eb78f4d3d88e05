#include "array/making_steps.h"
#include "core/vector.h"

__attribute__((flatten)) static void draw_uniform(const void *context, sbl_piece piece) {
  const sbl_making_args args = *(const sbl_making_args *)context;
  SBL_VECTOR_LOOP
  for (sbl_u64 i = piece.first; i < piece.end; i++)
    sbl_draw_uniform(&args, i, sizeof(real) == 4 ? SBL_F32 : SBL_F64);
}

const sbl_making_loops SBL_SIMD_NAME(sbl_making_loop_tables) = {draw_uniform};
