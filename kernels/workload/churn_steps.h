// A stress test: threads make and delete objects of mixed classes, and check the marks in them.
#pragma once

#include "heap/pass.h"

// In `soa` they have 64, 25, 2 and 1 slots a block.
enum { SBL_CHURN_CLASSES = 4 };
enum { SBL_FIRST_MARK, SBL_CHURN_PADDING, SBL_LAST_MARK };

typedef struct {
  sbl_u64 allocations, refusals, spoilt, visits;
} sbl_churn_tally;

typedef struct {
  sbl_pass pass;
  sbl_u64 threads, places, rounds, seed;
  sbl_u32 class_id;
  sbl_ref *held; // place p belongs to thread p % threads
  sbl_churn_tally *tally;
} sbl_churn_args;

SBL_HOT_CODE sbl_ref sbl_churn_make(sbl_heap_user *user, unsigned class_id, sbl_u64 mark) {
  sbl_ref object = sbl_heap_new(user, class_id);
  if (!object) return 0;
  SBL_FIELD(sbl_u64, user->heap, object, class_id, SBL_FIRST_MARK) = mark;
  SBL_FIELD(sbl_u32, user->heap, object, class_id, SBL_LAST_MARK) = ~(sbl_u32)mark;
  return object;
}

SBL_HOT_CODE int sbl_churn_is_marked(const sbl_heap_view *heap, sbl_ref object, sbl_u64 mark) {
  return SBL_FIELD(sbl_u64, heap, object, sbl_ref_class(object), SBL_FIRST_MARK) == mark &&
         SBL_FIELD(sbl_u32, heap, object, sbl_ref_class(object), SBL_LAST_MARK) == ~(sbl_u32)mark;
}

// Each round deletes what a place holds, and then puts a new object there: of `class_id`, or if
// that is SBL_CHURN_CLASSES of a random class, half of the time. With no rounds, it only deletes.
SBL_HOT_CODE void churn_replace(sbl_heap_user *user, const sbl_churn_args *args, sbl_u64 thread) {
  sbl_churn_tally own = {0, 0, 0, 0};
  for (sbl_u64 round = 0; round == 0 || round < args->rounds; round++)
    for (sbl_u64 place = thread; place < args->places; place += args->threads) {
      sbl_u64 draw = sbl_mix(sbl_mix(args->seed + place) + round);
      sbl_ref object = args->held[place];
      if (object) own.spoilt += !sbl_churn_is_marked(user->heap, object, place + 1);
      if (object) sbl_heap_delete(user, object);
      unsigned class_id = args->class_id < SBL_CHURN_CLASSES
                              ? args->class_id
                              : (unsigned)(draw % (2 * SBL_CHURN_CLASSES));
      int is_wanted = args->rounds && class_id < SBL_CHURN_CLASSES;
      object = is_wanted ? sbl_churn_make(user, class_id, place + 1) : 0;
      own.allocations += object != 0;
      own.refusals += is_wanted && !object;
      args->held[place] = object;
    }
  sbl_fetch_add(&args->tally->allocations, own.allocations);
  sbl_fetch_add(&args->tally->refusals, own.refusals);
  sbl_fetch_add(&args->tally->spoilt, own.spoilt);
}

SBL_HOT_CODE void churn_breed(sbl_heap_user *user, const sbl_churn_args *args, sbl_ref object) {
  sbl_fetch_add(&args->tally->visits, 1);
  sbl_churn_make(user, sbl_ref_class(object), 0);
}

#define SBL_CHURN_PASSES                         \
  SBL_DEFINE_PASS(churn_replace, sbl_churn_args) \
  SBL_DEFINE_PASS(churn_breed, sbl_churn_args)
