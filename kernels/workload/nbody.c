#include "core/clock.h"
#include "core/integers.h"
#include "core/simd.h"
#include "workload/nbody_steps.h"
#include "workload/workload.h"
#include "workload/xorwow.h"

SBL_NBODY_PASSES
SBL_DEFINE_PASS(nbody_attract, sbl_nbody_args)
SBL_SIMD_TABLE(sbl_nbody_loops, sbl_nbody_loop_tables);

enum { LIGHT_WORDS = 64, STEPS_BETWEEN_WAITS = 8 };

static const sbl_class_type body_class = {"Body", true,
                                          .fields = {{"x", 4},
                                                     {"y", 4},
                                                     {"mass", 4},
                                                     {"vx", 4},
                                                     {"vy", 4},
                                                     {"fx", 4},
                                                     {"fy", 4},
                                                     {"number", 4}}};

static sbl_status draw_bodies(sbl_pool *pool, uint32_t count, uint64_t seed, sbl_body **result) {
  sbl_xorwow *random = NULL;
  sbl_body *bodies = NULL;
  SBL_TRY(SBL_NEW(pool, random, count));
  SBL_TRY(SBL_NEW(pool, bodies, count));
  sbl_xorwow_sequences(seed, 0, count, random);
  for (uint32_t i = 0; i < count; i++) {
    float *body = bodies[i].fields;
    body[SBL_BODY_X] = 2 * sbl_xorwow_uniform(&random[i]) - 1;
    body[SBL_BODY_Y] = 2 * sbl_xorwow_uniform(&random[i]) - 1;
    body[SBL_BODY_VX] = (sbl_xorwow_uniform(&random[i]) - 0.5F) / 1000;
    body[SBL_BODY_VY] = (sbl_xorwow_uniform(&random[i]) - 0.5F) / 1000;
    body[SBL_BODY_MASS] = (sbl_xorwow_uniform(&random[i]) / 2 + 0.5F) * 1000;
  }
  sbl_release(pool, random);
  *result = bodies;
  return SBL_OK;
}

static sbl_body_run run_from(const sbl_nbody_args *args, sbl_u64 body, uint64_t stride,
                             uint32_t count) {
  return (sbl_body_run){sbl_body_field(args, body, SBL_BODY_X),
                        sbl_body_field(args, body, SBL_BODY_Y),
                        sbl_body_field(args, body, SBL_BODY_MASS), (uint32_t)stride, count};
}

// No body is made or deleted after the start, so where they lie is worked out once.
static sbl_status find_runs(sbl_heap_runner *run, sbl_nbody_args *args) {
  const sbl_heap_view *heap = &run->view;
  sbl_body_run *runs = NULL;
  SBL_TRY(SBL_NEW(&run->pool, runs, args->plain ? 1 : args->bodies));
  args->runs = runs;
  args->pull_of_runs = sbl_nbody_loop_tables[sbl_simd_level()][0]->of_runs;
  if (args->plain) runs[args->run_count++] = run_from(args, 0, args->body_stride, args->bodies);
  for (uint64_t entry = 0; !args->plain && entry < *heap->listed_words; entry++)
    for (sbl_u64 left = heap->listed_masks[entry]; left;) {
      unsigned slot = sbl_lowest_bit(left);
      unsigned count = SBL_IS_SYSTEM(heap) ? 1 : sbl_run_of_bits(left >> slot);
      runs[args->run_count++] = run_from(args, sbl_heap_object(heap, 0, heap->listed[entry], slot),
                                         heap->classes[0].fields[0].stride / sizeof(float), count);
      left &= ~sbl_low_bits(slot + count);
    }
  return SBL_OK;
}

static sbl_status for_each_body(sbl_heap_runner *run, const sbl_pass_code *code,
                                sbl_nbody_args *args, uint64_t words) {
  if (args->plain) return sbl_for_each(run, code, &args->pass, args->bodies, 64 * words);
  return sbl_do_listed(run, code, &args->pass, 0, words);
}

static sbl_status make_bodies(sbl_heap_runner *run, const sbl_nbody_options *options,
                              const sbl_body *start, sbl_nbody_args *args) {
  SBL_TRY(sbl_clone(&run->pool, run->device, start, SBL_CPU, options->bodies * sizeof *start,
                    &args->records));
  if (!run->heap) {
    args->body_stride = options->as_structures ? SBL_BODY_FIELDS : 1;
    args->field_stride = options->as_structures ? 1 : sbl_round_up(options->bodies, 32);
    SBL_TRY(SBL_NEW_ON(&run->pool, run->device, args->plain,
                       sbl_round_up(options->bodies, 32) * SBL_BODY_FIELDS));
  }
  SBL_TRY(sbl_for_each(run, &nbody_create_pass, &args->pass, options->bodies, 64 * LIGHT_WORDS));
  SBL_TRY(sbl_runner_wait(run));
  if (run->heap) SBL_TRY(sbl_list_class(run, 0));
  return run->device == SBL_CPU ? find_runs(run, args) : SBL_OK;
}

static sbl_status simulate(sbl_heap_runner *run, const sbl_nbody_options *options,
                           sbl_nbody_result *result) {
  double began = sbl_now();
  sbl_nbody_args args = {.bodies = options->bodies};
  sbl_body *start = NULL;
  SBL_TRY(draw_bodies(&run->pool, options->bodies, options->seed, &start));
  SBL_TRY(make_bodies(run, options, start, &args));
  result->times.setup_seconds = sbl_now() - began;

  sbl_pass_code attract = nbody_attract_pass;
  attract.helpers_an_item = SBL_BODY_SHARES - 1;
  run->account = &result->times.seconds;
  for (uint64_t step = 1; step <= options->steps; step++) {
    if (run->heap)
      SBL_TRY(sbl_list_class(run, 0)); // as a program that could make bodies would have to
    SBL_TRY(for_each_body(run, &attract, &args, 1));
    SBL_TRY(for_each_body(run, &nbody_advance_pass, &args, LIGHT_WORDS));
    if (step % STEPS_BETWEEN_WAITS == 1) SBL_TRY(sbl_runner_wait(run));
  }
  run->account = NULL;
  SBL_TRY(for_each_body(run, &nbody_record_pass, &args, LIGHT_WORDS));
  SBL_TRY(sbl_runner_wait(run));
  result->counts = run->watch.counts;
  result->times.enumerate_seconds = run->enumerate_seconds;
  result->times.seconds += run->enumerate_seconds;

  sbl_body *end = NULL;
  SBL_TRY(sbl_clone(&run->pool, SBL_CPU, args.records, run->device, options->bodies * sizeof *end,
                    &end));
  for (uint32_t i = 0; i < options->bodies; i++)
    result->checksum += end[i].fields[SBL_BODY_X] + 2.0 * end[i].fields[SBL_BODY_Y] +
                        3.0 * end[i].fields[SBL_BODY_VX] + 4.0 * end[i].fields[SBL_BODY_VY];
  return options->verify
             ? sbl_nbody_verify(start, end, options->bodies, options->steps, &result->error)
             : SBL_OK;
}

sbl_status sbl_nbody(sbl_heap *heap, const sbl_nbody_options *options, sbl_nbody_result *result) {
  sbl_heap_runner run;
  sbl_status status = heap ? sbl_runner_start(&run, heap, &body_class, 1)
                           : sbl_runner_start_without_heap(&run, options->device);
  if (status == SBL_OK) status = simulate(&run, options, result);
  return sbl_runner_finish(&run, status);
}
