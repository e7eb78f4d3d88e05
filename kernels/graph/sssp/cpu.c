// Delta-stepping on OpenMP. Each thread has its own buckets, and goes on with what it adds to the
// current one while that is little ("bucket fusion": Zhang and others, 2020). A small bucket runs
// on one thread, with no barrier and no atomics.
//
// Only a window of buckets exists. What lies past it waits in one more, and is dealt out when the
// window moves on, so no `delta` can need more memory than another.
#include "core/cancel.h"
#include "core/integers.h"
#include "core/threads.h"
#include "graph/sssp/sssp.h"

#include <math.h>
#include <omp.h>
#include <string.h>

enum { WINDOW = 1024, SMALL_BUCKET = 2048, FUSED = 1024, BATCH = 512, LOOK_AHEAD = 6 };

// The stamp is a hash of the distance that it was added with, which tells if it has gone stale.
typedef struct {
  uint32_t vertex, stamp;
} entry;

typedef struct {
  entry *entries;
  size_t count, capacity;
} bucket;

typedef struct {
  _Alignas(64) size_t taken;              // of those offered
  char rest_of_line[64 - sizeof(size_t)]; // since other threads write that
  bucket buckets[WINDOW + 1];
  bucket offered, own; // being worked through: by any thread, and by this one
  size_t recycled;     // the buckets before this one have no buffer to pass on
  sbl_status status;
  uint32_t targets[BATCH]; // of the edges to try
  double lengths[BATCH];
} lane;

typedef struct {
  sbl_edges out;
  double *distances;
  double origin, per_delta; // of the window
  size_t current;
  sbl_pool *pool;
  lane *lanes;
  int lane_count;
  bool is_shared;
} search;

static double distance_of(const double *distances, uint32_t vertex) {
  double distance = 0;
  __atomic_load(distances + vertex, &distance, __ATOMIC_RELAXED);
  return distance;
}

static uint32_t stamp_of(double distance) {
  uint64_t bits = 0;
  memcpy(&bits, &distance, sizeof bits);
  return (uint32_t)(bits ^ bits >> 32);
}

static sbl_status grow(sbl_pool *pool, bucket *full) {
  entry *entries = NULL;
  size_t capacity = sbl_max(4 * full->capacity, 64);
  SBL_TRY(SBL_NEW_UNWRITTEN(pool, SBL_CPU, entries, capacity));
  if (full->count) memcpy(entries, full->entries, full->count * sizeof *entries);
  sbl_release(pool, full->entries);
  *full = (bucket){entries, full->count, capacity};
  return SBL_OK;
}

// A bucket that is done passes its buffer, which is in the cache, to one that has none.
static sbl_status make_room(const search *run, lane *mine, bucket *full) {
  for (; !full->capacity && mine->recycled < run->current; mine->recycled++) {
    *full = mine->buckets[mine->recycled];
    mine->buckets[mine->recycled] = (bucket){0};
  }
  return full->count < full->capacity ? SBL_OK : grow(run->pool, full);
}

static inline void add(const search *run, lane *mine, uint32_t vertex, double distance) {
  double place = (distance - run->origin) * run->per_delta;
  bucket *to = &mine->buckets[place < WINDOW ? (int)place : WINDOW];
  if (to->count == to->capacity && mine->status == SBL_OK) mine->status = make_room(run, mine, to);
  if (to->count < to->capacity) to->entries[to->count++] = (entry){vertex, stamp_of(distance)};
}

static inline void shorten(const search *run, lane *mine, uint32_t v, double length) {
  double old = distance_of(run->distances, v);
  while (run->is_shared && length < old &&
         !__atomic_compare_exchange(run->distances + v, &old, &length, true, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED))
    ;
  if (length >= old) return;
  if (!run->is_shared) run->distances[v] = length;
  add(run, mine, v, length);
}

// The answers go into masks, with no branch on a distance, so that many loads are under way at
// once.
static void try_paths(const search *run, lane *mine, size_t count) {
  const double *distances = run->distances;
  uint64_t masks[BATCH / 64];
  for (size_t first = 0; first < count; first += 64) {
    uint64_t shorter = 0;
    for (size_t i = sbl_min(first + 64, count); i-- > first;)
      shorter = shorter << 1 | (mine->lengths[i] < distance_of(distances, mine->targets[i]));
    masks[first / 64] = shorter;
  }
  for (size_t first = 0; first < count; first += 64)
    for (uint64_t bits = masks[first / 64]; bits; bits &= bits - 1)
      shorten(run, mine, mine->targets[first + __builtin_ctzll(bits)],
              mine->lengths[first + __builtin_ctzll(bits)]);
}

