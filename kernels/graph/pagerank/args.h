// The arguments of the kernels in pagerank.cu.
#pragma once

#include "graph/pagerank/step.h"

// sums[row] for `count` rows: those in `list`, or with no list, the first.
typedef struct {
  const sbl_pagerank_state *state;
  sbl_pagerank_rows rows;
  const sbl_u32 *list;
  sbl_u32 count;
  const void *contributions;
  void *sums;
} sbl_pagerank_sum_args;

// Every kernel that updates the ranks also advances the state, so the host need not look at it.
typedef struct {
  sbl_pagerank_state *state;
  sbl_pagerank_vectors vectors; // without next_contributions, only the ranks are written
  sbl_pagerank_totals *block_totals;
  sbl_u32 *finished_blocks; // zero between launches
  const void *sums;         // at first the starting ranks, or NULL for uniform ones
} sbl_pagerank_update_args;

enum { SBL_PAGERANK_BLOCK = 256 }; // for the kernels whose shape is not an option

// The rows in order of falling in-degree: hubs, then those with a warp each, then those with a
// thread each. The last lie in slices of 32 rows whose edges are interleaved, so that a warp's
// loads are coalesced; short rows are padded with edges from a source that contributes 0.
//
// Where the contributions outgrow L2, there is one of these for each block of columns, which has
// the edges from a range of sources (Zhang and others, "Making caches work for graph analytics",
// 2017).
typedef struct {
  sbl_u32 hubs, long_rows, pieces, slices; // long_rows counts the hubs too
  const sbl_u32 *first_piece;              // by hub
  const sbl_u64 *piece_offsets;
  const sbl_u64 *offsets; // of the long rows, and then of the slices
  const sbl_u32 *sources;
  const void *shares;
} sbl_pagerank_classes;

typedef struct {
  sbl_pagerank_update_args update;
  sbl_pagerank_classes classes;
  double *piece_sums;
  double *partial_sums; // by row, of the blocks of columns so far
  int is_first_block, is_last_block;
} sbl_pagerank_classes_args;

typedef struct {
  const sbl_pagerank_state *state;
  const void *ranks;
  const sbl_u32 *position;
  sbl_u32 vertices;
  void *output;
} sbl_pagerank_output_args;
