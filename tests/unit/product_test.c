// Every CPU kernel of the product against the reference, at each vector level and for each width
// of a row's last panel.
#include "core/simd.h"
#include "core/threads.h"
#include "graph/load.h"
#include "graph/matrix.h"
#include "sparse/product/product.h"
#include "tests/support/unit_test.h"

static void check_kernels(sbl_storage a, uint64_t width) {
  sbl_pool pool = {0};
  sbl_forms forms = {0};
  const sbl_operation *operation = width == 1 ? &sbl_spmv : &sbl_spmm;
  sbl_product_operands operands = {.a = a};
  sbl_shape shape = {2, a.rows, width};
  assert_ok(sbl_dense_random(&pool, shape, a.dtype, SBL_CPU, 1, 0, &operands.b));
  for (const sbl_kernel *kernel = operation->kernels; kernel->name; kernel++) {
    if (!sbl_can_run(operation, kernel, SBL_CPU)) continue;
    assert_ok(sbl_dense_random(&pool, shape, a.dtype, SBL_CPU, 2, 0, &operands.out));
    sbl_product_job job = {{operation, kernel->name, .threads = 3, .verify = true, .forms = &forms},
                           operands};
    assert_ok(sbl_measure(&job.base));
    assert_true(job.base.error < (a.dtype == SBL_F32 ? 1e-6 : 1e-13));
  }
  sbl_forms_drop(&forms);
  sbl_pool_free(&pool);
}

static void matches_the_reference(void **state) {
  if (sbl_simd_force(*state) != SBL_OK) skip();
  const char *const names[] = {"kron:8", "grid:40", "kron:17"};
  const uint64_t widest[] = {260, 1, 1};
  sbl_set_threads(3);
  for (int i = 0; i < 3; i++) {
    sbl_graph graph = {0};
    assert_ok(sbl_graph_generate(&graph, names[i], &(sbl_graph_options){.weighted = true}));
    for (sbl_dtype dtype = SBL_F64; dtype <= SBL_F32; dtype++) {
      sbl_pool pool = {0};
      sbl_storage a;
      assert_ok(sbl_graph_matrix(&pool, &graph, false, dtype, &a));
      for (uint64_t width = 1; width <= widest[i]; width += width < 66 ? 1 : 7)
        check_kernels(a, width);
      sbl_pool_free(&pool);
    }
    sbl_graph_free(&graph);
  }
}

SBL_TEST_AT_EACH_LEVEL(matches_the_reference)
