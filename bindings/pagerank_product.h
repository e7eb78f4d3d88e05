// g:pagerank{spmv = fn}. The graph is the first argument on the stack.
#pragma once

#include "bindings/operation.h"
#include "graph/pagerank/pagerank.h"

// The function, and then its three arguments, are on the stack from `first`.
typedef struct {
  sbl_pagerank_product product;
  lua_State *L;
  int first;
  bool has_raised; // its error is then on top of the stack
} sbl_script_product;

// The function is on top of the stack.
void sbl_prepare_product(lua_State *L, sbl_pagerank_job *job, sbl_script_product *script);

// As sbl_run_job, but it raises what the function raises.
int sbl_run_with_product(sbl_script_product *script, sbl_pagerank_job *job);
