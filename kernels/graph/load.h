// Graphs from files and generators.
#pragma once

#include "formats/edge_list.h"
#include "graph/graph.h"

typedef enum {
  SBL_GRAPH_ANY_FORMAT,
  SBL_GRAPH_MATRIX_MARKET,
  SBL_GRAPH_EDGE_LIST
} sbl_graph_format;

typedef struct {
  sbl_graph_format format;
  sbl_header_choice header;
  bool undirected, weighted;
  uint64_t seed;
} sbl_graph_options;

sbl_status sbl_graph_read(sbl_graph *graph, const char *path, const sbl_graph_options *options);

// Whether `name` starts as a generator's does, as with "kron:". The other two need such a name.
bool sbl_graph_is_generated(const char *name);
bool sbl_graph_generates_directed(const char *name);
sbl_status sbl_graph_generate(sbl_graph *graph, const char *name, const sbl_graph_options *options);
