#include "tests/support/unit_test.h"
#include "workload/xorwow.h"

#include <stdio.h>
#include <stdlib.h>

// Stepping from one sequence to the next, and jumping straight there, are separate code.
static void jumps_agree_with_steps(void **state) {
  (void)state;
  static sbl_xorwow all[9000];
  sbl_xorwow one;
  sbl_xorwow_sequences(42, 0, 9000, all);
  for (sbl_u64 sequence = 1; sequence < 9000; sequence += 613) {
    sbl_xorwow_sequences(42, sequence, 1, &one);
    assert_memory_equal(&one, &all[sequence], sizeof one);
    assert_memory_not_equal(&one, &all[sequence - 1], sizeof one);
  }
}

static void matches_curand(void **state) {
  (void)state;
  char text[4096];
  if (!getenv("SBL_TEST_DATA")) skip();
  snprintf(text, sizeof text, "%s/expected/xorwow.tsv", getenv("SBL_TEST_DATA"));
  FILE *table = fopen(text, "r");
  assert_non_null(table);
  int rows = 0;
  while (fgets(text, sizeof text, table)) {
    char *at = text;
    long seed = strtol(at, &at, 10);
    if (at == text) continue;
    sbl_xorwow random;
    sbl_xorwow_sequences((sbl_u64)seed, strtoul(at, &at, 10), 1, &random);
    sbl_xorwow copy = random;
    for (int draw = 0; draw < 3; draw++)
      assert_int_equal(sbl_xorwow_next(&random), strtoul(at, &at, 10));
    assert_true(sbl_xorwow_uniform(&copy) == strtof(at, NULL));
    rows++;
  }
  fclose(table);
  assert_true(rows > 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(jumps_agree_with_steps),
                                     cmocka_unit_test(matches_curand)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
