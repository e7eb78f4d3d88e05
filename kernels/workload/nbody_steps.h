// Bodies in two dimensions that all pull on each other. The same steps run on a heap's objects and
// on plain arrays, where an item is a body's number.
#pragma once

#include "heap/pass.h"
#include "workload/nbody_force.h"

enum {
  SBL_BODY_X,
  SBL_BODY_Y,
  SBL_BODY_MASS, // beside the position, with which it is read
  SBL_BODY_VX,
  SBL_BODY_VY,
  SBL_BODY_FX,
  SBL_BODY_FY,
  SBL_BODY_NUMBER,
  SBL_BODY_FIELDS
};

typedef struct {
  float fields[SBL_BODY_NUMBER];
} sbl_body;

typedef struct {
  sbl_pass pass;
  sbl_u32 bodies;
  sbl_body *records; // by number: the bodies at the start, and then at the end
  float *plain;      // NULL on a heap
  sbl_u64 body_stride, field_stride;
  // On the CPU, where the bodies lie, and the loop that adds up their pulls.
  const sbl_body_run *runs;
  sbl_u64 run_count;
  sbl_pull (*pull_of_runs)(float x, float y, const sbl_body_run *runs, sbl_u64 count);
} sbl_nbody_args;

SBL_HOT_CODE float *sbl_body_field(const sbl_nbody_args *args, sbl_u64 body, unsigned field) {
  if (args->plain) return args->plain + body * args->body_stride + field * args->field_stride;
  return (float *)sbl_field(&args->pass.heap, body, 0, field);
}

// On a GPU, this many threads share the pulls on one body.
enum { SBL_BODY_SHARES = SBL_PASS_BLOCK / 32 };

SBL_HOT_CODE void nbody_create(sbl_heap_user *user, const sbl_nbody_args *args, sbl_u64 number) {
  sbl_u64 body = number;
  if (!args->plain) body = sbl_pass_is_over(&args->pass) ? 0 : sbl_heap_new(user, 0);
  if (!args->plain && !body) {
    sbl_pass_run_out(&args->pass);
    return;
  }
  for (unsigned field = 0; field < SBL_BODY_NUMBER; field++)
    *sbl_body_field(args, body, field) = args->records[number].fields[field];
  *(sbl_u32 *)sbl_body_field(args, body, SBL_BODY_NUMBER) = (sbl_u32)number;
}

SBL_HOT_CODE void sbl_set_force(const sbl_nbody_args *args, sbl_u64 body, sbl_pull pull) {
  float weight = SBL_GRAVITY * *sbl_body_field(args, body, SBL_BODY_MASS);
  *sbl_body_field(args, body, SBL_BODY_FX) = weight * (float)pull.x;
  *sbl_body_field(args, body, SBL_BODY_FY) = weight * (float)pull.y;
}

#ifndef SBL_DEVICE_CODE // a GPU has nbody_attract.cuh
SBL_HOT_CODE void nbody_attract(sbl_heap_user *user, const sbl_nbody_args *args, sbl_u64 body) {
  (void)user;
  sbl_set_force(args, body,
                args->pull_of_runs(*sbl_body_field(args, body, SBL_BODY_X),
                                   *sbl_body_field(args, body, SBL_BODY_Y), args->runs,
                                   args->run_count));
}
#endif

SBL_HOT_CODE void nbody_advance(sbl_heap_user *user, const sbl_nbody_args *args, sbl_u64 body) {
  (void)user;
  float mass = *sbl_body_field(args, body, SBL_BODY_MASS);
  for (unsigned axis = 0; axis < 2; axis++) {
    float velocity = *sbl_body_field(args, body, SBL_BODY_VX + axis) +
                     *sbl_body_field(args, body, SBL_BODY_FX + axis) * SBL_TIME_STEP / mass;
    float place = *sbl_body_field(args, body, SBL_BODY_X + axis) + velocity * SBL_TIME_STEP;
    *sbl_body_field(args, body, SBL_BODY_X + axis) = place;
    *sbl_body_field(args, body, SBL_BODY_VX + axis) =
        place < -1 || place > 1 ? -velocity : velocity;
  }
}

SBL_HOT_CODE void nbody_record(sbl_heap_user *user, const sbl_nbody_args *args, sbl_u64 body) {
  (void)user;
  sbl_u32 number = *(sbl_u32 *)sbl_body_field(args, body, SBL_BODY_NUMBER);
  for (unsigned field = 0; field < SBL_BODY_NUMBER; field++)
    args->records[number].fields[field] = *sbl_body_field(args, body, field);
}

#define SBL_NBODY_PASSES                         \
  SBL_DEFINE_PASS(nbody_create, sbl_nbody_args)  \
  SBL_DEFINE_PASS(nbody_advance, sbl_nbody_args) \
  SBL_DEFINE_PASS(nbody_record, sbl_nbody_args)

#ifndef SBL_DEVICE_CODE
#include "core/status.h"

// Takes the steps again from `start`, serially and with f64 forces, and compares with `end`.
sbl_status sbl_nbody_verify(const sbl_body *start, const sbl_body *end, sbl_u32 bodies,
                            sbl_u64 steps, double *error);
#endif
