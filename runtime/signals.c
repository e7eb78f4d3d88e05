#include "runtime/signals.h"

#include "bindings/errors.h"
#include "core/cancel.h"
#include "core/clock.h"
#include "runtime/command_line.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

// timeout(1) and some launchers send one Ctrl-C twice: to the process and to its group.
static const double SAME_PRESS_SECONDS = 0.25;

static lua_State *_Atomic running; // hooks belong to a coroutine, so the current one is tracked

static void raise_if_cancelled(lua_State *L, lua_Debug *frame) {
  (void)frame;
  if (!sbl_cancelled()) lua_sethook(L, NULL, 0, 0);
  sbl_check(L, sbl_cancel_status());
}

static void hook_running(void) {
  lua_State *L = running;
  if (L && sbl_cancelled()) lua_sethook(L, raise_if_cancelled, LUA_MASKCOUNT, 1);
}

static void on_interrupt(int signal_number) {
  static double first_press;
  (void)signal_number;
  if (sbl_cancel_reason != SBL_INTERRUPT)
    first_press = sbl_now();
  else if (sbl_now() - first_press > SAME_PRESS_SECONDS)
    _exit(SBL_EXIT_INTERRUPT);
  sbl_cancel_request(SBL_INTERRUPT);
  hook_running();
}

static void on_alarm(int signal_number) {
  (void)signal_number;
  sbl_cancel_request(SBL_TIMEOUT);
  hook_running();
}

// A write to any other pipe fails with an error of its own.
static void on_broken_pipe(int signal_number) {
  struct pollfd output = {.fd = STDOUT_FILENO};
  int error = errno;
  (void)signal_number;
  if (poll(&output, 1, 0) == 1) sbl_cancel_request(SBL_IO);
  hook_running();
  errno = error;
}

// Calls upvalue 1, which runs the coroutine in upvalue 2 or else in the first argument.
static int enter_coroutine(lua_State *L) {
  int where = lua_isthread(L, lua_upvalueindex(2)) ? lua_upvalueindex(2) : 1;
  luaL_checktype(L, where, LUA_TTHREAD);
  lua_pushvalue(L, where); // kept below the call, so that it outlives its time as `running`
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_rotate(L, 1, 2);
  running = lua_tothread(L, 1);
  hook_running();
  int outcome = lua_pcall(L, lua_gettop(L) - 2, LUA_MULTRET, 0);
  running = L;
  hook_running();
  return outcome == LUA_OK ? lua_gettop(L) - 1 : lua_error(L);
}

static int wrap_coroutine(lua_State *L) {
  lua_settop(L, 1);
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_insert(L, 1);
  lua_call(L, 1, 1);
  lua_getupvalue(L, 1, 1); // the coroutine that Lua's own wrapper holds
  lua_pushcclosure(L, enter_coroutine, 2);
  return 1;
}

void sbl_install_signals(lua_State *L) {
  lua_getglobal(L, "coroutine");
  lua_getfield(L, -1, "resume");
  lua_pushcclosure(L, enter_coroutine, 1);
  lua_setfield(L, -2, "resume");
  lua_getfield(L, -1, "wrap");
  lua_pushcclosure(L, wrap_coroutine, 1);
  lua_setfield(L, -2, "wrap");
  lua_pop(L, 1);

  running = L;
  struct sigaction action = {.sa_handler = on_interrupt}; // no SA_RESTART: a waiting read must end
  sigaction(SIGINT, &action, NULL);
  action.sa_handler = on_alarm;
  sigaction(SBL_TIMEOUT_SIGNAL, &action, NULL);
  action.sa_handler = on_broken_pipe;
  sigaction(SIGPIPE, &action, NULL);
  signal(SIGXFSZ, SIG_IGN); // a file past its size limit is then an `io` error
}

void sbl_detach_signals(void) {
  if (running) lua_sethook(running, NULL, 0, 0);
  running = NULL;
}

void sbl_forget_interrupt(void) {
  sbl_cancel_clear(SBL_INTERRUPT);
}
