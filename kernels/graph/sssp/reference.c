// The oracle: Dijkstra's algorithm, with a binary heap that knows each vertex's place.
#include "core/cancel.h"
#include "graph/sssp/sssp.h"

#include <math.h>

typedef struct {
  const double *distances;
  uint32_t *vertices, *places; // places count from 1, and 0 is outside the heap
  uint64_t count;
} heap;

static void put(heap *open, uint32_t vertex, uint64_t place) {
  open->vertices[place] = vertex;
  open->places[vertex] = (uint32_t)place;
}

static double key(const heap *open, uint64_t place) {
  return open->distances[open->vertices[place]];
}

static void lift(heap *open, uint32_t vertex) {
  uint64_t place = open->places[vertex] ? open->places[vertex] : ++open->count;
  for (; place > 1 && key(open, place / 2) > open->distances[vertex]; place /= 2)
    put(open, open->vertices[place / 2], place);
  put(open, vertex, place);
}

static uint32_t take_nearest(heap *open) {
  uint32_t nearest = open->vertices[1];
  uint32_t last = open->vertices[open->count--];
  uint64_t place = 1;
  for (uint64_t child = 2; child <= open->count; place = child, child *= 2) {
    child += child < open->count && key(open, child + 1) < key(open, child);
    if (key(open, child) >= open->distances[last]) break;
    put(open, open->vertices[child], place);
  }
  put(open, last, place);
  open->places[nearest] = 0;
  return nearest;
}

sbl_status sbl_sssp_reference(void *context) {
  const sbl_sssp_job *job = context;
  const sbl_edges out = job->args.frontier.out;
  size_t n = job->on.graph->vertices;
  double *distances = job->args.distances;
  heap open = {distances};
  SBL_TRY(SBL_NEW(job->on.base.scratch, open.vertices, n + 1));
  SBL_TRY(SBL_NEW(job->on.base.scratch, open.places, n));
  for (size_t v = 0; v < n; v++)
    distances[v] = v == job->on.source ? 0 : INFINITY;
  lift(&open, job->on.source);
  while (open.count && !sbl_cancelled())
    for (uint64_t u = take_nearest(&open), e = out.offsets[u]; e < out.offsets[u + 1]; e++) {
      double through = distances[u] + (out.weights ? out.weights[e] : 1);
      if (through >= distances[out.neighbours[e]]) continue;
      distances[out.neighbours[e]] = through;
      lift(&open, out.neighbours[e]);
    }
  return sbl_cancel_status();
}
