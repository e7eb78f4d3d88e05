#include "measure/stopwatch.h"

#include "core/clock.h"
#include "core/threads.h"
#include "cuda/driver.h"

uint64_t sbl_host_laps;

// Each depth of timings within timings has its own events.
enum { DEPTHS = 4 };
static CUevent events_at[DEPTHS][SBL_STOPWATCH_LAPS];
static int depth;

sbl_status sbl_stopwatch_settle(sbl_stopwatch *watch) {
  CUevent *events = events_at[depth];
  int laps = watch->laps;
  watch->laps = 0;
  if (laps) SBL_TRY(SBL_DRIVER(cuEventSynchronize, events[laps - 1]));
  for (int lap = 1; lap < laps; lap++) {
    float milliseconds = 0;
    if (!watch->accounts[lap]) continue;
    SBL_TRY(SBL_DRIVER(cuEventElapsedTime, &milliseconds, events[lap - 1], events[lap]));
    *watch->accounts[lap] += milliseconds * 1e-3;
  }
  return SBL_OK;
}

static sbl_status record(sbl_stopwatch *watch, double *account) {
  CUevent *event = &events_at[depth][watch->laps];
  watch->accounts[watch->laps++] = account;
  if (!*event) SBL_TRY(SBL_DRIVER(cuEventCreate, event, 0));
  return SBL_DRIVER(cuEventRecord, *event, NULL);
}

sbl_status sbl_stopwatch_lap(sbl_stopwatch *watch, double *account) {
  if (watch->device == SBL_CPU) {
    double now = sbl_now();
    if (account) *account += now - watch->last;
    sbl_host_laps += account != NULL;
    watch->last = now;
    return SBL_OK;
  }
  SBL_TRY(record(watch, account));
  if (watch->laps < SBL_STOPWATCH_LAPS) return SBL_OK;
  SBL_TRY(sbl_stopwatch_settle(watch));
  return record(watch, NULL);
}

sbl_status sbl_time(sbl_device device, sbl_status (*work)(void *context), void *context,
                    double *seconds) {
  if (depth + 1 == DEPTHS) return sbl_fail(SBL_UNSUPPORTED, "measured calls are nested too deeply");
  sbl_stopwatch watch = {.device = device};
  double untimed = sbl_untimed_seconds;
  *seconds = 0;
  if (device == SBL_CPU) sbl_wake_threads();
  SBL_TRY(sbl_stopwatch_lap(&watch, NULL));
  depth++;
  sbl_status status = work(context);
  depth--;
  SBL_TRY(status);
  SBL_TRY(sbl_stopwatch_lap(&watch, seconds));
  SBL_TRY(sbl_stopwatch_settle(&watch));
  *seconds -= sbl_untimed_seconds - untimed;
  return SBL_OK;
}
