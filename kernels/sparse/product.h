// A csr array times a dense vector (SpMV) or matrix (SpMM), by a named kernel.
#pragma once

#include "array/array.h"
#include "cuda/cusparse.h"

// out = a * b. They have passed sbl_check_product, and `b` and `out` are dense.
typedef struct {
  sbl_storage a, b, out;
} sbl_product_operands;

// By the kernel `balanced`, which keeps nothing and needs little memory.
sbl_status sbl_multiply(sbl_storage a, sbl_storage b, sbl_storage out);

typedef struct {
  const char *kernel_used;
  sbl_device device; // where the work ran
  double seconds, setup_seconds;
  double error; // the largest of any element, as a share of the sum of its terms' magnitudes
} sbl_product_result;

// `cache` is that of the array `a`.
sbl_status sbl_measure_product(sbl_product_operands operands, sbl_cache **cache, const char *name,
                               bool verify, sbl_product_result *result);

// Every kernel's name, on any device; ends with NULL.
const char *const *sbl_product_kernel_names(void);
bool sbl_product_has_kernel(const char *name, sbl_device device, bool for_vectors);

// Prepares cuSPARSE for operands on the GPU, and overwrites `out`.
sbl_status sbl_plan_cusparse(sbl_pool *pool, sbl_product_operands operands,
                             sbl_cusparse_product *product);
