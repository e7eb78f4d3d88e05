#include "graph/matrix.h"

#include "array/map.h"
#include "core/threads.h"
#include "graph/build.h"
#include "sparse/assemble.h"
#include "sparse/sparse.h"

#include <float.h>

sbl_status sbl_graph_matrix(sbl_pool *pool, const sbl_graph *graph, bool transpose, sbl_dtype dtype,
                            sbl_storage *result) {
  *result = sbl_graph_in_edges(graph);
  if (!graph->weights) {
    result->dtype = dtype;
    SBL_TRY(sbl_fill_anew(pool, (sbl_scalar){1}, result));
  }
  SBL_TRY(sbl_finish_csr(pool, dtype, result));
  return transpose || graph->undirected ? SBL_OK : sbl_transpose(pool, *result, result);
}

static sbl_status check_weights(sbl_storage a) {
  const double *weights = a.values;
  uint64_t bad = a.entries;
#pragma omp parallel for schedule(static) reduction(min : bad) num_threads(sbl_team_for(a.entries))
  for (uint64_t e = 0; e < a.entries; e++)
    if (!(weights[e] >= 0 && weights[e] <= DBL_MAX) && e < bad) bad = e;
  if (bad == a.entries) return SBL_OK;
  return sbl_fail(SBL_ARGUMENT,
                  "element (%lu, %u) is %g, but a weight must be finite and not negative",
                  sbl_entry_line(&a, 0, bad) + 1, a.indices[bad] + 1, weights[bad]);
}

// A sample rules out most matrices that are not, and saves transposing them.
static bool may_be_symmetric(sbl_storage a) {
  enum { SAMPLES = 64 };
  for (uint64_t e = 0; e < a.entries; e += a.entries / SAMPLES + 1)
    if (sbl_entry_of(&a, a.indices[e], sbl_entry_line(&a, 0, e)) == a.entries) return false;
  return true;
}

// If the indices agree then so do the offsets, since each one's rows are the other's columns.
static bool equals_transpose(sbl_storage a, sbl_storage transpose) {
  bool same = true;
#pragma omp parallel for schedule(static) reduction(&& : same)
  for (uint64_t e = 0; e < a.entries; e++)
    same = same && a.indices[e] == transpose.indices[e] &&
           ((const double *)a.values)[e] == ((const double *)transpose.values)[e];
  return same;
}

static sbl_status take_transpose(sbl_graph *graph, sbl_pool *pool, sbl_storage transpose,
                                 bool weighted) {
  uint64_t *offsets = NULL;
  SBL_TRY(SBL_NEW_UNWRITTEN(pool, SBL_CPU, offsets, transpose.rows + 1));
  for (uint64_t row = 0; row <= transpose.rows; row++)
    offsets[row] = sbl_offset(&transpose, row);
  transpose.offsets = offsets;
  if (!weighted) transpose.values = NULL;
  sbl_move_storage(&graph->pool, pool, &transpose);
  return sbl_graph_take_in_edges(graph, transpose);
}

static sbl_status build_both_ways(sbl_graph *graph, sbl_pool *pool, sbl_storage a, bool weighted) {
  uint32_t *sources = NULL;
  SBL_TRY(SBL_NEW_UNWRITTEN(pool, SBL_CPU, sources, a.entries));
#pragma omp parallel for schedule(dynamic, 1024)
  for (uint64_t row = 0; row < a.rows; row++)
    for (uint64_t e = sbl_offset(&a, row), end = sbl_offset(&a, row + 1); e < end; e++)
      sources[e] = (uint32_t)row;
  sbl_coordinates edges = {0};
  sbl_status status = sbl_coordinates_borrow(
      &edges, a.entries, 2, (uint32_t *[]){sources, a.indices}, weighted ? a.values : NULL);
  if (status == SBL_OK) status = sbl_graph_build(graph, &edges, (sbl_edge_rules){weighted});
  sbl_coordinates_free(&edges);
  return status;
}

sbl_status sbl_graph_from_matrix(sbl_graph *graph, sbl_pool *pool, sbl_storage a, bool undirected,
                                 bool weighted) {
  if (a.dimensions != 2 || a.rows != a.columns || a.rows == 0)
    return sbl_fail(SBL_ARGUMENT, "a graph needs a square array with a row at least, not %s",
                    sbl_storage_label(&a).text);
  if (weighted || sbl_is_integer(a.dtype)) SBL_TRY(sbl_storage_astype(pool, a, SBL_F64, &a));
  SBL_TRY(sbl_tostype(pool, a, SBL_CSR, &a));
  SBL_TRY(sbl_storage_on(pool, a, SBL_CPU, &a));
  if (weighted) SBL_TRY(check_weights(a));
  *graph = (sbl_graph){.vertices = (uint32_t)a.rows, .first_id = 1, .undirected = undirected};
  // A symmetric matrix has both directions already, so mirroring it would double its weights.
  if (!undirected || (weighted && may_be_symmetric(a))) {
    sbl_storage transpose;
    SBL_TRY(sbl_transpose(pool, a, &transpose));
    if (!undirected || equals_transpose(a, transpose))
      return take_transpose(graph, pool, transpose, weighted);
    sbl_release(pool, transpose.indices);
    sbl_release(pool, transpose.values);
  }
  return build_both_ways(graph, pool, a, weighted);
}
