// The search on OpenMP. It tests a bitmap, which stays in the cache where the depths would not. A
// small level runs on one thread, with no barrier and no atomics.
#include "core/cancel.h"
#include "core/integers.h"
#include "core/threads.h"
#include "graph/bfs/bfs.h"
#include "parallel/atomics.h"

#include <string.h>

enum { SMALL_LEVEL = 8192, BATCH = 1024, CHUNK = 64, LOOK_AHEAD = 8 }; // the first two in edges
enum { EDGES_IN_A_PROBE = 32 };   // scanned in the time that one row is probed
enum { PASSES_IN_A_LAYOUT = 10 }; // over the in-edges, that take as long as making the out-edges

// Edges out of the frontier, which are gathered and then tested together.
typedef struct {
  const sbl_bfs_job *job;
  bool is_shared;
  uint64_t *queued;
  uint64_t edges; // out of the vertices that this thread has claimed
  uint32_t count, targets[BATCH], sources[BATCH];
} candidates;

// Whether a target is new cannot be predicted, so the answers go into a mask, with no branch.
static uint64_t new_targets(const candidates *found, uint32_t first) {
  uint64_t *visited = found->job->visited;
  const uint32_t *targets = found->targets + first;
  uint64_t fresh = 0;
  for (uint64_t i = sbl_min(64, found->count - first); i-- > 0;)
    fresh = fresh << 1 |
            (~__atomic_load_n(&visited[targets[i] / 64], __ATOMIC_RELAXED) >> targets[i] % 64 & 1);
  for (uint64_t bits = fresh; bits; bits &= bits - 1) {
    int i = __builtin_ctzll(bits);
    uint64_t *word = &visited[targets[i] / 64];
    uint64_t bit = 1ULL << targets[i] % 64;
    uint64_t old = found->is_shared ? __atomic_fetch_or(word, bit, __ATOMIC_RELAXED) & bit : *word;
    if (!found->is_shared) *word = old | bit;
    fresh ^= (uint64_t)((old & bit) != 0) << i;
  }
  return fresh;
}

// Both ends of a row are fetched, since the second is often in the next cache line.
static void claim(candidates *found) {
  const sbl_bfs_args args = found->job->args;
  const sbl_edges out = args.frontier.out;
  const int32_t depth = (int32_t)found->job->state.progress.round;
  uint32_t won = 0;
  uint64_t edges = 0;
  for (uint32_t first = 0; first < found->count; first += 64)
    for (uint64_t bits = new_targets(found, first); bits; bits &= bits - 1, won++) {
      uint32_t v = found->targets[won] = found->targets[first + __builtin_ctzll(bits)];
      __builtin_prefetch(out.offsets + v);
      __builtin_prefetch(out.offsets + v + 1);
      found->sources[won] = found->sources[first + __builtin_ctzll(bits)];
    }
  uint32_t *queue = found->job->queue + __atomic_fetch_add(found->queued, won, __ATOMIC_RELAXED);
  for (uint32_t i = 0; i < won; i++) {
    uint32_t v = queue[i] = found->targets[i];
    edges += out.offsets[v + 1] - out.offsets[v];
    __builtin_prefetch(out.neighbours + out.offsets[v], 0, 2);
    __builtin_prefetch(out.neighbours + out.offsets[v + 1] - 1, 0, 2);
    __builtin_prefetch(args.depths + v, 1);
    __builtin_prefetch(args.parents + v, 1);
  }
  for (uint32_t i = 0; i < won; i++) {
    args.depths[found->targets[i]] = depth;
    args.parents[found->targets[i]] = sbl_id_of(args.names, found->sources[i]);
  }
  found->edges += edges;
  found->count = 0;
}

// The end of a short row cannot be predicted either, so the edges go in fours.
static void expand(candidates *found, uint64_t first, uint64_t end) {
  const sbl_edges out = found->job->args.frontier.out;
  const uint32_t *queue = found->job->queue;
  uint64_t count = found->count;
  for (uint64_t at = first; at < end; at++) {
    if (at + 2 * LOOK_AHEAD < end) __builtin_prefetch(out.offsets + queue[at + 2 * LOOK_AHEAD]);
    if (at + LOOK_AHEAD < end)
      __builtin_prefetch(out.neighbours + out.offsets[queue[at + LOOK_AHEAD]]);
    uint32_t u = queue[at];
    for (uint64_t e = out.offsets[u], stop = out.offsets[u + 1]; e < stop; e += 4) {
#pragma GCC unroll 4
      for (uint64_t k = 0; k < 4; k++) {
        found->targets[count + k] = out.neighbours[sbl_min(e + k, stop - 1)];
        found->sources[count + k] = u;
      }
      count += sbl_min(4, stop - e);
      if (count <= BATCH - 4) continue;
      found->count = (uint32_t)count;
      claim(found);
      count = 0;
    }
  }
  found->count = (uint32_t)count;
}

