// Queued work runs only when something waits for it, so a missing synchronisation shows.
#pragma once

#include "cuda/driver_api.h"
#include "measure/counts.h"

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>

struct Queue {
  std::deque<std::function<CUresult()>> work;
  uint64_t queued, done;
};

// A place in a queue: all that was queued when it was taken.
struct Mark {
  std::shared_ptr<Queue> queue;
  uint64_t count;
  bool reached() const {
    return !queue || queue->done >= count;
  }
};

struct CUstream_st {
  std::shared_ptr<Queue> queue = std::make_shared<Queue>();
  bool is_blocking = true; // it and the default stream wait for each other
};

struct CUevent_st {
  struct Reading {
    double seconds;
    sbl_counts counts;
  };
  Mark mark;
  std::shared_ptr<Reading> reading;
};

namespace streams {

// The fault that has poisoned the context, which every later call returns.
extern CUresult sticky_error;

CUstream create(bool is_blocking);
void destroy(CUstream stream);
bool exists(CUstream stream);

// The null stream is the default one.
Mark enqueue(CUstream stream, std::function<CUresult()> work);
CUresult run_to(const Mark &mark);
CUresult finish(CUstream stream);
CUresult finish_all();

} // namespace streams
