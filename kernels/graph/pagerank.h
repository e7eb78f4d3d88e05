// PageRank by power iteration, pulling along in-edges. docs/pagerank.md has the definition.
#pragma once

#include "array/array.h"
#include "graph/graph.h"
#include "graph/pagerank_step.h"

typedef enum { SBL_UNSORTED, SBL_ASCENDING, SBL_DESCENDING } sbl_order;

// 0 leaves either to the kernel.
typedef struct {
  uint32_t grid_limit, block;
} sbl_launch_shape;

// The options that only some kernels have.
typedef enum {
  SBL_SWITCH_DEGREE,
  SBL_SWITCH_LIMIT,
  SBL_HUB_DEGREE,
  SBL_SORT_VERTICES,
  SBL_SORT_EDGES,
  SBL_THREAD_LAUNCH,
  SBL_BLOCK_LAUNCH,
  SBL_THREADS,
  SBL_CHUNK,
  SBL_PAGERANK_TUNINGS,
} sbl_pagerank_tuning;

#define SBL_PAGERANK_TUNING_NAMES                                                                \
  "switch_degree", "switch_limit", "hub_degree", "sort_vertices", "sort_edges", "thread_launch", \
      "block_launch", "threads", "chunk"
extern const char *const sbl_pagerank_tuning_names[];

enum { SBL_MAX_HUB_DEGREE = 1 << 20 }; // so that a slice of shorter rows has under 2^32 edges

// A script's product: it sets y[v] to the sum of x[u] over the edges from u to v, each times its
// share if the graph has weights. Both vectors are on the run's device, and y is zero before each
// call.
typedef struct {
  sbl_status (*multiply)(void *context);
  void *context, *x, *y;
} sbl_pagerank_product;

typedef struct {
  const char *kernel;
  const sbl_pagerank_product *product; // which takes the kernel's place
  sbl_device device;
  sbl_dtype dtype;
  double damping, tolerance;
  sbl_norm norm;
  sbl_scaling scaling;
  int64_t max_iterations;
  const double *personalization; // by vertex, summing to 1; NULL when it is uniform
  bool verify;

  unsigned tunings_given; // a bit for each; giving one that the kernel lacks is an error
  uint64_t switch_degree, switch_limit, hub_degree;
  sbl_order sort_vertices, sort_edges;
  sbl_launch_shape thread_launch, block_launch;
  int threads;    // 0 for the team as it is
  uint32_t chunk; // 0 leaves it to the kernel
} sbl_pagerank_options;

extern const sbl_pagerank_options sbl_pagerank_defaults;

typedef struct {
  const char *kernel_used;
  sbl_device device; // where the work ran
  int64_t iterations;
  bool converged;
  double residual, seconds, setup_seconds;
  double error; // with `verify`: the L1 distance from the reference after as many iterations
  bool is_split;
  uint32_t thread_vertices, block_vertices;
} sbl_pagerank_result;

// `ranks` is allocated in `pool`, on options->device.
sbl_status sbl_pagerank(sbl_pool *pool, sbl_graph *graph, const sbl_pagerank_options *options,
                        sbl_storage *ranks, sbl_pagerank_result *result);

// The matrix that a script's product multiplies by, on the host: csr, with a row for each target.
sbl_status sbl_pagerank_in_edges(sbl_pool *pool, const sbl_graph *graph, sbl_dtype dtype,
                                 sbl_storage *matrix);

// Scales weights that are finite and not negative to sum to 1. False if all are zero.
bool sbl_pagerank_normalize(double *weights, uint32_t count);

// Every kernel's name, on any device; ends with NULL.
const char *const *sbl_pagerank_kernel_names(void);
bool sbl_pagerank_has_kernel(const char *name, sbl_device device);
