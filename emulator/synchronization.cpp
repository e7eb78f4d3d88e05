// Barriers, warp calls and __activemask.
#include "emulator/launch.h"

#include <cstdlib>
#include <cstring>

namespace {

// Parked lanes go on without a lane that spins for this long, which may be waiting for them.
constexpr unsigned PARKING_TURNS = 256;

template <typename Visit> void for_each_lane(Warp &warp, unsigned lanes, Visit visit) {
  for (; lanes; lanes &= lanes - 1)
    visit(warp.threads[__builtin_ctz(lanes)]);
}

uint64_t answer_for(Warp &warp, unsigned group, const Thread &asker) {
  if (asker.call == WarpCall::Shuffle) // from a lane that takes no part, the value is undefined
    return group >> asker.source_lane & 1 ? warp.threads[asker.source_lane].value : ~0ULL;
  if (asker.call == WarpCall::ReduceOr) {
    uint64_t bits = 0;
    for_each_lane(warp, group, [&](Thread &other) { bits |= other.value; });
    return bits;
  }
  uint64_t wanted = asker.call == WarpCall::Ballot ? 1 : asker.value;
  unsigned matching = 0;
  for_each_lane(warp, group,
                [&](Thread &other) { matching |= other.value == wanted ? other.bit() : 0; });
  return matching;
}

// Lanes that have exited need not take part. Only __syncwarp orders memory.
void try_to_complete(Warp &warp, const Thread &first) {
  unsigned group = first.mask & warp.live;
  if ((warp.in_call & group) != group) return;
  bool agree = true;
  for_each_lane(warp, group, [&](Thread &other) {
    agree &= other.mask == first.mask && other.call == first.call;
  });
  if (!agree) return;

  warp.in_call &= ~group;
  if (group == warp.live) warp.requests.converge();
  if (first.call == WarpCall::Sync) launch.time++;
  for_each_lane(warp, group, [&](Thread &thread) {
    if (first.call == WarpCall::Sync)
      for_each_lane(warp, group, [&](Thread &other) {
        warp.synced_at[thread.lane()][other.lane()] = launch.time;
      });
    else
      thread.answer = answer_for(warp, group, thread);
    make_ready(&thread);
  });
}

enum Convergence { WHOLE, SUBSET, SINGLE };

Convergence pick_convergence() {
  const char *forced = getenv("SBL_EMULATOR_ACTIVEMASK");
  if (!forced) return static_cast<Convergence>(random_below(3));
  if (strcmp(forced, "whole") == 0) return WHOLE;
  if (strcmp(forced, "subset") == 0) return SUBSET;
  if (strcmp(forced, "single") == 0) return SINGLE;
  fault("SBL_EMULATOR_ACTIVEMASK is whole, subset or single, not '%s'", forced);
}

// The hardware may run lanes that reach one instruction together, or in any smaller groups.
void release_parked(Warp &warp) {
  Convergence convergence = pick_convergence();
  while (warp.parked) {
    const Thread &first = warp.threads[__builtin_ctz(warp.parked)];
    unsigned group = 0;
    for_each_lane(warp, warp.parked,
                  [&](Thread &other) { group |= other.site == first.site ? other.bit() : 0; });
    if (convergence != WHOLE) group &= first.bit() | (convergence == SUBSET ? next_random() : 0);
    warp.parked &= ~group;
    for_each_lane(warp, group, [&](Thread &thread) {
      thread.answer = group;
      make_ready(&thread);
    });
  }
}

void release_parked_if_idle(Warp &warp) {
  if (warp.parked && (warp.in_call | warp.parked | warp.at_barrier) == warp.live)
    release_parked(warp);
}

uint64_t wait_for_answer(Thread &thread) {
  release_parked_if_idle(*thread.warp);
  wait_until_ready();
  return thread.answer;
}

} // namespace

void on_yield(Warp &warp) {
  if (warp.parked && ++warp.turns_since_parking > PARKING_TURNS) release_parked(warp);
}

void on_thread_exit(Thread &thread) {
  Warp &warp = *thread.warp;
  if (thread.block->at_barrier)
    fault("divergent barrier: this thread ends while others wait at __syncthreads()");
  thread.block->live--;
  warp.live &= ~thread.bit();
  for_each_lane(warp, warp.in_call, [&](Thread &waiting) {
    if (warp.in_call & waiting.bit()) try_to_complete(warp, waiting);
  });
  release_parked_if_idle(warp);
}

unsigned emulator_barrier(int site, bool predicate) {
  Thread &thread = *launch.thread;
  Block &block = *thread.block;
  if (block.live < block.size)
    fault("divergent barrier: other threads ended without reaching this __syncthreads()");
  if (block.at_barrier && block.barrier_site != site)
    fault("divergent barrier: other threads wait at a different __syncthreads()");
  block.barrier_site = site;
  block.barrier_votes += predicate;
  thread.warp->at_barrier |= thread.bit();
  if (++block.at_barrier == block.size) {
    block.barrier_time = ++launch.time;
    for (Thread *waiting = block.threads; waiting < block.threads + block.size; waiting++) {
      waiting->warp->at_barrier = 0;
      waiting->warp->requests.converge();
      waiting->answer = block.barrier_votes;
      make_ready(waiting);
    }
    block.at_barrier = block.barrier_votes = 0;
  }
  return static_cast<unsigned>(wait_for_answer(thread));
}

uint64_t emulator_warp_call(WarpCall call, unsigned mask, uint64_t value, unsigned source_lane) {
  Thread &thread = *launch.thread;
  if (!(mask & thread.bit())) fault("the mask 0x%08x leaves out the lane that calls with it", mask);
  thread.call = call;
  thread.mask = mask;
  thread.value = value;
  thread.source_lane = source_lane % WARP_LANES;
  thread.warp->in_call |= thread.bit();
  try_to_complete(*thread.warp, thread);
  return wait_for_answer(thread);
}

unsigned emulator_active_mask(int site) {
  Thread &thread = *launch.thread;
  if (!thread.warp->parked) thread.warp->turns_since_parking = 0;
  thread.site = site;
  thread.warp->parked |= thread.bit();
  return static_cast<unsigned>(wait_for_answer(thread));
}

void emulator_sleep() {
  if (launch.thread->warp->parked) release_parked(*launch.thread->warp);
  yield();
}
