// sbl.workloads.
#include "bindings/fields.h"
#include "bindings/native.h"
#include "bindings/object.h"
#include "bindings/run.h"
#include "workload/workload.h"

enum { PUBLISHED_SEED = 42, MAX_STEPS = 100000000 };

static sbl_heap *check_heap(lua_State *L) {
  sbl_heap *heap = sbl_test_object(L, 1, &sbl_heap_type);
  if (!heap) sbl_argument_error(L, "a workload takes a heap first, got %s", sbl_show_value(L, 1));
  if (heap->kept_classes)
    sbl_argument_error(L, "a workload needs a heap without classes, which it lays out for its own");
  return heap;
}

#define A_COUNT(fallback) SBL_AN_INTEGER(fallback, 1, INT32_MAX)
#define A_PUBLISHED_SEED SBL_AN_INTEGER(PUBLISHED_SEED, 0, INT64_MAX)

static void push_result(lua_State *L, sbl_workload_times times, sbl_device device,
                        const char *kernel) {
  lua_newtable(L);
  sbl_set_number(L, "seconds", times.seconds);
  sbl_set_number(L, "setup_seconds", times.setup_seconds);
  sbl_set_number(L, "enumerate_seconds", times.enumerate_seconds);
  sbl_set_string(L, "device", sbl_device_backend(device)->label);
  sbl_set_string(L, "kernel_used", kernel);
}

static void push_heap_result(lua_State *L, sbl_workload_times times, const sbl_heap *heap) {
  sbl_counts counts = heap->counts;
  push_result(L, times, heap->device, sbl_allocator_names[heap->view.allocator]);
  sbl_set_counts(L, &counts);
}

static int scalability(lua_State *L) {
  static const sbl_named_field table[] = {
      {SBL_FIELD_OF(sbl_scalability_options, threads), A_COUNT(16384)},
      {SBL_FIELD_OF(sbl_scalability_options, per_thread), A_COUNT(64)},
      {SBL_FIELD_OF(sbl_scalability_options, verify), SBL_A_BOOLEAN(false)},
      {0}};
  sbl_scalability_options options;
  sbl_read_options(L, 2, "scalability", table, &options);
  double alloc_seconds = 0;
  double free_seconds = 0;
  sbl_heap *heap = check_heap(L);
  sbl_check(L, sbl_scalability(heap, &options, &alloc_seconds, &free_seconds));
  push_heap_result(L, (sbl_workload_times){.seconds = alloc_seconds + free_seconds}, heap);
  sbl_set_number(L, "alloc_seconds", alloc_seconds);
  sbl_set_number(L, "free_seconds", free_seconds);
  sbl_set_integer(L, "objects", options.threads * options.per_thread);
  return 1;
}

static int nbody(lua_State *L) {
  static const sbl_named_field table[] = {
      {SBL_FIELD_OF(sbl_nbody_options, bodies), A_COUNT(20000)},
      {SBL_FIELD_OF(sbl_nbody_options, steps), SBL_AN_INTEGER(3000, 0, MAX_STEPS)},
      {SBL_FIELD_OF(sbl_nbody_options, seed), A_PUBLISHED_SEED},
      {SBL_FIELD_OF(sbl_nbody_options, verify), SBL_A_BOOLEAN(false)},
      {"device"},
      {0}};
  static const char *const layouts[] = {"soa", "aos", NULL};
  bool is_plain = lua_type(L, 1) == LUA_TSTRING;
  sbl_nbody_options options;
  sbl_options given = sbl_read_options(L, 2, "nbody", table, &options);
  sbl_heap *heap = is_plain ? NULL : check_heap(L);
  if (heap && sbl_push_option(given, "device")) sbl_argument_error(L, "a heap has its own device");
  options.device = heap ? heap->device : sbl_device_option(given);
  options.as_structures = is_plain && sbl_check_choice(L, 1, "the plain layout", layouts);

  sbl_nbody_result result = {0};
  sbl_check(L, sbl_nbody(heap, &options, &result));
  if (heap)
    push_heap_result(L, result.times, heap);
  else
    push_result(L, result.times, options.device, options.as_structures ? "plain aos" : "plain soa");
  sbl_set_counts(L, &result.counts);
  sbl_set_number(L, "checksum", result.checksum);
  if (options.verify) sbl_set_number(L, "error", result.error);
  return 1;
}