static void start_candidates(candidates *found, const sbl_bfs_job *job, uint64_t *queued,
                             bool is_shared) {
  found->job = job;
  found->is_shared = is_shared;
  found->queued = queued;
  found->edges = found->count = 0;
}

// The frontier is at the end of the queue.
static sbl_frontier_size go_down(const sbl_bfs_job *job, uint64_t *queued) {
  const sbl_frontier_size size = job->state.progress.size;
  const uint64_t end = *queued;
  uint64_t edges = 0;
  if (size.edges < SMALL_LEVEL || sbl_threads() == 1) {
    candidates found;
    start_candidates(&found, job, queued, false);
    expand(&found, end - size.vertices, end);
    claim(&found);
    return (sbl_frontier_size){*queued - end, found.edges};
  }
  const uint64_t chunk = sbl_clamp(size.vertices * BATCH / size.edges, 1, 4 * CHUNK);
#pragma omp parallel reduction(+ : edges)
  {
    candidates found;
    start_candidates(&found, job, queued, true);
#pragma omp for schedule(dynamic) nowait
    for (uint64_t at = end - size.vertices; at < end; at += chunk)
      if (!sbl_cancelled()) expand(&found, at, sbl_min(at + chunk, end));
    claim(&found);
    edges += found.edges;
  }
  return (sbl_frontier_size){*queued - end, edges};
}

static uint64_t with_in_edges(const sbl_bfs_job *job, uint64_t word) {
  const uint64_t *offsets = job->args.in.offsets + word * 64;
  uint64_t bits = 0;
  for (uint64_t i = 0, count = sbl_min(64, job->state.vertices - word * 64); i < count; i++)
    bits |= (uint64_t)(offsets[i + 1] > offsets[i]) << i;
  return bits;
}

static uint64_t is_set(const uint64_t *bitmap, uint32_t vertex) {
  return bitmap[vertex / 64] >> vertex % 64 & 1;
}

// The 64 vertices of a word of the bitmaps.
typedef struct {
  const uint64_t *offsets, *visited;
  const uint32_t *sources;
  uint64_t first, end; // their in-edges
} row_group;

// These two give those of the `open` vertices that have a visited in-neighbour, and its edge.
static uint64_t probe_rows(row_group rows, uint64_t open, uint64_t *edges) {
  uint64_t found = 0;
  for (uint64_t bits = open; bits; bits &= bits - 1)
    __builtin_prefetch(rows.sources + rows.offsets[__builtin_ctzll(bits)]);
  for (; open; open &= open - 1) {
    int i = __builtin_ctzll(open);
    for (uint64_t e = rows.offsets[i], stop = rows.offsets[i + 1]; e < stop; e++) {
      if (!is_set(rows.visited, rows.sources[e])) continue;
      edges[i] = e;
      found |= 1ULL << i;
      break;
    }
  }
  return found;
}

// Sets a bit for each of `count` sources that is visited. False if there is none.
static bool mark_visited(const uint64_t *visited, const uint32_t *sources, uint64_t count,
                         uint8_t *marks) {
  uint64_t any = 0;
  for (; count >= 8; count -= 8, sources += 8) {
    uint64_t bits = 0;
    __builtin_prefetch(sources + 512);
#pragma GCC unroll 8
    for (int k = 7; k >= 0; k--)
      bits = 2 * bits + is_set(visited, sources[k]);
    any |= *marks++ = (uint8_t)bits;
  }
  uint64_t last = 0;
  while (count-- > 0)
    last = 2 * last + is_set(visited, sources[count]);
  memcpy(marks, &last, sizeof last);
  return any | last;
}

// It tests every edge, which costs less than mispredicting the end of each of many short rows.
static uint64_t scan_rows(row_group rows, uint64_t open, uint64_t *edges) {
  enum { RUN = 4096, WINDOW = 56 }; // the marks that one load is sure to reach
  uint8_t marks[RUN / 8 + sizeof(uint64_t)];
  uint64_t found = 0;
  for (uint64_t first = rows.first; first < rows.end; first += RUN) {
    const uint64_t end = sbl_min(first + RUN, rows.end);
    if (!mark_visited(rows.visited, rows.sources + first, end - first, marks)) continue;
    for (uint64_t bits = open & ~found; bits; bits &= bits - 1) {
      int i = __builtin_ctzll(bits);
      const uint64_t stop = sbl_min(rows.offsets[i + 1], end);
      uint64_t e = sbl_clamp(rows.offsets[i], first, end);
      for (uint64_t step = WINDOW; (step == WINDOW) & (e < stop); e += step) {
        uint64_t window = 0;
        memcpy(&window, marks + (e - first) / 8, sizeof window);
        step = __builtin_ctzll(window >> (e - first) % 8 | 1ULL << WINDOW);
      }
      edges[i] = e;
      found |= (uint64_t)(e < stop) << i;
    }
  }
  return found;
}

