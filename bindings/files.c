// What Lua's own io library lacks: folders, checksums, and files that appear whole or not at all.
#include "bindings/native.h"
#include "bindings/options.h"
#include "core/cancel.h"
#include "formats/output.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Inlined, xxHash needs no library at run time. The analyser sees only its declarations.
#ifdef __clang_analyzer__
#define XXH_STATIC_LINKING_ONLY
#else
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

void sbl_raise_io(lua_State *L, const char *action, const char *path, int error) {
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
    sbl_raise_io(L, "make the folder", path, error);
  lua_pushboolean(L, is_new);
  return 1;
}

// Whether only this user can add to the folder, after making it so if it is new.
static int make_private_folder(lua_State *L) {
  const char *path = sbl_check_string(L, 1, "a folder's path");
  mode_t mask = umask(0077);
  lua_pushcfunction(L, make_folder);
  lua_pushvalue(L, 1);
  int outcome = lua_pcall(L, 1, 0, 0);
  umask(mask);
  if (outcome != LUA_OK) return lua_error(L);
  struct stat facts;
  lua_pushboolean(L,
                  stat(path, &facts) == 0 && facts.st_uid == geteuid() && !(facts.st_mode & 0022));
  return 1;
}

static int write_file(lua_State *L) {
  const char *path = sbl_check_string(L, 1, "a file's path");
  size_t length = 0;
  const char *text = luaL_checklstring(L, 2, &length);
  sbl_output output;
  sbl_check(L, sbl_output_open(&output, path));
  sbl_check(L, sbl_output_close(&output, sbl_output_write(&output, text, length)));
  return 0;
}

void sbl_set_closer(lua_State *L, const char *type, lua_CFunction closer) {
  luaL_newmetatable(L, type);
  lua_pushcfunction(L, closer);
  lua_setfield(L, -2, "__close");
  lua_setmetatable(L, -2);
}

static int remove_file(lua_State *L) {
  unlink(lua_touserdata(L, 1));
  return 0;
}

// It is in C, since after Ctrl-C no Lua code runs.
static int removed_on_close(lua_State *L) {
  const char *path = sbl_check_string(L, 1, "a file's path");
  memcpy(lua_newuserdatauv(L, strlen(path) + 1, 0), path, strlen(path) + 1);
  sbl_set_closer(L, "sbl.temporary", remove_file);
  return 1;
}

static int put_in_place(lua_State *L) {
  const char *from = sbl_check_string(L, 1, "a file's path");
  const char *to = sbl_check_string(L, 2, "a file's path");
  int file = open(from, O_RDONLY | O_CLOEXEC);
  int error = file < 0 || fsync(file) != 0 || rename(from, to) != 0 ? errno : 0;
  if (file >= 0) close(file);
  if (error) sbl_raise_io(L, "write", to, error);
  return 0;
}

// "file", "folder", "other", or nil for nothing.
static int file_kind(lua_State *L) {
  struct stat facts;
  if (stat(sbl_check_string(L, 1, "a path"), &facts) != 0) return 0;
  lua_pushstring(L, S_ISREG(facts.st_mode) ? "file" : S_ISDIR(facts.st_mode) ? "folder" : "other");
  return 1;
}

static int list_folder(lua_State *L) {
  const char *path = sbl_check_string(L, 1, "a folder's path");
  lua_newtable(L);
  DIR *folder = opendir(path);
  if (!folder) sbl_raise_io(L, "list", path, errno);
  for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
    if (entry->d_name[0] == '.') continue;
    lua_pushstring(L, entry->d_name);
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
  }
  closedir(folder);
  return 1;
}

static int push_checksum(lua_State *L, uint64_t hash) {
  char text[17];
  snprintf(text, sizeof text, "%016lx", hash);
  lua_pushstring(L, text);
  return 1;
}

static int text_checksum(lua_State *L) {
  size_t length = 0;
  const char *text = luaL_checklstring(L, 1, &length);
  return push_checksum(L, XXH64(text, length, 0));
}

static int file_checksum(lua_State *L) {
  const char *path = sbl_check_string(L, 1, "a file's path");
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) sbl_raise_io(L, "read", path, errno);
  XXH64_state_t state;
  XXH64_reset(&state, 0);
  char chunk[1 << 16];
  ssize_t length = 0;
  while (!sbl_cancelled() && (length = read(file, chunk, sizeof chunk)) > 0)
    XXH64_update(&state, chunk, (size_t)length);
  int error = errno;
  close(file);
  sbl_check(L, sbl_cancel_status());
  if (length < 0) sbl_raise_io(L, "read", path, error);
  return push_checksum(L, XXH64_digest(&state));
}

void sbl_open_files(lua_State *L) {
  static const luaL_Reg functions[] = {{"make_folder", make_folder},
                                       {"write_file", write_file},
                                       {"file_kind", file_kind},
                                       {"list_folder", list_folder},
                                       {"text_checksum", text_checksum},
                                       {"file_checksum", file_checksum},
                                       {"put_in_place", put_in_place},
                                       {"removed_on_close", removed_on_close},
                                       {"make_private_folder", make_private_folder},
                                       {0}};
  luaL_setfuncs(L, functions, 0);
}
