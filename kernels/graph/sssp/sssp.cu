// Delta-stepping on a GPU, with two buckets: near and far (Davidson, Baxter, Garland and Owens,
// 2014). Distances are not negative, so their bits order as they do.
#include "graph/frontier.cuh"
#include "graph/sssp/args.h"

constexpr sbl_u64 UNREACHED = 0x7ff0000000000000UL;

static __device__ double as_distance(sbl_u64 bits) {
  double distance = 0;
  memcpy(&distance, &bits, sizeof distance);
  return distance;
}

class Relaxer {
public:
  __device__ Relaxer(const sbl_sssp_args &args, const sbl_sssp_state &state, Round &round)
      : args(args), state(state), round(round), bits(reinterpret_cast<sbl_u64 *>(args.distances)) {}

  __device__ void start() {
    for (sbl_u64 v = round.team.thread; v < args.frontier.vertices; v += round.team.threads) {
      bits[v] = v == args.frontier.source ? 0 : UNREACHED;
      args.queued_in[v] = 0;
      if (v == args.frontier.source) round.push(args.frontier.source);
    }
  }

  __device__ void relax() {
    const sbl_edges &out = args.frontier.out;
    const auto stamp = static_cast<sbl_u32>(state.progress.round);
    round.expand([&](sbl_u32 u, sbl_u64 edge) {
      sbl_u32 v = __ldg(out.neighbours + edge);
      double length = as_distance(__ldcg(bits + u)) + (out.weights ? __ldg(out.weights + edge) : 1);
      auto wanted = static_cast<sbl_u64>(__double_as_longlong(length));
      if (wanted >= __ldcg(bits + v)) return;
      sbl_u64 old = atomicMin(as_word(bits + v), wanted);
      if (wanted >= old) return;
      if (length <= state.limit) {
        if (atomicExch(args.queued_in + v, stamp) != stamp) round.push(v);
        return;
      }
      least = min(least, wanted);
      if (old == UNREACHED)
        pile(state.splits)[state.far_count + far_place()] = v; // else it is there
    });
  }

  // A vertex within the last limit has been through the frontier since it joined the pile.
  __device__ void split() {
    for (sbl_u64 i = round.team.thread; i < state.far_count; i += round.team.threads) {
      sbl_u32 v = __ldcg(pile(state.splits) + i);
      sbl_u64 own = __ldcg(bits + v);
      if (as_distance(own) > state.limit) {
        least = min(least, own);
        pile(state.splits + 1)[far_place()] = v;
      } else if (as_distance(own) > state.last_limit) {
        round.push(v);
      }
    }
  }

  __device__ void finish() {
    if (!__syncthreads_or(least != UNREACHED)) return;
    least = block_join(least, [](sbl_u64 a, sbl_u64 b) { return min(a, b); });
    if (threadIdx.x == 0) atomicMax(as_word(&args.far->least), ~least);
  }

private:
  __device__ sbl_u32 *pile(sbl_u64 splits) const {
    return args.piles + splits % 2 * args.frontier.vertices;
  }

  __device__ sbl_u64 far_place() const {
    return atomicAdd(as_word(&args.far->added), 1ULL);
  }

  const sbl_sssp_args &args;
  const sbl_sssp_state &state;
  Round &round;
  sbl_u64 *const bits;
  sbl_u64 least = UNREACHED;
};

static __device__ sbl_u64 advance(sbl_far_tally *far, sbl_sssp_state &state,
                                  sbl_frontier_size found) {
  sbl_u64 added = atomicExch(as_word(&far->added), 0ULL);
  state.far_count = added + (state.is_splitting ? 0 : state.far_count);
  state.splits += state.is_splitting;
  state.progress.size = found;
  state.progress.round++;
  state.is_splitting = found.items == 0;
  if (!state.is_splitting) return found.edges;
  state.progress.is_done = state.far_count == 0;
  state.last_limit = state.limit;
  state.limit = as_distance(~atomicExch(as_word(&far->least), 0ULL)) + state.delta;
  return state.far_count;
}

SBL_KERNEL(sssp_rounds, sbl_sssp_args) {
  run_rounds<sbl_sssp_state>(
      args.frontier,
      [&](const sbl_sssp_state &state, Round &round) {
        Relaxer relaxer(args, state, round);
        if (state.progress.round == 0)
          relaxer.start();
        else if (state.is_splitting)
          relaxer.split();
        else
          relaxer.relax();
        relaxer.finish();
      },
      [&](sbl_sssp_state &state, sbl_frontier_size found) {
        return advance(args.far, state, found);
      });
}
