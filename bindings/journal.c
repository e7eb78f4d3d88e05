// The journal's file: one writer at a time, and no buffer that a kill could lose.
#include "bindings/fields.h"
#include "bindings/native.h"
#include "bindings/object.h"
#include "bindings/options.h"
#include "formats/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

// Some cluster file systems have no locks, so only a lock that another holds is a refusal.
static int lock_journal(lua_State *L) {
  const char *path = sbl_check_string(L, 1, "the journal's path");
  int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (file < 0) sbl_raise_io(L, "write", path, errno);
  if (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(file);
    sbl_raise(L, sbl_fail(SBL_IO, "another sbl is writing %s", path));
  }
  lua_pushinteger(L, file);
  return 1;
}

static int cut_journal(lua_State *L) {
  if (ftruncate((int)luaL_checkinteger(L, 1), luaL_checkinteger(L, 2)) != 0)
    sbl_raise_io(L, "shorten", "the journal", errno);
  return 0;
}

// A record that fails half way is taken back, in case the script goes on and writes another.
static int append(lua_State *L) {
  int file = (int)luaL_checkinteger(L, 1);
  size_t length = 0;
  const char *text = luaL_checklstring(L, 2, &length);
  off_t end = lseek(file, 0, SEEK_END);
  int error = sbl_write_all(file, text, length);
  if (error && end >= 0 && ftruncate(file, end) != 0) error = errno;
  if (error) sbl_raise_io(L, "write", "the journal", error);
  return 0;
}

void sbl_open_journal(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"lock_journal", lock_journal}, {"cut_journal", cut_journal}, {"append", append}, {0}};
  luaL_setfuncs(L, functions, 0);
}
