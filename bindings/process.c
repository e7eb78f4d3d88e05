// Child processes, started with no shell. A child is killed when its object is closed.
#include "bindings/process.h"

#include "bindings/fields.h"
#include "bindings/native.h"
#include "bindings/object.h"
#include "bindings/options.h"
#include "core/cancel.h"
#include "core/clock.h"
#include "formats/output.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <omp.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const char metatable[] = "sbl.process";

enum { INPUT, MESSAGES, OUTPUT_READ, OUTPUT_WRITE, FILES };
enum { POLL_MILLISECONDS = 100 }; // another thread may take the signal that would end a wait

typedef struct {
  pid_t id; // 0 once it has been waited for
  int files[FILES];
  bool is_command; // it leads a group of processes, and its messages join its output
} process;

static void close_file(process *child, int which) {
  if (child->files[which] >= 0) close(child->files[which]);
  child->files[which] = -1;
}

static int reap(process *child) {
  int status = 0;
  while (waitpid(child->id, &status, 0) < 0 && errno == EINTR) {
  }
  child->id = 0;
  return status;
}

static int close_process(lua_State *L) {
  process *child = luaL_checkudata(L, 1, metatable);
  if (child->id) {
    kill(child->is_command ? -child->id : child->id, SIGKILL);
    reap(child);
  }
  for (int which = 0; which < FILES; which++)
    close_file(child, which);
  return 0;
}

// With --bind, OpenMP has pinned this thread to one place, and a child would inherit that.
static void allow_every_place(void) {
  cpu_set_t all;
  CPU_ZERO(&all);
  for (int place = 0; place < omp_get_num_places(); place++) {
    int processors[CPU_SETSIZE];
    int count = omp_get_place_num_procs(place);
    if (count > CPU_SETSIZE) return;
    omp_get_place_proc_ids(place, processors);
    for (int i = 0; i < count; i++)
      CPU_SET(processors[i], &all);
  }
  if (CPU_COUNT(&all)) sched_setaffinity(0, sizeof all, &all);
}

// Returns 0 or the error's number.
static int spawn(process *child, char **words, const char *folder, bool is_worker,
                 bool shows_messages) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, child->files[INPUT], STDIN_FILENO);
  if (!shows_messages)
    posix_spawn_file_actions_adddup2(
        &actions, child->files[child->is_command ? OUTPUT_WRITE : MESSAGES], STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, child->files[OUTPUT_WRITE],
                                   is_worker ? SBL_WORKER_REPLIES : STDOUT_FILENO);
  if (folder) posix_spawn_file_actions_addchdir_np(&actions, folder);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (child->is_command) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  char parent[16];
  snprintf(parent, sizeof parent, "%d", (int)getpid());
  if (is_worker) setenv(SBL_WORKER_VARIABLE, parent, 1);
  cpu_set_t own;
  bool knows_own = sched_getaffinity(0, sizeof own, &own) == 0;
  if (knows_own) allow_every_place();
  fflush(stdout);
  int error = posix_spawnp(&child->id, is_worker ? "/proc/self/exe" : words[0], &actions,
                           &attributes, words, environ);
  if (knows_own) sched_setaffinity(0, sizeof own, &own);
  unsetenv(SBL_WORKER_VARIABLE);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error) child->id = 0;
  return error;
}

// Input and messages are files in memory, so that neither side can block on a full pipe.
static int open_files(process *child, const char *input, size_t length) {
  child->files[INPUT] = memfd_create("input", MFD_CLOEXEC);
  child->files[MESSAGES] = memfd_create("messages", MFD_CLOEXEC);
  if (child->files[INPUT] < 0 || child->files[MESSAGES] < 0) return errno;
  if (pipe2(&child->files[OUTPUT_READ], O_CLOEXEC) != 0) return errno;
  int error = sbl_write_all(child->files[INPUT], input, length);
  lseek(child->files[INPUT], 0, SEEK_SET);
  return error;
}

