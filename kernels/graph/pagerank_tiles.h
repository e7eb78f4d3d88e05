// The CPU's layout for graphs whose contributions do not fit in a core's first cache.
//
// The rows are cut into tiles, whose f64 sums stay in L2, and the sources into segments of 2^16. A
// cell holds the edges from one segment to one tile, so both ends of an edge fit in 16 bits.
// Within a cell, eight edges to the same row make a group, which is added up in registers and costs
// 2.25 bytes an edge. The other edges are singles: 4 bytes each, ordered by source, so that they
// read the segment as a stream. Where degrees are skewed, the vertices are relabelled by
// out-degree, which gathers most edges into the first segments, and there into groups.
#pragma once

#include <stdint.h>

enum { SBL_SEGMENT_BITS = 16, SBL_GROUP_EDGES = 8 };

typedef struct {
  uint16_t sources[SBL_GROUP_EDGES];
  uint16_t row;
} sbl_edge_group;

typedef struct {
  uint16_t row, source;
} sbl_single_edge;

// A cell's edges have 4 bytes each in the layout's one array. The groups fill that room from the
// front and the singles from the back. The shares, if any, are in the same order.
typedef struct {
  uint64_t first_edge;
  uint32_t first_source, edges, groups;
} sbl_tile_cell;

typedef struct {
  uint32_t first_row, rows;
  uint32_t cell_count;
  sbl_tile_cell *cells; // those that have edges
} sbl_tile;

// The `direct` kernel uses the same cut of the rows, with no cells.
typedef struct {
  uint32_t count, most_rows;
  sbl_tile *tiles;
  void *edges, *shares;
} sbl_tiles;
