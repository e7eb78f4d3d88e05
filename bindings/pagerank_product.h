// g:pagerank{spmv = fn}. The graph is the first argument on the stack.
#pragma once

#include "bindings/array.h"
#include "graph/pagerank.h"

// The function, and then its three arguments, are on the stack from `first`.
typedef struct {
  sbl_pagerank_product product;
  lua_State *L;
  int first;
  bool has_raised; // its error is then on top of the stack
  double setup_seconds;
} sbl_script_product;

// The function is on top of the stack.
void sbl_prepare_product(lua_State *L, const sbl_pagerank_options *options,
                         sbl_script_product *script);

// As sbl_pagerank, but it raises what the function raises.
sbl_status sbl_pagerank_with_product(sbl_script_product *script, sbl_pool *scratch,
                                     sbl_graph *graph, sbl_pagerank_options options,
                                     sbl_storage *ranks, sbl_pagerank_result *result);
