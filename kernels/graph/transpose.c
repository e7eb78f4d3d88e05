// The out-edges from the in-edges, by a stable radix partition and then a counting sort. Edges are
// dealt into buckets of neighbouring sources, and each bucket is then sorted within the cache.
//
// An array's transpose (sparse/transpose.c) is one counting sort with cursors for each thread. That
// suits any shape, but on a large graph it misses the cache, and can take half as long again.
//
// Between the two steps an edge is one word: its source's place in the bucket, and its target's
// place in a strip of rows. A bucket holds its edges strip by strip, which tells the rest.
#include "core/cancel.h"
#include "core/integers.h"
#include "core/threads.h"
#include "graph/forms.h"
#include "graph/matrix.h"
#include "parallel/scan.h"
#include "sparse/row_marks.h"
#include "sparse/tiles.h"

#include <string.h>

// A batch does all its loads before its first store, since a processor may hold a load back until
// the addresses of earlier stores are known.
enum { BATCH = 8, BLOCK = 1024, BUCKET_EDGES = 1 << 15, MOST_BUCKETS = 1 << 10, MOST_BITS = 16 };

#define BATCHED _Pragma("GCC unroll 8") for (int k = 0; k < count; k++)

typedef struct {
  const sbl_graph *graph;
  uint64_t *offsets;
  uint32_t *words; // which become the targets
  double *weights;
  int bits; // a bucket has 2^bits sources
  size_t buckets;
  sbl_tiles strips;
  uint64_t *cursors; // by strip, then bucket
} transposer;

static sbl_status cut_strips(transposer *job, sbl_pool *scratch) {
  sbl_tile_source source = {sbl_graph_in_edges(job->graph), .offsets = job->graph->offsets,
                            .threads = sbl_threads()};
  SBL_TRY(sbl_cut_rows(scratch, &source, UINT32_MAX >> job->bits, 1 << 14, &job->strips));
  return SBL_NEW(scratch, job->cursors, job->strips.count * job->buckets);
}

// Where ids have locality, most edges of a block go to one bucket, and each would wait for the one
// before it to store that bucket's cursor. So they are set apart from the others.
typedef struct {
  uint32_t common, other_count;
  uint16_t others[BLOCK]; // their places in the block
} block_split;

// False if the block's first edges suggest no such bucket.
static bool split_block(const uint32_t *sources, uint64_t edges, int bits, block_split *split) {
  enum { SAMPLES = 64 };
  if (edges < BLOCK) return false;
  const uint32_t common = sources[sources[0] >> bits == sources[1] >> bits ? 0 : 2] >> bits;
  uint32_t votes = 0;
  for (int i = 0; i < SAMPLES; i++)
    votes += sources[i] >> bits == common;
  if (votes < SAMPLES * 7 / 8) return false;
  uint64_t found = 0;
  for (int i = 0, count = BATCH; i < BLOCK; i += BATCH) {
    uint32_t buckets[BATCH];
    BATCHED buckets[k] = sources[i + k] >> bits;
    BATCHED {
      split->others[found] = (uint16_t)(i + k);
      found += buckets[k] != common;
    }
  }
  split->common = common;
  split->other_count = (uint32_t)found;
  return true;
}

SBL_TYPED_CODE void count_batch(const uint32_t *sources, int bits, uint64_t *counts, int count) {
  uint32_t buckets[BATCH];
  BATCHED buckets[k] = sources[k] >> bits;
  BATCHED counts[buckets[k]]++;
}

static void count_block(const uint32_t *sources, uint64_t edges, int bits, uint64_t *counts) {
  block_split split;
  if (split_block(sources, edges, bits, &split)) {
    counts[split.common] += edges - split.other_count;
    for (uint32_t i = 0; i < split.other_count; i++)
      count_batch(sources + split.others[i], bits, counts, 1);
    return;
  }
  uint64_t i = 0;
  for (; i + BATCH <= edges; i += BATCH)
    count_batch(sources + i, bits, counts, BATCH);
  for (; i < edges; i++)
    count_batch(sources + i, bits, counts, 1);
}

static void count_strip(const transposer *job, size_t strip) {
  const uint64_t *offsets = job->graph->offsets + job->strips.tiles[strip].first_row;
  const uint64_t end = offsets[job->strips.tiles[strip].rows];
  for (uint64_t e = offsets[0]; e < end; e += BLOCK)
    count_block(job->graph->sources + e, sbl_min(BLOCK, end - e), job->bits,
                job->cursors + strip * job->buckets);
}

