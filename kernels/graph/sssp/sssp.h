// Single-source shortest paths along the out-edges. docs/graphs.md has the definition.
#pragma once

#include "graph/sssp/args.h"
#include "graph/traversal.h"

typedef struct {
  sbl_traversal on;
  double delta; // 0 until it is chosen
  bool has_delta;
  sbl_storage distances;

  sbl_sssp_args args;
  sbl_sssp_state state;
  sbl_search_plan plan;
} sbl_sssp_job;

extern const sbl_operation sbl_sssp;

sbl_job_step sbl_sssp_cpu, sbl_sssp_reference;
