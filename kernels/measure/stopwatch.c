#include "measure/stopwatch.h"

#include "core/clock.h"
#include "core/threads.h"
#include "cuda/launch.h"
#include "measure/harness_args.h"

#include <math.h>

uint64_t sbl_host_laps;

// Each depth of timings within timings has its own events.
enum { DEPTHS = 4 };
static CUevent events_at[DEPTHS][SBL_STOPWATCH_LAPS];
static int depth;

static const double IDLE_SECONDS = 0.5, WARMING_SECONDS = 0.1;
static double last_busy = -1e9;

// An idle GPU lowers its clocks, and takes tens of milliseconds to raise them.
static sbl_status warm_clocks(void) {
  enum { BLOCK = 256, STEPS = 1 << 16 };
  double start = sbl_now();
  if (start - last_busy < IDLE_SECONDS) return SBL_OK;
  bool is_emulated = sbl_cuda_gpu()->is_emulated;
  CUfunction kernel = NULL;
  uint32_t blocks = 0;
  SBL_TRY(sbl_synchronize());
  start = sbl_now();
  SBL_TRY(sbl_cuda_find("harness", "warm_clocks", NULL, &kernel));
  SBL_TRY(sbl_cuda_resident_blocks(kernel, BLOCK, &blocks));
  do {
    SBL_TRY(sbl_cuda_launch(kernel, blocks, BLOCK, &(sbl_warming_args){is_emulated ? 1 : STEPS}));
    SBL_TRY(sbl_synchronize());
  } while (!is_emulated && sbl_now() - start < WARMING_SECONDS);
  last_busy = is_emulated ? 1e300 : sbl_now();
  sbl_untimed_seconds += sbl_now() - start;
  return SBL_OK;
}

static sbl_status close_gate(void) {
  static CUfunction kernel;
  const volatile uint64_t *opened = NULL;
  uint64_t number = 0;
  if (!kernel) SBL_TRY(sbl_cuda_find("harness", "wait_at_gate", NULL, &kernel));
  SBL_TRY(sbl_cuda_next_gate(&opened, &number));
  return sbl_cuda_launch(kernel, 1, 1, &(sbl_gate_args){(const sbl_u64 *)opened, number});
}

sbl_status sbl_stopwatch_settle(sbl_stopwatch *watch) {
  CUevent *events = events_at[depth];
  int laps = watch->laps;
  watch->laps = 0;
  if (!laps) return SBL_OK;
  sbl_cuda_open_gates();
  SBL_TRY(SBL_DRIVER(cuEventSynchronize, events[laps - 1]));
  last_busy = fmax(last_busy, sbl_now());
  for (int lap = 1; lap < laps; lap++) {
    float milliseconds = 0;
    if (!watch->accounts[lap]) continue;
    SBL_TRY(SBL_DRIVER(cuEventElapsedTime, &milliseconds, events[lap - 1], events[lap]));
    *watch->accounts[lap] += milliseconds * 1e-3;
    if (sbl_driver.emulator_add_counts)
      sbl_driver.emulator_add_counts(&watch->counts, events[lap - 1], events[lap]);
  }
  return SBL_OK;
}

static sbl_status record(sbl_stopwatch *watch, double *account) {
  CUevent *event = &events_at[depth][watch->laps];
  if (!*event) SBL_TRY(SBL_DRIVER(cuEventCreate, event, 0));
  if (watch->laps == 0 && depth == 0) { // within another timing, the gate would count
    SBL_TRY(warm_clocks());
    SBL_TRY(close_gate());
  }
  watch->accounts[watch->laps++] = account;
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
                    double *seconds, sbl_counts *counts) {
  if (device == SBL_CPU) sbl_wake_threads();
  return sbl_time_as_it_is(device, work, context, seconds, counts);
}

sbl_status sbl_time_as_it_is(sbl_device device, sbl_status (*work)(void *context), void *context,
                             double *seconds, sbl_counts *counts) {
  if (depth + 1 == DEPTHS) return sbl_fail(SBL_UNSUPPORTED, "measured calls are nested too deeply");
  sbl_stopwatch watch = {.device = device};
  *seconds = 0;
  SBL_TRY(sbl_stopwatch_lap(&watch, NULL));
  double untimed = sbl_untimed_seconds;
  depth++;
  sbl_status status = work(context);
  depth--;
  SBL_TRY(status);
  SBL_TRY(sbl_stopwatch_lap(&watch, seconds));
  SBL_TRY(sbl_stopwatch_settle(&watch));
  *seconds = fmax(*seconds - (sbl_untimed_seconds - untimed), 0);
  if (counts) *counts = watch.counts;
  return SBL_OK;
}
