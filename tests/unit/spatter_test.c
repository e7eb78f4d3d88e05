// Both methods at each vector level, and that the check of a target sees each kind of fault.
#include "core/simd.h"
#include "spatter/spatter.h"
#include "tests/support/unit_test.h"

static const uint64_t offsets[] = {9, 0, 4, 4,  17, 3,  30, 1,  2, 50,
                                   6, 7, 8, 11, 12, 13, 14, 15, 16};
static const uint64_t inner[] = {18, 0, 3, 3, 1, 2, 5, 4, 9, 8, 7, 6, 10, 11, 12, 13, 14, 15, 16};

static void runs_right(sbl_spatter_config config) {
  config.runs = 1;
  config.verify = true;
  for (config.method = SBL_SCALAR_METHOD; config.method <= SBL_VECTOR_METHOD; config.method++) {
    sbl_pool pool = {0};
    sbl_spatter_result result;
    sbl_status status = sbl_spatter_run(&pool, &config, &result);
    bool may_lack_it = config.method == SBL_INTERLEAVED_METHOD
                           ? config.sparsity || config.to.offsets || config.wrap > 1
                           : config.method == SBL_VECTOR_METHOD && sbl_simd_level() != SBL_AVX512;
    if (status != SBL_UNSUPPORTED || !may_lack_it) assert_ok(status);
    sbl_pool_free(&pool);
  }
}

static void check_faults_are_seen(void) {
  const sbl_pattern pair = {(const uint64_t[]){0, 2}, NULL, 2, 2};
  const sbl_spatter_config scatter = {.length = 2, .to = pair, .count = 2, .wrap = 1};
  const sbl_spatter_config gather = {.length = 2, .from = pair, .count = 4, .wrap = 2};
  const struct {
    const sbl_spatter_config *config;
    double target[5];
    sbl_status verdict;
  } cases[] = {{&scatter, {1, -1, 2, -1, 2}, SBL_OK},      {&scatter, {1, -1, 1, -1, 2}, SBL_OK},
               {&scatter, {1, -1, 1, -1, -1}, SBL_VERIFY}, {&scatter, {1, 1, 1, -1, 2}, SBL_VERIFY},
               {&scatter, {2, -1, 1, -1, 2}, SBL_VERIFY},  {&gather, {5, 3, 7, 9}, SBL_OK},
               {&gather, {3, 3, 7, 9}, SBL_VERIFY},        {&gather, {9, 3, 7, 9}, SBL_VERIFY},
               {&gather, {5, 3, -1, 9}, SBL_VERIFY}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    sbl_pool pool = {0};
    sbl_spatter_sizes sizes = {.to_stride = 5, .to_copies = 1};
    assert_int_equal(
        sbl_spatter_verify(&pool, cases[i].config, sizes, cases[i].target, &(uint64_t){0}),
        cases[i].verdict);
    sbl_pool_free(&pool);
  }
}

static void moves_what_it_should(void **state) {
  if (sbl_simd_force(*state) != SBL_OK) skip();
  check_faults_are_seen();
  const sbl_pattern dense = {0};
  const sbl_pattern nested = {offsets, inner, 19, 60};
  for (uint64_t length = 1; length <= 19; length++) {
    const sbl_pattern plain = {offsets, NULL, length, 60};
    const sbl_pattern sides[][2] = {
        {plain, dense}, {dense, plain}, {plain, plain}, {nested, dense}, {dense, nested}};
    for (int trial = 0; trial < 10; trial++)
      runs_right((sbl_spatter_config){.length = length,
                                      .from = sides[trial / 2][0],
                                      .to = sides[trial / 2][1],
                                      .count = 9,
                                      .wrap = trial % 2    ? 1
                                              : length % 2 ? 9
                                                           : 2});
    runs_right((sbl_spatter_config){
        .length = 7 * length, .sparsity = 3, .passes = 2, .scatters = length % 2});
  }
  for (sbl_ceiling_kind kind = SBL_READ; kind <= SBL_TRIAD; kind++) {
    sbl_pool pool = {0};
    assert_ok(sbl_measure_ceiling(&pool, SBL_CPU, kind, 10000, 1, &(double){0}, &(size_t){0}));
    sbl_pool_free(&pool);
  }
}

SBL_TEST_AT_EACH_LEVEL(moves_what_it_should)