// Gives the process, or nil and the reason.
static int start_process(lua_State *L) {
  static const char *const names[] = {"folder", "worker", "shows_messages", "command", NULL};
  luaL_checktype(L, 1, LUA_TTABLE);
  size_t length = 0;
  const char *input = luaL_checklstring(L, 2, &length);
  sbl_options given = sbl_check_options(L, 3, "start_process", names);
  bool is_worker = sbl_boolean_option(given, "worker", false);
  bool shows_messages = sbl_boolean_option(given, "shows_messages", is_worker);
  bool is_command = sbl_boolean_option(given, "command", false);
  const char *folder = sbl_push_option(given, "folder") ? sbl_check_string(L, -1, "folder") : NULL;
  size_t count = lua_rawlen(L, 1);
  if (count == 0) sbl_argument_error(L, "a process needs a program's name");
  char **words = lua_newuserdatauv(L, (count + 1) * sizeof *words, 0);
  for (size_t i = 0; i < count; i++) {
    lua_rawgeti(L, 1, (lua_Integer)i + 1);
    words[i] = (char *)sbl_check_string(L, -1, "a word of the command");
    lua_pop(L, 1);
  }
  words[count] = NULL;

  process *child = lua_newuserdatauv(L, sizeof *child, 0);
  *child = (process){0, {-1, -1, -1, -1}, is_command};
  luaL_setmetatable(L, metatable);
  int error = open_files(child, input, length);
  if (!error) error = spawn(child, words, folder, is_worker, shows_messages);
  close_file(child, OUTPUT_WRITE);
  if (!error) return 1;
  lua_pushnil(L);
  lua_pushstring(L, strerror(error));
  return 2;
}

static int read_output(lua_State *L) {
  process *child = luaL_checkudata(L, 1, metatable);
  double deadline = sbl_now() + luaL_optnumber(L, 2, INFINITY);
  struct pollfd output = {.fd = child->files[OUTPUT_READ], .events = POLLIN};
  while (poll(&output, 1, POLL_MILLISECONDS) <= 0) {
    sbl_check(L, sbl_cancel_status());
    if (sbl_now() < deadline) continue;
    lua_pushboolean(L, false);
    return 1;
  }
  char chunk[1 << 16];
  ssize_t length = read(output.fd, chunk, sizeof chunk);
  if (length < 0) sbl_raise_io(L, "read from", "a child process", errno);
  lua_pushlstring(L, chunk, (size_t)length);
  return length > 0;
}

static int wait_for_end(lua_State *L) {
  process *child = luaL_checkudata(L, 1, metatable);
  if (!child->id) sbl_argument_error(L, "the process has ended already");
  double start = sbl_now();
  double timeout = luaL_optnumber(L, 2, INFINITY);
  siginfo_t ended = {0}; // a command may close its output and go on
  while (child->is_command && waitid(P_PID, child->id, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
         !ended.si_pid) {
    sbl_check(L, sbl_cancel_status());
    lua_pushboolean(L, false);
    if (sbl_now() - start >= timeout) return 1;
    lua_pop(L, 1);
    usleep((useconds_t)fmin(20 + (sbl_now() - start) * 1e4, 1e4));
  }
  int status = reap(child);
  if (WIFSIGNALED(status)) {
    lua_pushnil(L);
    int number = WTERMSIG(status);
    lua_pushstring(L, strsignal(number));
    lua_pushboolean(L, number == SIGTERM || number == SIGINT || number == SIGHUP ||
                           number == SIGQUIT || number == SIGUSR1 || number == SIGUSR2);
    return 3;
  }
  char messages[4096];
  ssize_t length = pread(child->files[MESSAGES], messages, sizeof messages, 0);
  lua_pushinteger(L, WEXITSTATUS(status));
  lua_pushlstring(L, messages, length > 0 ? (size_t)length : 0);
  return 2;
}

void sbl_open_processes(lua_State *L) {
  static const luaL_Reg methods[] = {{"read", read_output},
                                     {"wait", wait_for_end},
                                     {"__close", close_process},
                                     {"__gc", close_process},
                                     {0}};
  luaL_newmetatable(L, metatable);
  luaL_setfuncs(L, methods, 0);
  lua_pushvalue(L, -1);
  lua_setfield(L, -2, "__index");
  lua_pop(L, 1);
  lua_pushcfunction(L, start_process);
  lua_setfield(L, -2, "start_process");
}
