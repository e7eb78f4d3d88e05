// Breadth-first search along the out-edges. docs/graphs.md has the definition.
#pragma once

#include "graph/bfs/args.h"
#include "graph/traversal.h"

typedef struct {
  sbl_traversal on;
  sbl_bfs_state state; // with the options
  sbl_storage depths, parents;

  sbl_bfs_args args;
  sbl_search_plan plan;
  // On the CPU: each vertex enters the queue at most once, and has a bit in each map.
  uint32_t *queue;
  uint64_t *visited, *visited_before, *has_in_edges;
} sbl_bfs_job;

extern const sbl_operation sbl_bfs;

sbl_job_step sbl_bfs_cpu;