// It gathers the edges in fours, since the end of a short row cannot be predicted.
static void relax(const search *run, lane *mine, const entry *entries, size_t length) {
  const sbl_edges out = run->out;
  const double *distances = run->distances;
  size_t count = 0;
  for (size_t i = 0; i < length; i++) {
    if (i + 2 * LOOK_AHEAD < length) {
      __builtin_prefetch(out.offsets + entries[i + 2 * LOOK_AHEAD].vertex);
      __builtin_prefetch(out.offsets + entries[i + 2 * LOOK_AHEAD].vertex + 1);
      __builtin_prefetch(distances + entries[i + 2 * LOOK_AHEAD].vertex);
    }
    if (i + LOOK_AHEAD < length) {
      uint64_t first = out.offsets[entries[i + LOOK_AHEAD].vertex];
      uint64_t last = out.offsets[entries[i + LOOK_AHEAD].vertex + 1] - 1;
      __builtin_prefetch(out.neighbours + first);
      __builtin_prefetch(out.neighbours + last);
      if (out.weights) {
        __builtin_prefetch(out.weights + first);
        __builtin_prefetch(out.weights + sbl_min(first + 8, last));
        __builtin_prefetch(out.weights + last);
      }
    }
    uint32_t u = entries[i].vertex;
    double distance = distance_of(distances, u);
    if (stamp_of(distance) != entries[i].stamp) continue;
    for (uint64_t e = out.offsets[u], stop = out.offsets[u + 1]; e < stop; e += 4) {
#pragma GCC unroll 4
      for (uint64_t k = 0; k < 4; k++) {
        uint64_t edge = sbl_min(e + k, stop - 1);
        mine->targets[count + k] = out.neighbours[edge];
        __builtin_prefetch(distances + out.neighbours[edge]);
        mine->lengths[count + k] = distance + (out.weights ? out.weights[edge] : 1);
      }
      count += sbl_min(4, stop - e);
      if (count <= BATCH - 4) continue;
      try_paths(run, mine, count);
      count = 0;
    }
  }
  try_paths(run, mine, count);
}

// Moves a bucket's entries to `to`, and leaves it the old buffer of that.
static void take(bucket *from, bucket *to) {
  bucket emptied = {to->entries, 0, to->capacity};
  *to = *from;
  *from = emptied;
}

// A thread starts with the entries that it added, whose vertices are in its cache.
static void work(const search *run, int thread, size_t chunk, size_t most_fused) {
  lane *mine = &run->lanes[thread];
  for (int turn = 0; turn < run->lane_count; turn++) {
    lane *other = &run->lanes[(thread + turn) % run->lane_count];
    size_t count = other->offered.count;
    while (__atomic_load_n(&other->taken, __ATOMIC_RELAXED) < count && !sbl_cancelled()) {
      size_t at = __atomic_fetch_add(&other->taken, chunk, __ATOMIC_RELAXED);
      if (at < count) relax(run, mine, other->offered.entries + at, sbl_min(chunk, count - at));
    }
  }
  bucket *current = &mine->buckets[run->current];
  while (current->count > 0 && current->count < most_fused && !sbl_cancelled()) {
    take(current, &mine->own);
    relax(run, mine, mine->own.entries, mine->own.count);
  }
}

static size_t offer(const search *run) {
  size_t count = 0;
  for (lane *each = run->lanes; each < run->lanes + run->lane_count; each++)
    count += each->buckets[run->current].count;
  for (lane *each = run->lanes; count && each < run->lanes + run->lane_count; each++) {
    take(&each->buckets[run->current], &each->offered);
    each->taken = 0;
  }
  return count;
}

// The new window starts at the least distance that is waiting.
static void move_window(search *run) {
  run->origin = INFINITY;
  run->current = 0;
  for (lane *each = run->lanes; each < run->lanes + run->lane_count; each++)
    each->recycled = 0;
  for (int is_dealing = 0; is_dealing < 2; is_dealing++)
    for (lane *each = run->lanes; each < run->lanes + run->lane_count; each++)
      for (size_t i = 0; i < each->offered.count; i++) {
        entry waiting = each->offered.entries[i];
        double distance = run->distances[waiting.vertex];
        if (stamp_of(distance) != waiting.stamp) continue;
        if (is_dealing)
          add(run, each, waiting.vertex, distance);
        else if (distance < run->origin)
          run->origin = distance;
      }
}

// It guesses from a few of the vertices.
static uint64_t offered_edges(const search *run, size_t count) {
  enum { SAMPLES = 4 };
  const lane *each = run->lanes;
  while (each->offered.count == 0)
    each++;
  uint64_t edges = 0;
  for (size_t nth = 0; nth < SAMPLES; nth++) {
    uint32_t v = each->offered.entries[nth * each->offered.count / SAMPLES].vertex;
    edges += run->out.offsets[v + 1] - run->out.offsets[v];
  }
  return edges * count / SAMPLES;
}

static sbl_status run_buckets(search *run) {
  for (;;) {
    for (int thread = 0; thread < run->lane_count; thread++)
      SBL_TRY(run->lanes[thread].status);
    SBL_TRY(sbl_cancel_status());
    size_t count = offer(run);
    while (count == 0 && run->current < WINDOW) {
      run->current++;
      count = offer(run);
    }
    if (count == 0) return SBL_OK;
    if (run->current == WINDOW) {
      move_window(run);
      continue;
    }
    uint64_t edges = offered_edges(run, count);
    run->is_shared = run->lane_count > 1 && edges >= SMALL_BUCKET;
    if (!run->is_shared) {
      work(run, 0, count, 0);
      continue;
    }
    size_t chunk = sbl_clamp(count / 4 / run->lane_count, 1, 256);
#pragma omp parallel
    work(run, omp_get_thread_num(), chunk, FUSED * count / edges * 4);
  }
}

sbl_status sbl_sssp_cpu(void *context) {
  const sbl_sssp_job *job = context;
  search run = {job->args.frontier.out, job->args.distances,
                .per_delta = fmin(1 / job->delta, 1e300), .pool = job->on.base.scratch,
                .lane_count = sbl_threads()};
  SBL_TRY(SBL_NEW(run.pool, run.lanes, run.lane_count));
#pragma omp parallel for schedule(static)
  for (uint32_t v = 0; v < job->on.graph->vertices; v++)
    run.distances[v] = INFINITY;
  run.distances[job->on.source] = 0;
  add(&run, run.lanes, job->on.source, 0);
  return run_buckets(&run);
}
