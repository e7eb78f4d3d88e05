// PageRank (Page, Brin, Motwani and Winograd, 1999), pulling along in-edges.
// docs/graphs.md has the definition.
#pragma once

#include "graph/forms.h"
#include "graph/pagerank/step.h"
#include "measure/operation.h"

// 0 leaves either to the kernel.
typedef struct {
  uint32_t grid, block;
} sbl_launch_shape;

// A script's product: it sets y[v] to the sum of x[u] over the edges from u to v, each times its
// share if the graph has weights. Both vectors are on the job's device, and y is zero before each
// call.
typedef struct {
  sbl_status (*multiply)(void *context);
  void *context, *x, *y;
} sbl_pagerank_product;

typedef enum { SBL_POWER_ITERATION, SBL_GAUSS_SEIDEL, SBL_FASTEST } sbl_pagerank_method;

typedef struct {
  double residual, seconds;
} sbl_pagerank_moment;

typedef struct {
  sbl_pagerank_method method;
  bool history;
  sbl_dtype dtype;
  double damping, tolerance;
  sbl_norm norm;
  sbl_scaling scaling;
  int64_t max_iterations;
  uint64_t switch_degree, switch_limit, hub_degree;
  sbl_order sort_vertices, sort_edges;
  sbl_launch_shape thread_launch, block_launch;
  uint32_t hub_piece;
  uint32_t chunk, column_block; // 0 leaves either to the kernel

  const double *personalization; // by vertex, summing to 1; NULL when it is uniform
  const sbl_pagerank_product *product;
  sbl_storage init; // with no values for a uniform start
  double init_sum;
  bool has_changed;
  uint64_t changed_edges;
} sbl_pagerank_options;

typedef struct {
  sbl_job base;
  sbl_graph *graph;
  sbl_pagerank_options options;

  sbl_pagerank_method method; // never SBL_FASTEST
  bool pushes;                // it tries a frontier first
  const sbl_adjacency *out_edges;
  uint64_t frontier_edges;
  const void *start; // `init` by row, or NULL
  double started;
  sbl_pagerank_moment *history; // one for each iteration, in the job's pool

  const struct sbl_pagerank_layout *layout;
  void *solver; // what the device's own code has prepared
  sbl_pagerank_vectors vectors;
  sbl_pagerank_state state;
  // The first `thread_vertices` of `row_list` go to `thread`, and the rest to `block`.
  const uint32_t *row_list; // NULL for all rows in order
  uint32_t thread_vertices, block_vertices;
  bool is_split;
  sbl_storage ranks; // by vertex, and scaled to sum to 1
} sbl_pagerank_job;

extern const sbl_operation sbl_pagerank;

// The kernel, for each device, of a job that has a script's product.
extern const sbl_kernel sbl_pagerank_around_product[SBL_DEVICE_COUNT];

// The matrix for a product, on the host: csr, with a row for each target. Its values are the edges'
// shares of their sources' ranks, or else ones.
sbl_status sbl_pagerank_in_edges(sbl_pool *pool, const sbl_graph *graph, sbl_dtype dtype,
                                 bool with_shares, sbl_storage *matrix);

// Scales weights that are finite and not negative to sum to 1. False if all are zero.
bool sbl_pagerank_normalize(double *weights, uint32_t count);
