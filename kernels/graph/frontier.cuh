// A search by rounds on a GPU. A launch does one round with its whole grid. The block that finishes
// last advances the state, and then does the following rounds by itself while they are small. The
// host queues launches in batches, so no round waits for it.
#pragma once

#include "cuda/kernel.cuh"
#include "graph/traversal_args.h"

// The threads that share a round, which are whole warps.
struct Team {
  sbl_u64 thread, threads;
};

__device__ inline unsigned long long *as_word(sbl_u64 *address) {
  return reinterpret_cast<unsigned long long *>(address);
}

// One thread's part in a round: it reads this round's queue, and adds to the next one's.
class Round {
public:
  __device__ Round(const sbl_frontier &frontier, const sbl_progress &progress, Team team)
      : team(team), frontier(frontier), progress(progress) {}

  // At most once a round for each vertex.
  __device__ void push(sbl_u32 vertex) {
    sbl_u64 degree = frontier.out.offsets[vertex + 1] - frontier.out.offsets[vertex];
    vertices++;
    edges += degree;
    // Adding a constant lets the compiler make one atomic of a warp's.
    sbl_u64 items = (degree + SBL_ITEM_EDGES - 1) / SBL_ITEM_EDGES;
    sbl_u64 at = 0;
    if (items == 1) at = atomicAdd(as_word(&frontier.found->items), 1ULL);
    if (items > 1) at = atomicAdd(as_word(&frontier.found->items), items);
    for (sbl_u64 piece = 0; piece < items; piece++)
      queue(progress.round + 1)[at + piece] = piece << 32 | vertex;
  }

  // Calls visit(vertex, edge) for each edge out of the frontier. A warp takes up to 32 items, and
  // deals all their edges round its lanes (Merrill, Garland and Grimshaw, 2012).
  template <typename Visit> __device__ void expand(Visit visit) {
    const unsigned lane = threadIdx.x % WARP;
    const sbl_u64 items = progress.size.items;
    const sbl_u64 warps = team.threads / WARP;
    const sbl_u64 share = min(static_cast<sbl_u64>(WARP), (items + warps - 1) / warps);
    for (sbl_u64 first = team.thread / WARP * share; first < items; first += warps * share) {
      sbl_u32 vertex = 0;
      sbl_u32 count = 0;
      sbl_u64 edge = 0;
      if (lane < share && first + lane < items) {
        sbl_u64 item = __ldcg(queue(progress.round) + first + lane);
        vertex = static_cast<sbl_u32>(item);
        edge = frontier.out.offsets[vertex] + (item >> 32) * SBL_ITEM_EDGES;
        count = static_cast<sbl_u32>(
            min(frontier.out.offsets[vertex + 1] - edge, static_cast<sbl_u64>(SBL_ITEM_EDGES)));
      }
      sbl_u32 through = count; // the edges of this lane and those before it
      for (unsigned by = 1; by < WARP; by *= 2) {
        sbl_u32 earlier = __shfl_up_sync(ALL_LANES, through, by);
        if (lane >= by) through += earlier;
      }
      edge -= through - count;
      const sbl_u32 total = __shfl_sync(ALL_LANES, through, WARP - 1);
      for (sbl_u32 nth = lane; nth - lane < total; nth += WARP) {
        int owner = 0;
        for (int step = WARP / 2; step > 0; step /= 2)
          if (__shfl_sync(ALL_LANES, through, owner + step - 1) <= nth) owner += step;
        sbl_u32 from = __shfl_sync(ALL_LANES, vertex, owner);
        sbl_u64 along = __shfl_sync(ALL_LANES, edge, owner) + nth;
        if (nth < total) visit(from, along);
      }
    }
  }

  // Every thread of the block calls this last.
  __device__ void finish() {
    if (!__syncthreads_or(vertices > 0)) return;
    auto add = [](sbl_u64 a, sbl_u64 b) { return a + b; };
    vertices = block_join(vertices, add);
    edges = block_join(edges, add);
    if (threadIdx.x > 0) return;
    atomicAdd(as_word(&frontier.found->vertices), vertices);
    atomicAdd(as_word(&frontier.found->edges), edges);
  }

  const Team team;

private:
  __device__ sbl_u64 *queue(sbl_u64 round) const {
    return frontier.queues + round % 2 * frontier.capacity;
  }

  const sbl_frontier &frontier;
  const sbl_progress &progress;
  sbl_u64 vertices = 0, edges = 0;
};

// `work(state, round)` is every thread's part in a round. One thread calls `advance(state, found)`
// after it, which gives the number of edges or vertices that the next round will look at.
template <typename State, typename Work, typename Advance>
__device__ void run_rounds(const sbl_frontier &frontier, Work work, Advance advance) {
  constexpr sbl_u64 SMALL_ROUND = 4 * SBL_FRONTIER_BLOCK;
  constexpr unsigned MOST_ROUNDS = 1024; // so that Ctrl-C is not kept waiting
  __shared__ State state;
  __shared__ bool goes_on;
  if (threadIdx.x == 0) state = *static_cast<State *>(frontier.state);
  __syncthreads();
  if (state.progress.is_done) return;
  for (unsigned rounds = 0;; rounds++) {
    Round round(frontier, state.progress,
                rounds ? Team{threadIdx.x, blockDim.x} : Team{grid_thread(), grid_threads()});
    work(state, round);
    round.finish();
    __threadfence(); // the round's stores are visible before the count that announces them
    __syncthreads();
    if (threadIdx.x == 0) {
      goes_on = rounds > 0 || atomicAdd(frontier.finished_blocks, 1U) == gridDim.x - 1;
      __threadfence(); // and the other blocks' stores are read only after that count
      if (goes_on) {
        sbl_frontier_size *found = frontier.found;
        sbl_u64 next = advance(state, sbl_frontier_size{atomicExch(as_word(&found->vertices), 0ULL),
                                                        atomicExch(as_word(&found->edges), 0ULL),
                                                        atomicExch(as_word(&found->items), 0ULL)});
        goes_on = !state.progress.is_done && next <= SMALL_ROUND && rounds < MOST_ROUNDS;
        if (!goes_on) {
          *static_cast<State *>(frontier.state) = state;
          *frontier.finished_blocks = 0;
        }
      }
    }
    __syncthreads();
    if (!goes_on) return;
  }
}