SBL_TYPED_CODE void deal_batch(const transposer job, uint64_t e, const uint32_t *words,
                               uint64_t *cursors, int count) {
  uint64_t places[BATCH];
  BATCHED places[k] = job.graph->sources[e + k] >> job.bits;
  BATCHED places[k] = cursors[places[k]]++;
  BATCHED {
    __builtin_prefetch(job.words + places[k] + 32, 1); // the hardware follows only a few streams
    job.words[places[k]] = words[k];
  }
  if (!job.weights) return;
  const double *weights = job.graph->weights + e;
  BATCHED {
    __builtin_prefetch(job.weights + places[k] + 16, 1);
    job.weights[places[k]] = weights[k];
  }
}

// The common bucket's edges lie in runs between the others.
static void deal_split(const transposer job, uint64_t first, const uint32_t *words,
                       const block_split *split, uint64_t *cursors) {
  uint64_t at = cursors[split->common];
  for (uint64_t nth = 0, i = 0; nth <= split->other_count; nth++) {
    const uint64_t end = nth < split->other_count ? split->others[nth] : BLOCK;
    memcpy(job.words + at, words + i, (end - i) * sizeof *words);
    if (job.weights)
      memcpy(job.weights + at, job.graph->weights + first + i, (end - i) * sizeof *job.weights);
    at += end - i;
    i = end + 1;
    if (end < BLOCK) deal_batch(job, first + end, words + end, cursors, 1);
  }
  cursors[split->common] = at;
}

static void deal_strip(const transposer *shared, size_t strip) {
  const transposer job = *shared; // which no store can alias
  const sbl_storage in_edges = sbl_graph_in_edges(job.graph);
  const uint32_t first_row = job.strips.tiles[strip].first_row;
  const uint64_t end = job.graph->offsets[first_row + job.strips.tiles[strip].rows];
  uint64_t *cursors = job.cursors + strip * job.buckets;
  uint32_t row = first_row;
  for (uint64_t first = job.graph->offsets[first_row]; first < end; first += BLOCK) {
    const uint64_t count = sbl_min(BLOCK, end - first);
    const uint32_t *sources = job.graph->sources + first;
    uint32_t words[BLOCK];
    sbl_mark_rows(in_edges, row, first, count, words);
    for (uint64_t i = 0; i < count; i++) {
      __builtin_prefetch(sources + i + BLOCK);
      row = words[i] > row ? words[i] : row;
      words[i] = (row - first_row) << job.bits | (sources[i] & ((1U << job.bits) - 1));
    }
    block_split split;
    if (split_block(sources, count, job.bits, &split)) {
      deal_split(job, first, words, &split, cursors);
      continue;
    }
    uint64_t i = 0;
    for (; i + BATCH <= count; i += BATCH)
      deal_batch(job, first + i, words + i, cursors, BATCH);
    for (; i < count; i++)
      deal_batch(job, first + i, words + i, cursors, 1);
  }
}

static sbl_status for_each_strip(const transposer *job, void (*visit)(const transposer *, size_t)) {
#pragma omp parallel for schedule(dynamic) if (job->strips.count > 1)
  for (size_t strip = 0; strip < job->strips.count; strip++)
    if (!sbl_cancelled()) visit(job, strip);
  return sbl_cancel_status();
}

// One thread's copy of a bucket, and the next place of each of its sources.
typedef struct {
  sbl_pool pool;
  size_t capacity;
  uint32_t *words;
  double *weights;
  uint64_t *cursors;
} bucket_copy;

static sbl_status make_room(const transposer *job, bucket_copy *copy, size_t edges) {
  if (edges <= copy->capacity) return SBL_OK;
  sbl_pool_free(&copy->pool);
  copy->capacity = 0;
  size_t capacity = 1ULL << sbl_bit_width(edges);
  SBL_TRY(SBL_NEW_UNWRITTEN(&copy->pool, SBL_CPU, copy->cursors, 1ULL << job->bits));
  SBL_TRY(SBL_NEW_UNWRITTEN(&copy->pool, SBL_CPU, copy->words, capacity));
  if (job->weights) SBL_TRY(SBL_NEW_UNWRITTEN(&copy->pool, SBL_CPU, copy->weights, capacity));
  copy->capacity = capacity;
  return SBL_OK;
}