static void push_series(lua_State *L, const sbl_census *series, uint64_t steps) {
  lua_createtable(L, (int)steps + 1, 0);
  for (uint64_t step = 0; step <= steps; step++) {
    sbl_census fish = series[2 * step];
    sbl_census sharks = series[2 * step + 1];
    lua_createtable(L, 0, 6);
    sbl_set_integer(L, "step", step);
    sbl_set_integer(L, "fish", fish.objects);
    sbl_set_integer(L, "sharks", sharks.objects);
    sbl_set_integer(L, "fish_slots", fish.slots);
    sbl_set_integer(L, "shark_slots", sharks.slots);
    sbl_set_number(
        L, "fragmentation",
        sbl_fragmentation((sbl_census){fish.objects + sharks.objects, fish.slots + sharks.slots}));
    lua_rawseti(L, -2, (lua_Integer)step + 1);
  }
}

static int wator(lua_State *L) {
  static const sbl_named_field table[] = {
      {SBL_FIELD_OF(sbl_wator_options, width), A_COUNT(2048)},
      {SBL_FIELD_OF(sbl_wator_options, height), A_COUNT(2560)},
      {SBL_FIELD_OF(sbl_wator_options, steps), SBL_AN_INTEGER(500, 0, MAX_STEPS)},
      {SBL_FIELD_OF(sbl_wator_options, seed), A_PUBLISHED_SEED},
      {SBL_FIELD_OF(sbl_wator_options, verify), SBL_A_BOOLEAN(false)},
      {SBL_FIELD_OF(sbl_wator_options, defragment), SBL_A_BOOLEAN(false)},
      {0}};
  sbl_wator_options options;
  sbl_read_options(L, 2, "wator", table, &options);
  if ((uint64_t)options.width * options.height > INT32_MAX)
    sbl_argument_error(L, "%u by %u is past the limit of 2^31 - 1 cells", options.width,
                       options.height);
  check_heap(L);
  sbl_census *series = NULL;
  sbl_check(L, SBL_NEW(sbl_push_scratch(L), series, 2 * (options.steps + 1)));

  sbl_workload_times times = {0};
  sbl_heap *heap = check_heap(L);
  uint64_t moved = 0;
  sbl_check(L, sbl_wator(heap, &options, series, &times, &moved));
  if (options.verify) sbl_check(L, sbl_wator_verify(&options, series));
  push_heap_result(L, times, heap);
  if (options.defragment) sbl_set_integer(L, "moved", moved);
  push_series(L, series, options.steps);
  lua_setfield(L, -2, "series");
  return 1;
}

static int churn(lua_State *L) {
  static const sbl_named_field table[] = {{SBL_FIELD_OF(sbl_churn_options, threads), A_COUNT(1024)},
                                          {SBL_FIELD_OF(sbl_churn_options, per_thread), A_COUNT(8)},
                                          {SBL_FIELD_OF(sbl_churn_options, rounds), A_COUNT(16)},
                                          {SBL_FIELD_OF(sbl_churn_options, seed), SBL_SEED},
                                          {0}};
  sbl_churn_options options;
  sbl_read_options(L, 2, "churn", table, &options);
  sbl_churn_result result = {0};
  sbl_heap *heap = check_heap(L);
  sbl_check(L, sbl_churn(heap, &options, &result));
  push_heap_result(L, result.times, heap);
  sbl_set_integer(L, "allocations", result.allocations);
  sbl_set_integer(L, "refusals", result.refusals);
  return 1;
}

void sbl_open_workloads(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"scalability", scalability}, {"nbody", nbody}, {"wator", wator}, {"churn", churn}, {0}};
  lua_newtable(L);
  sbl_set_functions(L, functions);
  lua_setfield(L, -2, "workloads");
}
