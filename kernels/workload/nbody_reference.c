// The oracle for nbody. The checksum hardly moves when the forces are left out, so this compares
// what they do: each body's change in velocity.
#include "core/cancel.h"
#include "core/memory.h"
#include "workload/nbody_steps.h"

#include <float.h>

static void attract(sbl_body *bodies, sbl_u32 count) {
  for (sbl_u32 i = 0; i < count && !sbl_cancelled(); i++) {
    float *body = bodies[i].fields;
    double force[2] = {0, 0};
    for (sbl_u32 j = 0; j < count; j++) {
      const float *other = bodies[j].fields;
      double dx = (double)other[SBL_BODY_X] - body[SBL_BODY_X];
      double dy = (double)other[SBL_BODY_Y] - body[SBL_BODY_Y];
      double distance = sqrt(dx * dx + dy * dy);
      if (distance == 0) continue;
      double size =
          6.673e-11 * body[SBL_BODY_MASS] * other[SBL_BODY_MASS] / (distance * distance + 0.05);
      force[0] += size * dx / distance;
      force[1] += size * dy / distance;
    }
    body[SBL_BODY_FX] = (float)force[0];
    body[SBL_BODY_FY] = (float)force[1];
  }
}

static void advance(sbl_body *bodies, sbl_u32 count) {
  for (sbl_u32 i = 0; i < count; i++)
    for (int axis = 0; axis < 2; axis++) {
      float *body = bodies[i].fields;
      body[SBL_BODY_VX + axis] += (float)(body[SBL_BODY_FX + axis] * 0.02 / body[SBL_BODY_MASS]);
      body[SBL_BODY_X + axis] += body[SBL_BODY_VX + axis] * 0.02F;
      if (fabsf(body[SBL_BODY_X + axis]) > 1) body[SBL_BODY_VX + axis] *= -1;
    }
}

// Speeds along each axis are compared, since a bounce would swamp the forces, and rounding may move
// it by a step.
static double relative_error(const sbl_body *start, const sbl_body *end, const sbl_body *expected,
                             sbl_u32 count) {
  double wrong = 0;
  double changed = 0;
  for (sbl_u32 i = 0; i < count; i++)
    for (int field = SBL_BODY_VX; field <= SBL_BODY_VY; field++) {
      double speed = fabsf(expected[i].fields[field]);
      wrong += fabs(fabsf(end[i].fields[field]) - speed);
      changed += fabs(speed - fabsf(start[i].fields[field])) + 100 * FLT_EPSILON * speed;
    }
  return wrong == 0 ? 0 : wrong / changed;
}

sbl_status sbl_nbody_verify(const sbl_body *start, const sbl_body *end, sbl_u32 bodies,
                            sbl_u64 steps, double *error) {
  static const double ALLOWED = 0.01;
  sbl_pool pool = {0};
  sbl_body *expected = NULL;
  sbl_status status = sbl_clone(&pool, SBL_CPU, start, SBL_CPU, bodies * sizeof *start, &expected);
  for (sbl_u64 step = 0; status == SBL_OK && step < steps; step++) {
    attract(expected, bodies);
    advance(expected, bodies);
    status = sbl_cancel_status();
  }
  if (status == SBL_OK) *error = relative_error(start, end, expected, bodies);
  sbl_pool_free(&pool);
  if (status != SBL_OK || *error <= ALLOWED) return status;
  return sbl_fail(SBL_VERIFY,
                  "the changes in velocity are off by %.3g of their size; %g is allowed", *error,
                  ALLOWED);
}
