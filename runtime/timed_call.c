#include "runtime/timed_call.h"

#include "bindings/errors.h"
#include "bindings/run.h"
#include "core/cancel.h"
#include "core/clock.h"
#include "core/device.h"
#include "core/run_queue.h"
#include "measure/stopwatch.h"
#include "runtime/signals.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

static const double LONGEST_TIMEOUT = 1e9;
enum { RESULTS = 3 }; // as many as os.execute gives

static int calls_in_progress;
static timer_t timer;
static double deadline = INFINITY; // the earliest of the calls in progress

// The signal goes to Lua's own thread, so none is under way once that has disarmed the timer.
static sbl_status make_timer(void) {
  static bool is_made;
  if (is_made) return SBL_OK;
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SBL_TIMEOUT_SIGNAL};
  event._sigev_un._tid = gettid();
  is_made = timer_create(CLOCK_MONOTONIC, &event, &timer) == 0;
  return is_made ? SBL_OK : sbl_fail(SBL_IO, "cannot make a timer: %s", strerror(errno));
}

static void set_deadline(double when) {
  struct itimerspec setting = {0};
  deadline = when;
  when += sbl_untimed_seconds;
  if (isfinite(when))
    setting.it_value = (struct timespec){(time_t)when, (long)((when - floor(when)) * 1e9)};
  timer_settime(timer, TIMER_ABSTIME, &setting, NULL);
}

static int raise_status(lua_State *L) {
  sbl_raise(L, (sbl_status)lua_tointeger(L, 1));
}

static void replace_with_error(lua_State *L, sbl_status status) {
  lua_settop(L, 1);
  lua_pushcfunction(L, raise_status);
  lua_pushinteger(L, status);
  lua_pcall(L, 1, 1, 0);
}

// lib/meta/native.lua lists what it returns. An interrupt, or the time-out of an enclosing call, is
// raised instead.
static int timed_call(lua_State *L) {
  bool has_timeout = !lua_isnil(L, 1);
  double timeout = fmin(luaL_optnumber(L, 1, 0), LONGEST_TIMEOUT);
  double outer_deadline = deadline;
  luaL_checktype(L, 2, LUA_TFUNCTION);
  if (has_timeout) sbl_check(L, make_timer());
  sbl_status status = sbl_synchronize();
  if (has_timeout) set_deadline(fmin(outer_deadline, sbl_timed_clock() + timeout));

  calls_in_progress++;
  uint64_t laps = sbl_host_laps;
  sbl_waits waits;
  sbl_read_waits(&waits);
  double start = sbl_timed_clock();
  bool ok = sbl_pcall_script(L, lua_gettop(L) - 2, RESULTS) == LUA_OK;
  if (status == SBL_OK) status = sbl_synchronize();
  double seconds = sbl_timed_clock() - start;
  double waited = sbl_longest_wait(&waits);
  calls_in_progress--;

  if (has_timeout) set_deadline(INFINITY);
  bool timed_out = has_timeout && sbl_cancel_reason == SBL_TIMEOUT;
  if (timed_out) sbl_cancel_clear(SBL_TIMEOUT);
  if (has_timeout) set_deadline(outer_deadline); // which fires at once if it has passed
  sbl_check(L, sbl_cancel_status());
  if (timed_out)
    replace_with_error(L, sbl_fail(SBL_TIMEOUT, "timed out after %g s", timeout));
  else if (ok && status != SBL_OK)
    replace_with_error(L, status);
  lua_settop(L, 1 + RESULTS);
  lua_pushnumber(L, seconds);
  lua_pushboolean(L, ok && !timed_out && status == SBL_OK);
  lua_rotate(L, 2, 2);
  lua_pushnumber(L, waited);
  lua_pushboolean(L, sbl_host_laps != laps);
  return RESULTS + 4;
}

// Calls a function with the clock of the samples and their time-outs stopped.
static int untimed_call(lua_State *L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  double held = deadline;
  double before = sbl_untimed_seconds;
  double start = sbl_now();
  if (isfinite(held)) set_deadline(INFINITY);
  int outcome = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0);
  sbl_untimed_seconds = before + sbl_now() - start;
  if (isfinite(held)) set_deadline(held);
  return outcome == LUA_OK ? lua_gettop(L) : lua_error(L);
}

bool sbl_in_timed_call(void) {
  return calls_in_progress > 0;
}

static int in_timed_call(lua_State *L) {
  lua_pushboolean(L, sbl_in_timed_call());
  return 1;
}

// As Ctrl-C does.
static int interrupt(lua_State *L) {
  (void)L;
  raise(SIGINT);
  return 0;
}

void sbl_open_timed_call(lua_State *L) {
  static const luaL_Reg functions[] = {{"timed_call", timed_call},
                                       {"untimed_call", untimed_call},
                                       {"in_timed_call", in_timed_call},
                                       {"interrupt", interrupt},
                                       {0}};
  luaL_setfuncs(L, functions, 0);
}
