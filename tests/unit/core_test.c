#include "core/cancel.h"
#include "core/control_group.h"
#include "core/integers.h"
#include "core/memory.h"
#include "core/random.h"
#include "core/threads.h"
#include "parallel/scan.h"
#include "parallel/sort.h"
#include "tests/support/unit_test.h"

#include <stdio.h>
#include <stdlib.h>

static void the_ledger_counts_exactly(void **state) {
  (void)state;
  sbl_pool pool = {0};
  char *small = NULL;
  double *large = NULL;
  sbl_memory_reset_peak(SBL_CPU, 0);
  assert_ok(SBL_NEW(&pool, small, 10));
  assert_ok(SBL_NEW(&pool, large, 1000000));
  assert_int_equal(sbl_memory_live(SBL_CPU), 8000010);
  assert_true(large[999999] == 0 && (uintptr_t)small % 64 == 0);
  sbl_release(&pool, large);
  assert_int_equal(sbl_pool_bytes(&pool), 10);
  sbl_pool_free(&pool);
  assert_int_equal(sbl_memory_live(SBL_CPU), 0);
  assert_int_equal(sbl_memory_peak(SBL_CPU), 8000010);
}

static void the_limit_holds_among_threads(void **state) {
  (void)state;
  sbl_pool pool = {0};
  int granted = 0;
  sbl_memory_set_limit(SBL_CPU, 1000);
#pragma omp parallel for num_threads(5) reduction(+ : granted)
  for (int i = 0; i < 500; i++) {
    char *bytes = NULL;
    granted += SBL_NEW(&pool, bytes, 10) == SBL_OK;
  }
  assert_int_equal(granted, 100);
  sbl_pool_free(&pool);
  sbl_memory_set_limit(SBL_CPU, SBL_DEFAULT_LIMIT);
}

static void a_size_that_overflows_is_refused(void **state) {
  (void)state;
  sbl_pool pool = {0};
  double *numbers = NULL;
  assert_int_equal(SBL_NEW(&pool, numbers, SIZE_MAX / 8 + 2), SBL_OOM);
  assert_null(numbers);
}

static void an_interrupt_outlasts_a_timeout(void **state) {
  (void)state;
  sbl_cancel_request(SBL_INTERRUPT);
  sbl_cancel_request(SBL_TIMEOUT);
  sbl_cancel_clear(SBL_TIMEOUT);
  assert_int_equal(sbl_cancel_status(), SBL_INTERRUPT);
  sbl_cancel_clear(SBL_INTERRUPT);
  assert_int_equal(sbl_cancel_status(), SBL_OK);
}

// The published answer of Philox 4x32-10 for a counter and a key of zeros.
static void random_numbers_are_philox(void **state) {
  (void)state;
  const uint32_t expected[] = {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8};
  sbl_random_bits bits = sbl_random(0, SBL_STREAM_ARRAY, 0, 0);
  assert_memory_equal(bits.v, expected, sizeof expected);
}

static void check_sort(size_t count, int bits) {
  sbl_pool pool = {0};
  sbl_sortable items = {0};
  assert_ok(sbl_sortable_resize(&items, &pool, count, true));
  for (size_t i = 0; i < count; i++) {
    items.keys[i] = (uint64_t)sbl_random(1, SBL_STREAM_ARRAY, i, 0).v[0] << 32 | i;
    items.values[i] = (double)i;
  }
  assert_ok(sbl_radix_sort(&items, 32, bits));
  uint64_t mask = UINT64_MAX >> (32 - bits); // with the position, which shows that it is stable
  for (size_t i = 0; i < count; i++) {
    assert_true(items.values[i] == (uint32_t)items.keys[i]);
    assert_true(i == 0 || (items.keys[i - 1] & mask) < (items.keys[i] & mask));
  }
  sbl_pool_free(&pool);
}

static void sorting_is_stable_at_every_size(void **state) {
  (void)state;
  const size_t counts[] = {0, 1, 64, 65, 5000, 200003};
  sbl_set_threads(5);
  for (size_t i = 0; i < SBL_COUNT(counts); i++)
    for (int bits = 2; bits <= 32; bits += 10)
      check_sort(counts[i], bits);
}

static void prefix_sums_add_up(void **state) {
  (void)state;
  static uint64_t numbers[200003];
  const uint64_t count = SBL_COUNT(numbers);
  for (size_t i = 0; i < count; i++)
    numbers[i] = i + 1;
  sbl_set_threads(5);
  assert_int_equal(sbl_prefix_sum(numbers, count), count * (count + 1) / 2);
  for (size_t i = 0; i < count; i++)
    assert_int_equal(numbers[i], i * (i + 1) / 2);
}

static sbl_group_limits limits_after(const char *commands) {
  char root[] = "/tmp/sbl-groups-XXXXXX";
  char text[512];
  assert_non_null(mkdtemp(root));
  snprintf(text, sizeof text, "cd %s && %s", root, commands);
  assert_int_equal(system(text), 0); // NOLINT(cert-env33-c)
  snprintf(text, sizeof text, "%s/own", root);
  sbl_group_limits limits = sbl_read_group_limits(text, root);
  snprintf(text, sizeof text, "rm -r %s", root);
  assert_int_equal(system(text), 0); // NOLINT(cert-env33-c)
  return limits;
}

static void a_control_group_limits_memory_and_processors(void **state) {
  (void)state;
  sbl_group_limits limits = limits_after(
      "echo 0::/job/step >own && mkdir -p job/step && cd job && echo 9000 >memory.max && "
      "echo 250000 100000 >cpu.max && echo 7000 >step/memory.high && echo max 100000 "
      ">step/cpu.max");
  assert_true(limits.memory == 7000 && limits.cpus == 2.5);
  limits =
      limits_after("echo 3:cpu,cpuacct:/job >own && mkdir -p cpu,cpuacct/job && cd cpu*/job && "
                   "echo 50000 >cpu.cfs_quota_us && echo 100000 >cpu.cfs_period_us");
  assert_true(limits.memory == SIZE_MAX && limits.cpus == 0.5);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_ledger_counts_exactly),
                                     cmocka_unit_test(the_limit_holds_among_threads),
                                     cmocka_unit_test(a_size_that_overflows_is_refused),
                                     cmocka_unit_test(an_interrupt_outlasts_a_timeout),
                                     cmocka_unit_test(a_control_group_limits_memory_and_processors),
                                     cmocka_unit_test(random_numbers_are_philox),
                                     cmocka_unit_test(sorting_is_stable_at_every_size),
                                     cmocka_unit_test(prefix_sums_add_up)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
