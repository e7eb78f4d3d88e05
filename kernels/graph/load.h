// Graphs from files and generators, and to files.
#pragma once

#include "graph/graph.h"
#include "sparse/formats.h"

typedef struct {
  bool undirected, weighted;
  uint64_t seed;
} sbl_graph_options;

sbl_status sbl_graph_read(sbl_graph *graph, const char *path, sbl_reading_options options);

// The extension picks Matrix Market, which numbers the vertices from 1, or an edge list of ids.
sbl_status sbl_graph_write(sbl_pool *pool, const sbl_graph *graph, const char *path);

// Whether `name` starts as a generator's does, as with "kron:". The other two need such a name.
bool sbl_graph_is_generated(const char *name);
bool sbl_graph_generates_directed(const char *name);
sbl_status sbl_graph_generate(sbl_graph *graph, const char *name, const sbl_graph_options *options);
