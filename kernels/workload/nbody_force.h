// The pull of one body on another, and on the CPU of many.
#pragma once

#include "core/portable.h"

#ifndef SBL_DEVICE_CODE
#include <math.h>
#endif

#define SBL_GRAVITY 6.673e-11F
#define SBL_SOFTENING 0.05F
#define SBL_TIME_STEP 0.02F

// Terms are f32 and their sums f64, so the order of the bodies, which each allocator chooses for
// itself, does not show in the f32 force.
typedef struct {
  double x, y;
} sbl_pull;

// Times dx and dy, this is the pull of a body of `mass`, but for the constant factors. A body at
// the very same place has no direction, and does not pull.
SBL_HOT_CODE float sbl_pull_factor(float dx, float dy, float mass) {
  float square = dx * dx + dy * dy;
  return mass / ((square + SBL_SOFTENING) * sqrtf(square > 0 ? square : 1));
}

// Bodies that lie evenly spaced: `stride` is in floats. Unless that is 1, a body is one structure,
// which starts with these three fields and has more after them.
typedef struct {
  const float *x, *y, *mass;
  sbl_u32 stride, count;
} sbl_body_run;

#ifndef SBL_DEVICE_CODE
typedef struct {
  sbl_pull (*of_runs)(float x, float y, const sbl_body_run *runs, sbl_u64 count);
} sbl_nbody_loops;
#endif