SBL_TYPED_CODE void sort_batch(const transposer job, const bucket_copy copy, uint64_t i,
                               uint32_t first_row, int count) {
  uint64_t places[BATCH];
  BATCHED places[k] = copy.words[i + k] & ((1U << job.bits) - 1);
  BATCHED places[k] = copy.cursors[places[k]]++;
  BATCHED job.words[places[k]] = first_row + (copy.words[i + k] >> job.bits);
  if (job.weights) BATCHED job.weights[places[k]] = copy.weights[i + k];
}

static sbl_status sort_bucket(const transposer *shared, size_t bucket, bucket_copy *room) {
  const transposer job = *shared;
  const uint64_t *offsets = job.offsets + (bucket << job.bits);
  const size_t sources = sbl_min(1ULL << job.bits, job.graph->vertices - (bucket << job.bits));
  const uint64_t first = offsets[0];
  const size_t edges = offsets[sources] - first;
  if (edges == 0) return SBL_OK;
  SBL_TRY(make_room(&job, room, edges));
  const bucket_copy copy = *room;
  memcpy(copy.cursors, offsets, sources * sizeof *offsets);
  memcpy(copy.words, job.words + first, edges * sizeof *job.words);
  if (job.weights) memcpy(copy.weights, job.weights + first, edges * sizeof *job.weights);
  for (uint64_t strip = 0, i = 0; strip < job.strips.count; strip++) {
    const uint64_t end = job.cursors[strip * job.buckets + bucket] - first;
    const uint32_t first_row = job.strips.tiles[strip].first_row;
    for (; i + BATCH <= end; i += BATCH)
      sort_batch(job, copy, i, first_row, BATCH);
    for (; i < end; i++)
      sort_batch(job, copy, i, first_row, 1);
  }
  return SBL_OK;
}

static sbl_status sort_buckets(const transposer *job) {
  _Atomic sbl_status status = SBL_OK;
#pragma omp parallel if (job->buckets > 1)
  {
    bucket_copy room = {0};
#pragma omp for schedule(dynamic)
    for (size_t bucket = 0; bucket < job->buckets; bucket++)
      if (status == SBL_OK && !sbl_cancelled())
        sbl_keep_failure(&status, sort_bucket(job, bucket, &room));
    sbl_pool_free(&room.pool);
  }
  return status == SBL_OK ? sbl_cancel_status() : status;
}

static void start_cursors(const transposer *job) {
  uint64_t total = 0;
  for (size_t bucket = 0; bucket < job->buckets; bucket++)
    for (size_t strip = 0; strip < job->strips.count; strip++) {
      uint64_t count = job->cursors[strip * job->buckets + bucket];
      job->cursors[strip * job->buckets + bucket] = total;
      total += count;
    }
}

sbl_status sbl_graph_transpose(sbl_pool *pool, sbl_pool *scratch, const sbl_graph *graph,
                               bool with_weights, sbl_storage *out) {
  const size_t n = graph->vertices;
  const uint64_t wanted = sbl_clamp(graph->edges / BUCKET_EDGES, 1, MOST_BUCKETS);
  transposer job = {graph, .bits = (int)sbl_min(sbl_bit_width((n - 1) / wanted), MOST_BITS)};
  job.buckets = ((n - 1) >> job.bits) + 1;
  SBL_TRY(cut_strips(&job, scratch));
  SBL_TRY(SBL_NEW_UNWRITTEN(pool, SBL_CPU, job.offsets, n + 1));
  SBL_TRY(SBL_NEW_UNWRITTEN(pool, SBL_CPU, job.words, graph->edges));
  if (with_weights) SBL_TRY(SBL_NEW_UNWRITTEN(pool, SBL_CPU, job.weights, graph->edges));
#pragma omp parallel for schedule(static)
  for (size_t v = 0; v <= n; v++)
    job.offsets[v] = v < n ? graph->out_degrees[v] : 0;
  sbl_prefix_sum(job.offsets, n + 1);
  *out = sbl_graph_in_edges(graph);
  out->offsets = job.offsets;
  out->indices = job.words;
  out->values = job.weights;

  SBL_TRY(for_each_strip(&job, count_strip));
  start_cursors(&job);
  SBL_TRY(for_each_strip(&job, deal_strip));
  return sort_buckets(&job);
}
