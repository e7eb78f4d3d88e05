// The cuSPARSE product, with 32-bit indices and with the 64-bit ones that huge matrices get.
#include "cuda/cusparse.h"
#include "cuda/driver.h"
#include "tests/support/unit_test.h"

static void check_product(uint64_t wide_entries) {
  const uint64_t offsets[] = {0, 2, 2, 5};
  const uint32_t columns[] = {0, 3, 0, 1, 2};
  const double values[] = {1, 2, 3, 4, 5};
  const double x[] = {1, 10, 100, 1000};
  const double expected[] = {2001, 0, 543};
  double y[] = {7, 7, 7};
  sbl_cusparse_product product = {0};
  sbl_pool pool = {0};
  sbl_pool scratch = {0};
  void *device_x = NULL;
  void *device_y = NULL;
  sbl_cusparse_wide_entries = wide_entries;
  assert_ok(sbl_cuda_open(-1));
  assert_ok(sbl_cusparse_open());
  assert_ok(sbl_cusparse_product_prepare(
      &product, &(sbl_host_csr){3, 4, offsets, columns, values, true}, &pool, &scratch));
  sbl_pool_free(&scratch);
  assert_ok(sbl_clone(&pool, SBL_CUDA, x, SBL_CPU, sizeof x, &device_x));
  assert_ok(sbl_clone(&pool, SBL_CUDA, y, SBL_CPU, sizeof y, &device_y));
  assert_ok(sbl_cusparse_multiply(&product, device_x, device_y));
  assert_ok(sbl_copy(y, SBL_CPU, device_y, SBL_CUDA, sizeof y));
  assert_memory_equal(y, expected, sizeof y);
  sbl_cusparse_product_free(&product);
  sbl_pool_free(&pool);
}

static void multiplies_with_narrow_indices(void **state) {
  (void)state;
  check_product(INT32_MAX);
}

static void multiplies_with_wide_indices(void **state) {
  (void)state;
  check_product(1);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(multiplies_with_narrow_indices),
                                     cmocka_unit_test(multiplies_with_wide_indices)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
