// Sorting edges by target in one step would write all over memory. So the edges are first dealt
// into buckets of neighbouring targets, and each bucket is then sorted within the cache. Every step
// is stable, so duplicate weights add in the list's order for any number of threads.
#include "graph/build.h"

#include "core/cancel.h"
#include "core/integers.h"
#include "core/sort.h"
#include "core/threads.h"

#include <string.h>

enum { BUCKET_EDGES = 1 << 16, WANTED_BUCKETS = 1 << 11, MAX_BUCKET_BITS = 16 };

typedef struct {
  sbl_graph *graph;
  sbl_pool pool;
  int bits; // a bucket has 2^bits targets
  size_t buckets, parts;
  uint64_t *cursors;       // by part, then bucket
  uint64_t *starts;        // of each bucket, before duplicates are removed
  uint16_t *local_targets; // within the bucket
} builder;

size_t sbl_graph_build_bytes(uint64_t vertices, uint64_t listed_edges, bool weighted) {
  return sbl_max(vertices * 12, sbl_min(listed_edges, 1ULL << 56) * (weighted ? 22 : 14));
}

static void count_block(const builder *job, const sbl_entry_block *block, uint64_t *counts) {
  const uint32_t *sources = block->indices[0];
  const uint32_t *targets = block->indices[1];
  int bits = job->bits;
  for (size_t i = 0, count = block->count; i < count; i++)
    counts[targets[i] >> bits]++;
  for (size_t i = 0, count = job->graph->undirected ? block->count : 0; i < count; i++)
    counts[sources[i] >> bits] += sources[i] != targets[i];
}

static void deal_block(const builder *job, const sbl_entry_block *block, uint64_t *cursors) {
  const int bits = job->bits;
  const int directions = job->graph->undirected ? 2 : 1;
  const uint32_t *ends[2] = {block->indices[0], block->indices[1]};
  const double *values = block->values[0];
  uint32_t *sources = job->graph->sources;
  uint16_t *local_targets = job->local_targets;
  double *weights = job->graph->weights;
  for (size_t i = 0, count = block->count; i < count; i++)
    for (int reversed = 0; reversed < directions; reversed++) {
      uint32_t source = ends[reversed][i];
      uint32_t target = ends[!reversed][i];
      if (reversed && source == target) break;
      uint64_t at = cursors[target >> bits]++;
      // The hardware follows a few streams of writes, not thousands.
      __builtin_prefetch(sources + at + 16, 1);
      __builtin_prefetch(local_targets + at + 32, 1);
      sources[at] = source;
      local_targets[at] = (uint16_t)(target & ((1U << bits) - 1));
      if (weights) weights[at] = values ? values[i] : 1;
    }
}

static sbl_status for_each_block(const builder *job, const sbl_coordinates *list,
                                 void (*visit)(const builder *, const sbl_entry_block *,
                                               uint64_t *)) {
#pragma omp parallel for schedule(static)
  for (size_t part = 0; part < job->parts; part++) {
    size_t end = sbl_share_start(list->block_count, part + 1, job->parts);
    for (size_t b = sbl_share_start(list->block_count, part, job->parts); b < end; b++)
      if (!sbl_cancelled()) visit(job, &list->blocks[b], job->cursors + part * job->buckets);
  }
  return sbl_cancel_status();
}

static sbl_status deal_into_buckets(builder *job, const sbl_coordinates *list, bool weighted) {
  sbl_graph *graph = job->graph;
  uint64_t wanted = sbl_clamp((list->count << graph->undirected) / BUCKET_EDGES, 1, WANTED_BUCKETS);
  job->bits = (int)sbl_min(sbl_bit_width((graph->vertices - 1) / wanted), MAX_BUCKET_BITS);
  job->buckets = ((graph->vertices - 1) >> job->bits) + 1;
  job->parts = sbl_clamp(list->block_count, 1, sbl_threads());
  SBL_TRY(SBL_NEW(&job->pool, job->cursors, job->parts * job->buckets));
  SBL_TRY(SBL_NEW(&job->pool, job->starts, job->buckets + 1));
  SBL_TRY(for_each_block(job, list, count_block));

  uint64_t total = 0;
  for (size_t bucket = 0; bucket < job->buckets; bucket++) {
    for (size_t part = 0; part < job->parts; part++) {
      uint64_t count = job->cursors[part * job->buckets + bucket];
      job->cursors[part * job->buckets + bucket] = total;
      total += count;
    }
    job->starts[bucket + 1] = total;
  }
  SBL_TRY(SBL_NEW(&graph->pool, graph->sources, total));
  SBL_TRY(SBL_NEW(&job->pool, job->local_targets, total));
  if (weighted) SBL_TRY(SBL_NEW(&graph->pool, graph->weights, total));
  return for_each_block(job, list, deal_block);
}

