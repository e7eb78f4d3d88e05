// Every CPU kernel against the reference, at each vector level that this processor has.
#include "core/integers.h"
#include "core/simd.h"
#include "graph/load.h"
#include "graph/pagerank_job.h"
#include "tests/support/unit_test.h"

#include <string.h>

static void check_kernel(sbl_graph *graph, sbl_pagerank_options options) {
  const int teams[] = {1, 2, 5};
  for (size_t team = 0; team < SBL_COUNT(teams); team++) {
    sbl_pool pool = {0};
    sbl_storage ranks;
    sbl_pagerank_result result;
    options.threads = teams[team];
    assert_ok(sbl_pagerank(&pool, graph, &options, &ranks, &result));
    assert_true(result.error < (options.dtype == SBL_F32 ? 3e-7 : 1e-11));
    sbl_pool_free(&pool);
  }
}

// kron:17 has two segments of sources, and grid:7 a row count that is no multiple of a vector's.
static void matches_the_reference(void **state) {
  const char *level = *state;
  if (sbl_simd_force(level) != SBL_OK) skip();
  const char *const graphs[] = {"kron:17", "grid:7"};
  sbl_pagerank_options options = sbl_pagerank_defaults;
  options.verify = true;
  options.max_iterations = 2;
  for (int variant = 0; variant < 4; variant++) {
    sbl_graph graph = {0};
    assert_ok(sbl_graph_generate(&graph, graphs[variant / 2],
                                 &(sbl_graph_options){.weighted = variant % 2, .seed = 1}));
    for (const char *const *name = sbl_pagerank_kernel_names(); *name; name++)
      for (sbl_dtype dtype = SBL_F64; dtype <= SBL_F32; dtype++) {
        if (!sbl_pagerank_has_kernel(*name, SBL_CPU) || strcmp(*name, "reference") == 0) continue;
        options.kernel = *name;
        options.dtype = dtype;
        options.norm = (options.norm + 1) % 3;
        check_kernel(&graph, options);
      }
    sbl_graph_free(&graph);
  }
}

static void verification_catches_wrong_answers(void **state) {
  (void)state;
  sbl_graph graph = {0};
  sbl_pool pool = {0};
  sbl_storage ranks;
  sbl_pagerank_result result;
  assert_ok(sbl_graph_generate(&graph, "kron:6", &(sbl_graph_options){.seed = 1}));
  assert_ok(sbl_pagerank(&pool, &graph, &sbl_pagerank_defaults, &ranks, &result));
  sbl_pagerank_job job = {.graph = &graph,
                          .options = &sbl_pagerank_defaults,
                          .layout = (sbl_pagerank_layout *)graph.cache};
  assert_ok(sbl_pagerank_verify(&job, &ranks, &result));

  sbl_pagerank_result stopped_early = result;
  stopped_early.residual = 1e-3;
  assert_int_equal(sbl_pagerank_verify(&job, &ranks, &stopped_early), SBL_VERIFY);
  ((float *)ranks.values)[3] += 1e-4F;
  assert_int_equal(sbl_pagerank_verify(&job, &ranks, &result), SBL_VERIFY);
  ((float *)ranks.values)[3] = NAN;
  assert_int_equal(sbl_pagerank_verify(&job, &ranks, &result), SBL_VERIFY);
  sbl_pool_free(&pool);
  sbl_graph_free(&graph);
}

int main(void) {
  struct CMUnitTest tests[1 + SBL_SIMD_COUNT] = {
      cmocka_unit_test(verification_catches_wrong_answers)};
  for (int level = 0; level < SBL_SIMD_COUNT; level++)
    tests[1 + level] = (struct CMUnitTest){.name = sbl_simd_names[level],
                                           .test_func = matches_the_reference,
                                           .initial_state = (void *)sbl_simd_names[level]};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
