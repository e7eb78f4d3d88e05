#include "runtime/worker.h"

#include "bindings/fields.h"
#include "bindings/native.h"
#include "bindings/process.h"
#include "runtime/command_line.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

static int hidden_output = -1;

bool sbl_become_worker(void) {
  const char *parent = getenv(SBL_WORKER_VARIABLE);
  if (!parent) return false;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (strtol(parent, NULL, 10) != getppid()) _exit(SBL_EXIT_ERROR); // it has died already
  unsetenv(SBL_WORKER_VARIABLE);
  fcntl(SBL_WORKER_REPLIES, F_SETFD, FD_CLOEXEC);
  hidden_output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  if (nowhere < 0 || dup2(nowhere, STDOUT_FILENO) < 0) _exit(SBL_EXIT_ERROR);
  close(nowhere);
  return true;
}

bool sbl_is_worker(void) {
  return hidden_output >= 0;
}

static int show_worker_output(lua_State *L) {
  (void)L;
  fflush(stdout);
  if (hidden_output >= 0) dup2(hidden_output, STDOUT_FILENO);
  return 0;
}

void sbl_open_worker(lua_State *L) {
  lua_pushcfunction(L, show_worker_output);
  lua_setfield(L, -2, "show_worker_output");
  sbl_set_integer(L, "worker_replies", SBL_WORKER_REPLIES);
}
