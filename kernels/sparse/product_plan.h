// What a kernel of the product prepares, and the kernels' entry points.
#pragma once

#include "cuda/launch.h"
#include "sparse/product.h"
#include "sparse/product_loops.h"
#include "sparse/tiles.h"

typedef struct {
  sbl_cache cache;
  sbl_pool pool;
  const struct sbl_product_kernel *kernel;
  int threads;
  double seconds;
  sbl_product_args args; // with the operands of the call at hand

  CUfunction function;
  sbl_cusparse_product cusparse;

  sbl_diagonals diagonals;
  sbl_tiles tiles;
  uint32_t *column_order; // of the `used_columns` that have entries; NULL if they keep their labels
  uint64_t used_columns;
  void *relabelled; // room for the vector in that order
  double *sums;
} sbl_product_plan;

// `scratch` is freed when it returns.
typedef sbl_status sbl_product_prepare(sbl_product_plan *plan, sbl_product_operands operands,
                                       sbl_pool *scratch);
typedef sbl_status sbl_product_run(const sbl_product_plan *plan);

sbl_product_prepare sbl_product_prepare_cpu_pieces, sbl_product_prepare_tiles,
    sbl_product_prepare_diagonals;
sbl_product_run sbl_product_cpu_rows, sbl_product_cpu_balanced, sbl_product_cpu_tiled,
    sbl_product_cpu_diagonals;
bool sbl_diagonals_pay(const sbl_storage *a);

sbl_product_prepare sbl_product_prepare_cuda_rows, sbl_product_prepare_cuda_pieces,
    sbl_product_prepare_cusparse;
sbl_product_run sbl_product_cuda, sbl_product_cusparse;

// Cuts the path into pieces of at least `grain`, and longer if the carries would take more than a
// sixteenth of the array's memory and half a megabyte.
sbl_status sbl_product_cut_path(sbl_product_plan *plan, uint64_t grain);
sbl_status sbl_product_add_carries(const sbl_product_plan *plan);

// Serial, on the host, with sums in f64. The first sets `out`, and the second checks it.
sbl_status sbl_product_reference(sbl_pool *pool, sbl_product_operands operands, double *seconds);
sbl_status sbl_product_verify(sbl_pool *pool, sbl_product_operands operands,
                              sbl_product_result *result);
