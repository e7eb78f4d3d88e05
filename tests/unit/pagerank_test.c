// Every CPU kernel against the reference, at each vector level that this processor has.
#include "core/integers.h"
#include "core/simd.h"
#include "graph/load.h"
#include "graph/pagerank/layout.h"
#include "graph/pagerank/pagerank.h"
#include "tests/support/unit_test.h"

static sbl_pagerank_job job_for(sbl_graph *graph, sbl_pool *pool) {
  sbl_pagerank_job job = {.base = {.forms = &graph->forms, .pool = pool}, .graph = graph};
  sbl_job_start(&job.base, &sbl_pagerank);
  return job;
}

static void check_kernel(sbl_graph *graph, const char *name, sbl_dtype dtype, sbl_norm norm) {
  const int teams[] = {1, 2, 5};
  for (size_t team = 0; team < SBL_COUNT(teams); team++) {
    sbl_pool pool = {0};
    sbl_pagerank_job job = job_for(graph, &pool);
    job.base.kernel_name = name;
    job.base.threads = teams[team];
    job.base.verify = true;
    job.options.dtype = dtype;
    job.options.norm = norm;
    job.options.max_iterations = 2;
    assert_ok(sbl_measure(&job.base));
    assert_true(job.base.error < (dtype == SBL_F32 ? 3e-7 : 1e-11));
    sbl_pool_free(&pool);
  }
}

// kron:17 has two segments of sources, and grid:7 a row count that is no multiple of a vector's.
static void matches_the_reference(void **state) {
  const char *level = *state;
  if (sbl_simd_force(level) != SBL_OK) skip();
  const char *const graphs[] = {"kron:17", "grid:7"};
  int runs = 0;
  for (int variant = 0; variant < 4; variant++) {
    sbl_graph graph = {0};
    assert_ok(sbl_graph_generate(&graph, graphs[variant / 2],
                                 &(sbl_graph_options){.weighted = variant % 2, .seed = 1}));
    for (const sbl_kernel *kernel = sbl_pagerank.kernels; kernel->name; kernel++)
      for (sbl_dtype dtype = SBL_F64; dtype <= SBL_F32 && kernel->device == SBL_CPU; dtype++)
        check_kernel(&graph, kernel->name, dtype, ++runs % 3);
    sbl_graph_free(&graph);
  }
}

static void verification_catches_wrong_answers(void **state) {
  (void)state;
  sbl_graph graph = {0};
  sbl_pool pool = {0};
  assert_ok(sbl_graph_generate(&graph, "kron:6", &(sbl_graph_options){.seed = 1}));
  sbl_pagerank_job job = job_for(&graph, &pool);
  assert_ok(sbl_measure(&job.base));
  job.base.scratch = &pool;
  assert_ok(sbl_pagerank.verify(&job));

  sbl_pagerank_job stopped_early = job;
  stopped_early.state.residual = 1e-3;
  assert_int_equal(sbl_pagerank.verify(&stopped_early), SBL_VERIFY);
  ((float *)job.ranks.values)[3] += 1e-4F;
  assert_int_equal(sbl_pagerank.verify(&job), SBL_VERIFY);
  ((float *)job.ranks.values)[3] = NAN;
  assert_int_equal(sbl_pagerank.verify(&job), SBL_VERIFY);
  sbl_pool_free(&pool);
  sbl_graph_free(&graph);
}

static uint32_t column_block_of(const char *name, size_t cache_bytes) {
  sbl_graph graph = {0};
  assert_ok(sbl_graph_generate(&graph, name, &(sbl_graph_options){.seed = 1}));
  sbl_pagerank_layout layout = {.graph = &graph, .key.dtype = SBL_F32};
  assert_ok(sbl_pagerank_order_rows(&layout, SBL_DESCENDING));
  uint32_t width = sbl_pagerank_column_block(&layout, cache_bytes);
  sbl_pool_free(&layout.form.pool);
  sbl_graph_free(&graph);
  return width;
}

static void columns_are_blocked_only_for_scattered_edges_past_the_cache(void **state) {
  (void)state;
  assert_int_equal(column_block_of("uniform:17", 1 << 19), 1 << 16);
  assert_int_equal(column_block_of("uniform:17", 1 << 20), 1 << 17);
  assert_int_equal(column_block_of("grid:360", 1 << 19), 360 * 360);
}

int main(void) {
  struct CMUnitTest tests[2 + SBL_SIMD_COUNT] = {
      cmocka_unit_test(verification_catches_wrong_answers),
      cmocka_unit_test(columns_are_blocked_only_for_scattered_edges_past_the_cache)};
  for (int level = 0; level < SBL_SIMD_COUNT; level++)
    tests[2 + level] = (struct CMUnitTest){.name = sbl_simd_names[level],
                                           .test_func = matches_the_reference,
                                           .initial_state = (void *)sbl_simd_names[level]};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