// A visited in-neighbour of an unvisited vertex can only be on the frontier, so that needs no map.
static sbl_frontier_size go_up(sbl_bfs_job *job) {
  const sbl_bfs_args args = job->args;
  const uint32_t *out_degrees = job->on.graph->out_degrees;
  const uint64_t words = sbl_divide_up(job->state.vertices, 64);
  const int32_t depth = (int32_t)job->state.progress.round;
  const uint64_t all_edges = job->on.graph->edges;
  const bool has_few_parents = all_edges - job->state.unexplored_edges < all_edges / 64;
  uint64_t *before = job->visited;
  uint64_t *after = job->visited_before;
  uint64_t vertices = 0;
  uint64_t edges = 0;
#pragma omp parallel for schedule(dynamic, CHUNK) reduction(+ : vertices, edges) firstprivate(args)
  for (uint64_t word = 0; word < words; word++) {
    if (job->state.bottom_up_levels == 0) job->has_in_edges[word] = with_in_edges(job, word);
    const uint64_t *offsets = args.in.offsets + word * 64;
    const uint64_t open = sbl_cancelled() ? 0 : job->has_in_edges[word] & ~before[word];
    after[word] = before[word];
    if (!open) continue;
    const row_group rows = {offsets, before, args.in.neighbours, offsets[0],
                            offsets[sbl_min(64, job->state.vertices - word * 64)]};
    uint64_t from[64];
    bool scans = has_few_parents || rows.end - rows.first < EDGES_IN_A_PROBE * sbl_count_bits(open);
    const uint64_t found = scans ? scan_rows(rows, open, from) : probe_rows(rows, open, from);
    for (uint64_t bits = found; bits; bits &= bits - 1, vertices++) {
      int i = __builtin_ctzll(bits);
      args.depths[word * 64 + i] = depth;
      args.parents[word * 64 + i] = sbl_id_of(args.names, rows.sources[from[i]]);
      edges += out_degrees[word * 64 + i];
    }
    after[word] |= found;
  }
  job->visited = after;
  job->visited_before = before;
  return (sbl_frontier_size){vertices, edges};
}

static void queue_last_level(const sbl_bfs_job *job, uint64_t *queued) {
  for (uint64_t word = 0; word * 64 < job->state.vertices; word++)
    for (uint64_t bits = job->visited[word] & ~job->visited_before[word]; bits; bits &= bits - 1)
      job->queue[(*queued)++] = (uint32_t)(word * 64) + __builtin_ctzll(bits);
}

static sbl_frontier_size start(const sbl_bfs_job *job) {
  enum { PIECE = 1 << 14 };
  const uint64_t n = job->state.vertices;
#pragma omp parallel for schedule(static)
  for (uint64_t first = 0; first < n; first += PIECE) {
    memset(job->args.depths + first, -1, sbl_min(PIECE, n - first) * sizeof *job->args.depths);
    memset(job->args.parents + first, -1, sbl_min(PIECE, n - first) * sizeof *job->args.parents);
  }
  const uint32_t source = job->on.source;
  job->visited[source / 64] = 1ULL << source % 64;
  job->args.depths[source] = 0;
  job->args.parents[source] = sbl_id_of(job->args.names, source);
  return (sbl_frontier_size){1, job->on.graph->out_degrees[source]};
}

sbl_status sbl_bfs_cpu(void *context) {
  sbl_bfs_job *job = context;
  sbl_bfs_state *state = &job->state;
  sbl_edges *out = &job->args.frontier.out;
  uint64_t queued = 0;
  uint64_t spent = 0; // on levels that went up for want of the out-edges
  bool is_queued = false;
  sbl_bfs_advance(state, start(job));
  while (!state->progress.is_done && !sbl_cancelled()) {
    if (!state->is_bottom_up && !out->offsets) {
      spent += state->unexplored_edges + state->vertices / 8;
      if (spent > PASSES_IN_A_LAYOUT * job->on.graph->edges)
        SBL_TRY(sbl_traversal_edges(&job->on, SBL_OUT_EDGES, false, out));
    }
    bool goes_down = !state->is_bottom_up && out->offsets;
    if (goes_down && !is_queued) queue_last_level(job, &queued);
    is_queued = goes_down;
    sbl_frontier_size found = goes_down ? go_down(job, &queued) : go_up(job);
    state->bottom_up_levels += !goes_down && !state->is_bottom_up && found.vertices;
    sbl_bfs_advance(state, found);
  }
  return sbl_cancel_status();
}
