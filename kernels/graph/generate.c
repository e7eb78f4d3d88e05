// Undirected graphs with ids 1 to n. Each edge is a function of the seed and its own number.
#include "core/cancel.h"
#include "core/integers.h"
#include "core/random.h"
#include "graph/build.h"
#include "graph/load.h"
#include "parallel/sort.h"

#include <stdlib.h>
#include <string.h>

enum { EDGES_PER_VERTEX = 16, BLOCK_EDGES = 1 << 16 };

typedef struct {
  uint64_t seed;
  uint32_t size;          // the scale, or the grid's side
  const uint64_t *labels; // a permutation of the vertices, in the low halves
} recipe;

typedef struct {
  uint32_t source, target;
} edge;

// Graph500's initiator: each level picks a quadrant with chances 0.57, 0.19, 0.19 and 0.05.
static edge kronecker_edge(const recipe *made, uint64_t number) {
  enum { A = 37356, AB = 49807, ABC = 62259, LEVELS_PER_DRAW = 8 }; // out of 2^16
  edge picked = {0, 0};
  for (uint32_t done = 0; done < made->size; done += LEVELS_PER_DRAW) {
    sbl_random_bits bits = sbl_random(made->seed, SBL_STREAM_EDGES, number, done);
#pragma GCC unroll 8
    for (int level = 0; level < LEVELS_PER_DRAW; level++) {
      uint32_t chance = bits.v[level / 2] >> (level % 2 * 16) & 0xffff;
      picked.source = picked.source << 1 | (chance >= AB);
      picked.target = picked.target << 1 | ((chance >= A) ^ (chance >= AB) ^ (chance >= ABC));
    }
  }
  uint32_t mask = (1U << made->size) - 1;
  return (edge){picked.source & mask, picked.target & mask};
}

static edge uniform_edge(const recipe *made, uint64_t number) {
  sbl_random_bits bits = sbl_random(made->seed, SBL_STREAM_EDGES, number, 0);
  uint32_t mask = (1U << made->size) - 1;
  return (edge){bits.v[0] & mask, bits.v[1] & mask};
}

// The edges along the rows come first, then those down the columns.
static edge grid_edge(const recipe *made, uint64_t number) {
  uint64_t side = made->size;
  uint64_t across = side * (side - 1);
  uint64_t vertex = number < across ? number + number / (side - 1) : number - across;
  return (edge){(uint32_t)vertex, (uint32_t)(vertex + (number < across ? 1 : side))};
}

typedef struct {
  const char *prefix, *size_name;
  uint32_t greatest_size; // that keeps the vertices below 2^31
  edge (*make_edge)(const recipe *made, uint64_t number);
} generator;

static const generator generators[] = {
    {"kron:", "scale", 30, kronecker_edge},
    {"uniform:", "scale", 30, uniform_edge},
    {"grid:", "side", 46340, grid_edge},
};

static const generator *find_generator(const char *name) {
  for (size_t i = 0; i < SBL_COUNT(generators); i++)
    if (strncmp(name, generators[i].prefix, strlen(generators[i].prefix)) == 0)
      return &generators[i];
  return NULL;
}

bool sbl_graph_is_generated(const char *name) {
  return find_generator(name);
}

static sbl_status shuffle_vertices(recipe *made, uint32_t vertices, sbl_pool *pool) {
  sbl_sortable items = {0};
  SBL_TRY(sbl_sortable_resize(&items, pool, vertices, false));
#pragma omp parallel for schedule(static)
  for (uint32_t v = 0; v < vertices; v++)
    items.keys[v] = (uint64_t)sbl_random(made->seed, SBL_STREAM_PERMUTATION, v, 0).v[0] << 32 | v;
  SBL_TRY(sbl_radix_sort(&items, 32, 32));
  sbl_release(pool, items.spare_keys);
  made->labels = items.keys;
  return SBL_OK;
}

static void fill_block(const generator *kind, const recipe *made, uint64_t first,
                       sbl_entry_block block) {
  uint32_t *sources = block.indices[0];
  uint32_t *targets = block.indices[1];
  for (size_t i = 0; i < block.count; i++) {
    edge next = kind->make_edge(made, first + i);
    sources[i] = next.source;
    targets[i] = next.target;
  }
  for (size_t i = 0; made->labels && i < block.count; i++) {
    sources[i] = (uint32_t)made->labels[sources[i]];
    targets[i] = (uint32_t)made->labels[targets[i]];
  }
  for (size_t i = 0; block.values[0] && i < block.count; i++)
    block.values[0][i] =
        1 - sbl_random_unit(sbl_random(made->seed, SBL_STREAM_WEIGHTS, first + i, 0), 53);
}

static sbl_status generate(sbl_graph *graph, const generator *kind, recipe made, bool weighted,
                           sbl_coordinates *list) {
  bool is_grid = kind->make_edge == grid_edge;
  uint64_t vertices = is_grid ? (uint64_t)made.size * made.size : 1ULL << made.size;
  uint64_t edges = is_grid ? 2 * (vertices - made.size) : EDGES_PER_VERTEX * vertices;
  SBL_TRY(sbl_memory_check(SBL_CPU, sbl_graph_build_bytes(vertices, edges, weighted)));
  *graph = (sbl_graph){.vertices = (uint32_t)vertices, .first_id = 1, .undirected = true};

  list->index_count = 2;
  list->value_count = weighted;
  while (list->count < edges) {
    sbl_entry_block block;
    SBL_TRY(sbl_coordinates_extend(list, sbl_min(BLOCK_EDGES, edges - list->count), false, &block));
  }
  if (kind->make_edge == kronecker_edge)
    SBL_TRY(shuffle_vertices(&made, graph->vertices, &list->pool));
#pragma omp parallel for schedule(dynamic)
  for (size_t b = 0; b < list->block_count; b++)
    if (!sbl_cancelled()) fill_block(kind, &made, b * BLOCK_EDGES, list->blocks[b]);
  SBL_TRY(sbl_cancel_status());
  return sbl_graph_build(graph, list, weighted);
}

sbl_status sbl_graph_generate(sbl_graph *graph, const char *name,
                              const sbl_graph_options *options) {
  const generator *kind = find_generator(name);
  const char *digits = name + strlen(kind->prefix);
  unsigned long size = strtoul(digits, NULL, 10);
  if (digits[strspn(digits, "0123456789")] || size < 1 || size > kind->greatest_size)
    return sbl_fail(
        SBL_ARGUMENT,
        "%s: the %s must be a whole number from 1 to %u (the limit is 2^31 - 1 vertices)", name,
        kind->size_name, kind->greatest_size);
  sbl_coordinates list = {0};
  sbl_status status = generate(graph, kind, (recipe){.seed = options->seed, .size = (uint32_t)size},
                               options->weighted, &list);
  sbl_coordinates_free(&list);
  if (status == SBL_OOM) sbl_set_message("%s: %s", name, sbl_message());
  return status;
}