// Writes the sorted edges back without duplicates, and each target's degree to the offsets.
static void write_bucket(const builder *job, size_t bucket, const sbl_sortable *items) {
  uint64_t *degrees = job->graph->offsets + (bucket << job->bits);
  uint32_t *sources = job->graph->sources + job->starts[bucket];
  double *weights = job->graph->weights ? job->graph->weights + job->starts[bucket] : NULL;
  const uint64_t *keys = items->keys;
  size_t kept = 0;
  for (size_t i = 0; i < items->count; i++) {
    if (i > 0 && keys[i] == keys[i - 1]) {
      if (weights) weights[kept - 1] += items->values[i];
      continue;
    }
    if (weights) weights[kept] = items->values[i];
    sources[kept++] = (uint32_t)keys[i];
    degrees[keys[i] >> 32]++;
  }
}

static bool is_sorted(const uint64_t *keys, size_t count) {
  for (size_t i = 1; i < count; i++)
    if (keys[i] < keys[i - 1]) return false;
  return true;
}

static sbl_status sort_bucket(const builder *job, size_t bucket, sbl_pool *pool,
                              sbl_sortable *items) {
  const sbl_graph *graph = job->graph;
  uint64_t start = job->starts[bucket];
  size_t count = job->starts[bucket + 1] - start;
  if (count == 0) return SBL_OK;
  SBL_TRY(sbl_sortable_resize(items, pool, count, graph->weights));
  uint64_t *keys = items->keys;
  const uint32_t *sources = graph->sources + start;
  const uint16_t *targets = job->local_targets + start;
  size_t descents = 0;
  for (size_t i = 0; i < count; i++)
    keys[i] = (uint64_t)targets[i] << 32 | sources[i];
  for (size_t i = 1; i < count; i++)
    descents += sources[i] < sources[i - 1];
  if (graph->weights) memcpy(items->values, graph->weights + start, count * sizeof(double));

  // A file sorted by either column, as most are, needs no sorting by source.
  bool may_be_ordered = descents <= (size_t)2 << job->bits;
  if (may_be_ordered && !is_sorted(keys, count)) SBL_TRY(sbl_radix_sort(items, 32, job->bits));
  if (!may_be_ordered || !is_sorted(items->keys, count)) {
    SBL_TRY(sbl_radix_sort(items, 0, sbl_bit_width(graph->vertices - 1)));
    SBL_TRY(sbl_radix_sort(items, 32, job->bits));
  }
  write_bucket(job, bucket, items);
  return SBL_OK;
}

static sbl_status sort_buckets(const builder *job) {
  _Atomic sbl_status status = SBL_OK;
#pragma omp parallel if (job->buckets > 1)
  {
    sbl_pool pool = {0};
    sbl_sortable items = {0};
#pragma omp for schedule(dynamic)
    for (size_t bucket = 0; bucket < job->buckets; bucket++)
      if (status == SBL_OK && !sbl_cancelled())
        sbl_keep_failure(&status, sort_bucket(job, bucket, &pool, &items));
    sbl_pool_free(&pool);
  }
  return status == SBL_OK ? sbl_cancel_status() : status;
}

// Moves the buckets of the array that `pointer` points to into one without the duplicates' gaps.
static sbl_status close_gaps(const builder *job, void *pointer, size_t item_bytes) {
  sbl_graph *graph = job->graph;
  char *loose = NULL;
  char *tight = NULL;
  memcpy(&loose, pointer, sizeof loose);
  if (!loose || graph->edges == job->starts[job->buckets]) return SBL_OK;
  SBL_TRY(sbl_allocate(&graph->pool, SBL_CPU, graph->edges, item_bytes, &tight));
#pragma omp parallel for schedule(dynamic)
  for (size_t bucket = 0; bucket < job->buckets; bucket++) {
    uint64_t begin = graph->offsets[bucket << job->bits];
    uint64_t end = graph->offsets[sbl_min((bucket + 1) << job->bits, graph->vertices)];
    memcpy(tight + begin * item_bytes, loose + job->starts[bucket] * item_bytes,
           (end - begin) * item_bytes);
  }
  sbl_release(&graph->pool, loose);
  memcpy(pointer, &tight, sizeof tight);
  return SBL_OK;
}

static sbl_status build(builder *job, sbl_coordinates *list, bool weighted) {
  sbl_graph *graph = job->graph;
  SBL_TRY(sbl_memory_check(SBL_CPU, sbl_graph_build_bytes(graph->vertices, 0, weighted)));
  SBL_TRY(deal_into_buckets(job, list, weighted));
  sbl_coordinates_free(list);
  SBL_TRY(SBL_NEW(&graph->pool, graph->offsets, (size_t)graph->vertices + 1));
  SBL_TRY(sort_buckets(job));
  sbl_release(&job->pool, job->local_targets);
  graph->edges = sbl_prefix_sum(graph->offsets, (size_t)graph->vertices + 1);
  SBL_TRY(close_gaps(job, &graph->sources, sizeof *graph->sources));
  SBL_TRY(close_gaps(job, &graph->weights, sizeof *graph->weights));
  return sbl_graph_total_out_edges(graph, &job->pool);
}

sbl_status sbl_graph_build(sbl_graph *graph, sbl_coordinates *edges, bool weighted) {
  builder job = {.graph = graph};
  sbl_status status = build(&job, edges, weighted);
  sbl_pool_free(&job.pool);
  return status;
}
