// cuSPARSE's products: SpMV and SpMM, set up to be repeated, SpGEMM and SDDMM.
#pragma once

#include "core/memory.h"
#include "cuda/cusparse_api.h"

#include <stdbool.h>

// Loading the library takes about half a second, so it waits for its first use.
sbl_status sbl_cusparse_open(void);

// On the GPU. The indices are in range and unique in each row, as cuSPARSE requires.
typedef struct {
  uint64_t rows, columns, entries;
  void *offsets, *indices, *values;
  bool wide; // both the offsets and the indices have 64 bits
  bool is_f64;
} sbl_cusparse_matrix;

typedef struct {
  cusparseSpMatDescr_t matrix; // preprocessing ties a descriptor to one buffer
  int algorithm;
  void *buffer;
  cusparseDnVecDescr_t x, y;
  cusparseDnMatDescr_t b, c;
  bool is_f64;
} sbl_cusparse_product; // starts as {0}, and is freed come what may

// The CSR algorithms for operands of `width` columns; ends with 0. A width of 1 gives SpMV.
const int *sbl_cusparse_algorithms(uint64_t width);

// Preprocesses a matrix that has entries, for row-major operands. The buffer is in `pool`.
sbl_status sbl_cusparse_product_prepare(sbl_cusparse_product *product, int algorithm,
                                        const sbl_cusparse_matrix *matrix, uint64_t width,
                                        void *input, void *output, sbl_pool *pool);
void sbl_cusparse_product_free(void *context);

// Queues output = matrix * input. A product that was never prepared leaves the output as it is.
sbl_status sbl_cusparse_multiply(const sbl_cusparse_product *product, void *input, void *output);

// Of two matrices that have entries. The result is in `pool`.
sbl_status sbl_cusparse_spgemm(sbl_pool *pool, sbl_pool *scratch, const sbl_cusparse_matrix *a,
                               const sbl_cusparse_matrix *b, sbl_cusparse_matrix *result);

// It sets the values of `pattern` to those of u * v'. It lasts as long as the pool that prepared
// it.
typedef sbl_cusparse_product sbl_cusparse_sampling;
sbl_status sbl_cusparse_sampling_prepare(sbl_cusparse_sampling *sampling,
                                         const sbl_cusparse_matrix *pattern, uint64_t width,
                                         void *u, void *v, sbl_pool *pool);
sbl_status sbl_cusparse_sample(const sbl_cusparse_sampling *sampling);
