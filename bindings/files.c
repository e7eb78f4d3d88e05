// What Lua's own io library lacks: folders, and files that appear whole or not at all.
#include "bindings/native.h"
#include "bindings/options.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

_Noreturn static void raise_io(lua_State *L, const char *action, const char *path, int error) {
  sbl_raise(L, sbl_fail(SBL_IO, "cannot %s %s: %s", action, path, strerror(error)));
}

// Makes the folders above it too. Returns false if it was there already.
static int make_folder(lua_State *L) {
  const char *path = sbl_check_string(L, 1, "a folder's path");
  for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
    if (slash[strspn(slash, "/")]) mkdir(lua_pushlstring(L, path, (size_t)(slash - path)), 0777);
    lua_settop(L, 1);
  }
  bool is_new = mkdir(path, 0777) == 0;
  int error = errno;
  struct stat facts;
  if (stat(path, &facts) != 0 || !S_ISDIR(facts.st_mode))
    raise_io(L, "make the folder", path, error);
  lua_pushboolean(L, is_new);
  return 1;
}

// Returns 0 or the error's number, and closes the file either way.
static int write_and_close(int file, const char *text, size_t length, bool sync) {
  int error = file < 0 ? errno : 0;
  for (size_t done = 0; !error && done < length;) {
    ssize_t written = write(file, text + done, length - done);
    if (written >= 0)
      done += (size_t)written;
    else if (errno != EINTR)
      error = errno;
  }
  if (!error && sync && fsync(file) != 0) error = errno;
  if (file >= 0 && close(file) != 0 && !error) error = errno;
  return error;
}

static int write_file(lua_State *L) {
  const char *path = sbl_check_string(L, 1, "a file's path");
  size_t length = 0;
  const char *text = luaL_checklstring(L, 2, &length);
  struct stat facts;
  bool exists = stat(path, &facts) == 0;
  int error = 0;
  if (exists && !S_ISREG(facts.st_mode)) { // a pipe or a device must not be replaced
    error = write_and_close(open(path, O_WRONLY | O_CLOEXEC), text, length, false);
  } else {
    char resolved[PATH_MAX];
    const char *target = realpath(path, resolved) ? resolved : path; // a link stays a link
    const char *beside = lua_pushfstring(L, "%s.%d.part", target, (int)getpid());
    unlink(beside);
    int file =
        open(beside, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? facts.st_mode & 0777 : 0666);
    error = write_and_close(file, text, length, true);
    if (!error && rename(beside, target) != 0) error = errno;
    if (error) unlink(beside);
  }
  if (error) raise_io(L, "write", path, error);
  return 0;
}

// "file", "folder", "other", or nil for nothing.
static int file_kind(lua_State *L) {
  struct stat facts;
  if (stat(sbl_check_string(L, 1, "a path"), &facts) != 0) return 0;
  lua_pushstring(L, S_ISREG(facts.st_mode) ? "file" : S_ISDIR(facts.st_mode) ? "folder" : "other");
  return 1;
}

void sbl_open_files(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"make_folder", make_folder}, {"write_file", write_file}, {"file_kind", file_kind}, {0}};
  luaL_setfuncs(L, functions, 0);
}
