#include "emulator/streams.h"

#include "emulator/device_memory.h"

#include <algorithm>
#include <vector>

namespace streams {

CUresult sticky_error;

namespace {

CUstream_st default_stream;
std::vector<CUstream> created;

Mark end_of(const CUstream_st &stream) {
  return {stream.queue, stream.queue->queued};
}

void push(CUstream_st &stream, std::function<CUresult()> work) {
  stream.queue->work.push_back(std::move(work));
  stream.queue->queued++;
}

void wait_for(CUstream_st &stream, const CUstream_st &other) {
  if (Mark mark = end_of(other); !mark.reached()) push(stream, [mark] { return run_to(mark); });
}

} // namespace

CUstream create(bool is_blocking) {
  created.push_back(new CUstream_st);
  created.back()->is_blocking = is_blocking;
  return created.back();
}

void destroy(CUstream stream) {
  finish(stream);
  created.erase(std::find(created.begin(), created.end(), stream));
  delete stream;
}

bool exists(CUstream stream) {
  return !stream || std::count(created.begin(), created.end(), stream);
}

Mark enqueue(CUstream stream, std::function<CUresult()> work) {
  if (stream && stream->is_blocking) wait_for(*stream, default_stream);
  for (CUstream other : created)
    if (!stream && other->is_blocking) wait_for(default_stream, *other);
  CUstream_st &target = stream ? *stream : default_stream;
  push(target, std::move(work));
  return end_of(target);
}

CUresult run_to(const Mark &mark) {
  if (mark.reached()) return sticky_error;
  device_memory::Unlocked unlocked;
  while (!sticky_error && !mark.reached()) {
    std::function<CUresult()> work = std::move(mark.queue->work.front());
    mark.queue->work.pop_front();
    sticky_error = work();
    mark.queue->done++;
  }
  return sticky_error;
}

CUresult finish(CUstream stream) {
  return run_to(enqueue(stream, [] { return CUDA_SUCCESS; }));
}

// The newest first, which is the order least likely to hide a missing dependency.
CUresult finish_all() {
  for (auto stream = created.rbegin(); stream != created.rend(); ++stream)
    run_to(end_of(**stream));
  return run_to(end_of(default_stream));
}

} // namespace streams
