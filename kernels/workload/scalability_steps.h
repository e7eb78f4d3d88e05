#pragma once

#include "heap/pass.h"

enum { SBL_LOOK_AHEAD = 64, SBL_PAYLOAD_WORDS = 7 };

typedef struct {
  sbl_pass pass;
  sbl_u64 per_thread;
  sbl_ref *objects; // null where the heap ran out, and for SBL_LOOK_AHEAD more at the end
  sbl_u64 thread_stride, object_stride;
  sbl_u64 *spoilt;
  int is_checking; // the payloads, which the pass before has filled
} sbl_scalability_args;

SBL_HOT_CODE void scalability_allocate(sbl_heap_user *user, const sbl_scalability_args *args,
                                       sbl_u64 thread) {
  sbl_u64 at = thread * args->thread_stride;
  for (sbl_u64 k = 0; k < args->per_thread; k++, at += args->object_stride) {
    sbl_ref object = sbl_heap_new(user, 0);
    if (!object) {
      sbl_pass_run_out(&args->pass);
      return;
    }
    SBL_FIELD(sbl_u64, &args->pass.heap, object, 0, 0) = at;
    args->objects[at] = object;
  }
}

SBL_HOT_CODE void scalability_payload(sbl_heap_user *user, const sbl_scalability_args *args,
                                      sbl_u64 thread) {
  (void)user;
  sbl_u64 at = thread * args->thread_stride;
  for (sbl_u64 k = 0; k < args->per_thread && args->objects[at]; k++, at += args->object_stride) {
    sbl_u64 *payload = &SBL_FIELD(sbl_u64, &args->pass.heap, args->objects[at], 0, 1);
    for (sbl_u64 word = 0; word < SBL_PAYLOAD_WORDS; word++) {
      sbl_u64 pattern = ~(at * SBL_PAYLOAD_WORDS + word);
      if (!args->is_checking) payload[word] = pattern;
      if (payload[word] != pattern) sbl_store(args->spoilt, 1);
    }
  }
}

SBL_HOT_CODE void scalability_free(sbl_heap_user *user, const sbl_scalability_args *args,
                                   sbl_u64 thread) {
  sbl_u64 at = thread * args->thread_stride;
  for (sbl_u64 k = 0; k < args->per_thread; k++, at += args->object_stride) {
    sbl_ref object = args->objects[at];
    if (!object) return;
#ifndef SBL_DEVICE_CODE
    __builtin_prefetch(sbl_field(&args->pass.heap, args->objects[at + SBL_LOOK_AHEAD], 0, 0));
#endif
    if (SBL_FIELD(sbl_u64, &args->pass.heap, object, 0, 0) != at) sbl_store(args->spoilt, 1);
    sbl_heap_delete(user, object);
  }
}

#define SBL_SCALABILITY_PASSES                                \
  SBL_DEFINE_PASS(scalability_allocate, sbl_scalability_args) \
  SBL_DEFINE_PASS(scalability_payload, sbl_scalability_args)  \
  SBL_DEFINE_PASS(scalability_free, sbl_scalability_args)
