// Weakly connected components. docs/graphs.md has the definition.
#pragma once

#include "graph/components/steps.h"
#include "graph/traversal.h"

typedef struct {
  sbl_traversal on;
  sbl_storage labels;
  uint64_t count;

  sbl_components_args args;
} sbl_components_job;

extern const sbl_operation sbl_components;
