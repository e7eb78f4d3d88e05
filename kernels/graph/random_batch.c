// Draws edges until enough are new, with a hash set of those so far.
#include "core/cancel.h"
#include "core/integers.h"
#include "core/random.h"
#include "graph/matrix.h"
#include "graph/update.h"
#include "parallel/atomics.h"

#include <math.h>

static bool is_new(uint64_t *slots, uint64_t mask, sbl_edge edge) {
  uint64_t key = ((uint64_t)edge.source << 32 | edge.target) + 1;
  uint64_t at = sbl_mix(key) & mask;
  while (slots[at] && slots[at] != key)
    at = (at + 1) & mask;
  bool was_empty = !slots[at];
  slots[at] = key;
  return was_empty;
}

// An inserted edge takes the weight of one that is there.
static sbl_edge draw_edge(const sbl_graph *graph, uint64_t seed, uint64_t draw, bool is_deletion) {
  uint64_t entry = sbl_random_below(sbl_random(seed, SBL_STREAM_VALUES, draw, 0), graph->edges);
  if (is_deletion) {
    sbl_storage in_edges = sbl_graph_in_edges(graph);
    return (sbl_edge){graph->sources[entry], (uint32_t)sbl_entry_line(&in_edges, 0, entry)};
  }
  return (sbl_edge){
      (uint32_t)sbl_random_below(sbl_random(seed, SBL_STREAM_ROWS, draw, 0), graph->vertices),
      (uint32_t)sbl_random_below(sbl_random(seed, SBL_STREAM_COLUMNS, draw, 0), graph->vertices),
      graph->weights && graph->edges ? graph->weights[entry] : 1};
}

static uint64_t absent_edges(const sbl_graph *graph, uint64_t wanted) {
  uint64_t pairs = (uint64_t)graph->vertices * (graph->vertices - 1);
  if (pairs >= graph->edges + 2 * wanted) return wanted;
  for (uint32_t v = 0; v < graph->vertices; v++)
    pairs += sbl_graph_has_edge(graph, v, v);
  return (pairs - graph->edges) >> graph->undirected;
}

sbl_status sbl_graph_random_batch(sbl_pool *pool, const sbl_graph *graph, double fraction,
                                  double inserted, uint64_t seed, sbl_batch *batch) {
  uint64_t edges = sbl_divide_up(graph->edges, 1 + graph->undirected);
  uint64_t count = sbl_max((uint64_t)round(fraction * (double)edges), fraction > 0);
  uint64_t insertions = (uint64_t)round(inserted * (double)count);
  *batch = (sbl_batch){NULL, count - insertions, count};
  if (batch->deletions > edges) return sbl_fail(SBL_ARGUMENT, "the graph has no edge to delete");
  if (absent_edges(graph, insertions) < insertions)
    return sbl_fail(SBL_ARGUMENT, "the graph lacks only %lu edges, so %lu cannot be inserted",
                    absent_edges(graph, insertions), insertions);
  uint64_t *slots = NULL;
  uint64_t mask = (2ULL << sbl_bit_width(count)) - 1;
  SBL_TRY(SBL_NEW(pool, batch->edges, count));
  SBL_TRY(SBL_NEW(pool, slots, mask + 1));
  for (uint64_t draw = 0, done = 0; done < count && !sbl_cancelled(); draw++) {
    bool is_deletion = done < batch->deletions;
    sbl_edge edge = draw_edge(graph, seed, draw, is_deletion);
    if (graph->undirected && edge.source > edge.target) continue;
    if (!is_deletion &&
        (edge.source == edge.target || sbl_graph_has_edge(graph, edge.source, edge.target)))
      continue;
    if (is_new(slots, mask, edge)) batch->edges[done++] = edge;
  }
  return sbl_cancel_status();
}
