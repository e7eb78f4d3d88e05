// Breadth-first search on a GPU. Both directions fill the queue, so switching costs nothing.
#include "graph/bfs/args.h"
#include "graph/frontier.cuh"

static __device__ void start(const sbl_bfs_args &args, Round &round) {
  for (sbl_u64 v = round.team.thread; v < args.frontier.vertices; v += round.team.threads) {
    bool is_source = v == args.frontier.source;
    args.depths[v] = is_source ? 0 : -1;
    args.parents[v] = is_source ? sbl_id_of(args.names, args.frontier.source) : -1;
    if (is_source) round.push(args.frontier.source);
  }
}

static __device__ void go_down(const sbl_bfs_args &args, Round &round, int depth) {
  round.expand([&](sbl_u32 u, sbl_u64 edge) {
    sbl_u32 v = __ldg(args.frontier.out.neighbours + edge);
    if (__ldcg(args.depths + v) >= 0 || atomicCAS(args.depths + v, -1, depth) >= 0) return;
    args.parents[v] = sbl_id_of(args.names, u);
    round.push(v);
  });
}

// The first edge from `e` on that comes from the frontier, or else `end`.
static __device__ sbl_u64 find_parent(const sbl_bfs_args &args, int depth, sbl_u64 e, sbl_u64 end) {
  while (e < end && __ldcg(args.depths + __ldg(args.in.neighbours + e)) != depth - 1)
    e++;
  return e;
}

// A thread tries a vertex's first edges, and then its whole warp tries the rest.
static __device__ void go_up(const sbl_bfs_args &args, Round &round, int depth) {
  constexpr sbl_u64 OWN_EDGES = 16;
  const unsigned lane = threadIdx.x % WARP;
  for (sbl_u64 v = round.team.thread; v - lane < args.frontier.vertices; v += round.team.threads) {
    bool is_open = v < args.frontier.vertices && __ldcg(args.depths + v) < 0;
    sbl_u64 e = is_open ? args.in.offsets[v] : 0;
    const sbl_u64 end = is_open ? args.in.offsets[v + 1] : 0;
    const sbl_u64 own_end = min(e + OWN_EDGES, end);
    e = find_parent(args, depth, e, own_end);
    for (unsigned waiting = __ballot_sync(ALL_LANES, e == own_end && e < end); waiting;
         waiting &= waiting - 1) {
      const int owner = __ffs(static_cast<int>(waiting)) - 1;
      const sbl_u64 stop = __shfl_sync(ALL_LANES, end, owner);
      sbl_u64 at = __shfl_sync(ALL_LANES, e, owner);
      for (; at < stop; at += WARP) {
        sbl_u64 next = min(at + lane + 1, stop);
        unsigned hits = __ballot_sync(ALL_LANES, find_parent(args, depth, at + lane, next) < next);
        if (!hits) continue;
        at += __ffs(static_cast<int>(hits)) - 1;
        break;
      }
      if (static_cast<int>(lane) == owner) e = at;
    }
    if (e >= end) continue;
    args.depths[v] = depth;
    args.parents[v] = sbl_id_of(args.names, args.in.neighbours[e]);
    round.push(static_cast<sbl_u32>(v));
  }
}

SBL_KERNEL(bfs_rounds, sbl_bfs_args) {
  run_rounds<sbl_bfs_state>(
      args.frontier,
      [&](const sbl_bfs_state &state, Round &round) {
        int depth = static_cast<int>(state.progress.round);
        if (depth == 0)
          start(args, round);
        else if (state.is_bottom_up)
          go_up(args, round, depth);
        else
          go_down(args, round, depth);
      },
      [](sbl_bfs_state &state, sbl_frontier_size found) {
        sbl_bfs_advance(&state, found);
        return state.is_bottom_up ? state.vertices : found.edges;
      });
}
