// The driver API: streams and events.
#include "core/clock.h"
#include "emulator/counts.h"
#include "emulator/entry.h"

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  ENTER(CONTEXT);
  *stream = streams::create(!(flags & CU_STREAM_NON_BLOCKING));
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy_v2(CUstream stream) {
  ENTER(CONTEXT);
  REQUIRE(stream && streams::exists(stream), "no such stream");
  streams::destroy(stream);
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
  ENTER(CONTEXT);
  REQUIRE_STREAM(stream);
  return streams::finish(stream);
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  ENTER(CONTEXT);
  REQUIRE(event && flags == 0, "it needs an event, and flags of 0");
  REQUIRE_STREAM(stream);
  streams::enqueue(stream, [mark = event->mark] { return streams::run_to(mark); });
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
  static std::deque<CUevent_st> events;
  ENTER(CONTEXT);
  REQUIRE(flags == 0, "only default events are emulated");
  *event = &events.emplace_back();
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  ENTER(CONTEXT);
  REQUIRE(event, "there is no event");
  REQUIRE_STREAM(stream);
  event->reading = std::make_shared<CUevent_st::Reading>();
  event->mark = queue_work(stream, [reading = event->reading] { *reading = {sbl_now(), counted}; });
  return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event) {
  ENTER(CONTEXT);
  REQUIRE(event, "there is no event");
  return streams::run_to(event->mark);
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent stop) {
  ENTER(CONTEXT);
  if (!start || !stop || !start->reading || !stop->reading) return CUDA_ERROR_INVALID_HANDLE;
  if (!start->mark.reached() || !stop->mark.reached()) return CUDA_ERROR_NOT_READY;
  *milliseconds = static_cast<float>((stop->reading->seconds - start->reading->seconds) * 1e3);
  return CUDA_SUCCESS;
}

// sbl knows the emulator by this.
EMULATOR_EXPORT void emulator_add_counts(sbl_counts *sum, CUevent start, CUevent stop) {
  sbl_add_counts(sum, &start->reading->counts, &stop->reading->counts);
}

int emulator_queue_library_call(const char *name, const char *(*work)(void *), void *context,
                                void (*release)(void *)) {
  std::shared_ptr<void> owned(context, release);
  if (CUresult error = check_entry(name, CONTEXT)) return error;
  streams::enqueue(nullptr, [=] {
    counted.library_calls++;
    const char *wrong = work(owned.get());
    return wrong ? refuse(name, wrong, CUDA_ERROR_ILLEGAL_ADDRESS) : CUDA_SUCCESS;
  });
  return CUDA_SUCCESS;
}
