#include "core/integers.h"
#include "workload/churn_steps.h"
#include "workload/workload.h"

SBL_CHURN_PASSES

enum { MIXED = SBL_CHURN_CLASSES, ROUNDS_AT_THE_BRIM = 3, PASS_REQUESTS = 1 << 20 };

static const sbl_class_type classes[SBL_CHURN_CLASSES] = {
    {"Tiny", true, .fields = {{"first", 8}, {"padding", 4}, {"last", 4}}},
    {"Small", true, .fields = {{"first", 8}, {"padding", 28}, {"last", 4}}},
    {"Large", true, .fields = {{"first", 8}, {"padding", 388}, {"last", 4}}},
    {"Huge", true, .fields = {{"first", 8}, {"padding", 1012}, {"last", 4}}}};

typedef struct {
  sbl_heap_runner run;
  sbl_churn_args args;
  sbl_churn_tally tally; // of the last pass
  sbl_churn_result *result;
} stress;

#define REQUIRE(condition, ...) \
  if (!(condition)) return sbl_fail(SBL_VERIFY, __VA_ARGS__)

static sbl_status read_tally(stress *test) {
  SBL_TRY(sbl_runner_wait(&test->run));
  SBL_TRY(sbl_copy(&test->tally, SBL_CPU, test->args.tally, test->run.device, sizeof test->tally));
  test->result->allocations += test->tally.allocations;
  test->result->refusals += test->tally.refusals;
  REQUIRE(!test->tally.spoilt, "%lu objects were overwritten: a slot was given twice",
          test->tally.spoilt);
  return sbl_zero(test->args.tally, test->run.device, sizeof test->tally);
}

static sbl_status replace(stress *test, unsigned class_id, uint64_t places, uint64_t rounds) {
  test->args.class_id = class_id;
  test->args.places = places;
  test->args.rounds = rounds;
  SBL_TRY(sbl_for_each(&test->run, &churn_replace_pass, &test->args.pass, test->args.threads, 1));
  return read_tally(test);
}

static sbl_status count_all(stress *test, sbl_census *total) {
  sbl_census by_class[SBL_CHURN_CLASSES];
  SBL_TRY(sbl_heap_census(test->run.heap, by_class));
  *total = (sbl_census){0};
  for (int c = 0; c < SBL_CHURN_CLASSES; c++) {
    total->objects += by_class[c].objects;
    total->slots += by_class[c].slots;
  }
  return SBL_OK;
}

static sbl_status empty_out(stress *test, uint64_t places) {
  sbl_census left;
  SBL_TRY(replace(test, MIXED, places, 0));
  SBL_TRY(count_all(test, &left));
  REQUIRE(!left.objects && !left.slots, "%lu objects and %lu slots were lost", left.objects,
          left.slots);
  return SBL_OK;
}

// With just as many places as the heap has room for, no request may fail, however they interleave.
static sbl_status work_at_the_brim(stress *test, unsigned class_id) {
  uint64_t capacity = sbl_heap_capacity(test->run.heap, class_id);
  SBL_TRY(replace(test, class_id, capacity, ROUNDS_AT_THE_BRIM));
  REQUIRE(!test->tally.refusals, "%lu requests were refused though there was room",
          test->tally.refusals);
  SBL_TRY(empty_out(test, capacity));
  SBL_TRY(replace(test, class_id, capacity + test->args.threads, 1));
  REQUIRE(test->tally.allocations == capacity, "%lu objects fit where %lu should",
          test->tally.allocations, capacity);
  return empty_out(test, capacity + test->args.threads);
}

// The children are left for sbl_runner_finish to delete.
static sbl_status breed_in_a_do_all(stress *test, uint64_t places) {
  sbl_census before;
  SBL_TRY(replace(test, 0, places, 1));
  SBL_TRY(count_all(test, &before));
  REQUIRE(before.objects == test->tally.allocations, "%lu objects were made, but the heap has %lu",
          test->tally.allocations, before.objects);
  SBL_TRY(sbl_list_class(&test->run, 0));
  SBL_TRY(sbl_do_listed(&test->run, &churn_breed_pass, &test->args.pass, 0, 1));
  SBL_TRY(read_tally(test));
  REQUIRE(test->tally.visits == before.objects, "a do-all over %lu objects made %lu visits",
          before.objects, test->tally.visits);
  return SBL_OK;
}

static sbl_status run_phases(stress *test, const sbl_churn_options *options) {
  sbl_heap_runner *run = &test->run;
  uint64_t places = options->threads * options->per_thread;
  uint64_t most = sbl_max(places + 1, sbl_heap_capacity(run->heap, 0) + options->threads);
  SBL_TRY(sbl_allocate_zeroed(&run->pool, run->device, most, sizeof(sbl_ref), &test->args.held));
  SBL_TRY(sbl_allocate_zeroed(&run->pool, run->device, 1, sizeof test->tally, &test->args.tally));

  run->account = &test->result->times.seconds;
  uint64_t pass_rounds = sbl_divide_up(PASS_REQUESTS, places); // Ctrl-C is seen between passes
  for (uint64_t done = 0; done < options->rounds; done += pass_rounds, test->args.seed += places)
    SBL_TRY(replace(test, MIXED, places, sbl_min(pass_rounds, options->rounds - done)));
  if (test->result->refusals && !test->result->allocations)
    return sbl_fail(SBL_OOM, "out of memory: this heap has room for none of churn's objects");
  run->account = NULL;
  SBL_TRY(empty_out(test, places));
  for (unsigned class_id = 0; class_id < SBL_CHURN_CLASSES && sbl_heap_capacity(run->heap, 0);
       class_id++)
    SBL_TRY(work_at_the_brim(test, class_id));
  return breed_in_a_do_all(test, sbl_min(places, run->view.bytes / 64) | 1);
}

sbl_status sbl_churn(sbl_heap *heap, const sbl_churn_options *options, sbl_churn_result *result) {
  stress test = {.args = {.threads = options->threads, .seed = sbl_mix(options->seed)},
                 .result = result};
  sbl_status status = sbl_runner_start(&test.run, heap, classes, SBL_CHURN_CLASSES);
  if (status == SBL_OK) status = run_phases(&test, options);
  return sbl_runner_finish(&test.run, status);
}
