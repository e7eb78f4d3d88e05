// cuSPARSE's product of a CSR matrix and a vector, set up to be repeated.
#pragma once

#include "core/memory.h"
#include "cuda/cusparse_api.h"

#include <stdbool.h>

// Loading the library takes about half a second, so it waits for its first use.
sbl_status sbl_cusparse_open(void);

typedef struct {
  uint32_t rows, columns;
  const uint64_t *offsets;
  const uint32_t *indices; // in range, ascending and unique in each row, as cuSPARSE requires
  const void *values;
  bool is_f64;
} sbl_host_csr;

typedef struct {
  cusparseSpMatDescr_t matrix; // preprocessing ties a descriptor to one buffer
  cusparseSpMVAlg_t algorithm;
  void *buffer;
} sbl_cusparse_plan;

typedef struct {
  sbl_cusparse_plan plan, rival;
  cusparseDnVecDescr_t x, y;
  bool is_f64;
} sbl_cusparse_product; // starts as {0}, and is freed come what may

// Matrices with at least this many entries get 64-bit indices. Tests lower it.
extern uint64_t sbl_cusparse_wide_entries;

// Uploads the matrix into `pool`, preprocesses it for each CSR algorithm, and keeps the faster.
sbl_status sbl_cusparse_product_prepare(sbl_cusparse_product *product, const sbl_host_csr *matrix,
                                        sbl_pool *pool, sbl_pool *scratch);
void sbl_cusparse_product_free(sbl_cusparse_product *product);

// Queues y = matrix * x. A matrix with no entries leaves y as it is.
sbl_status sbl_cusparse_multiply(const sbl_cusparse_product *product, void *x, void *y);
