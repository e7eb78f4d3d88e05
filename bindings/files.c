// What Lua's own io library lacks: folders, and files that appear whole or not at all.
#include "bindings/fields.h"
#include "bindings/native.h"
#include "bindings/object.h"
#include "bindings/options.h"
#include "formats/output.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Makes the folders above it too. Returns false if it was there already.
static int make_folder(lua_State *L) {
  const char *path = sbl_check_string(L, 1, "a folder's path");
  int first_error = 0; // a parent that cannot be made is the cause, and not that it is missing
  for (const char *slash = strchr(path + (*path == '/'), '/'); slash;
       slash = strchr(slash + 1, '/')) {
    if (slash[strspn(slash, "/")] &&
        mkdir(lua_pushlstring(L, path, (size_t)(slash - path)), 0777) && errno != EEXIST &&
        !first_error)
      first_error = errno;
    lua_settop(L, 1);
  }
  bool is_new = mkdir(path, 0777) == 0;
  int error = errno == ENOENT && first_error ? first_error : errno;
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

static const char draft_type[] = "sbl.draft";

static int close_draft(lua_State *L, sbl_status outcome) {
  sbl_output *draft = luaL_checkudata(L, 1, draft_type);
  sbl_status status = draft->path ? sbl_output_close(draft, outcome) : outcome;
  draft->path = NULL;
  if (outcome == SBL_OK) sbl_check(L, status);
  return 0;
}

// It is in C, since after Ctrl-C no Lua code runs.
static int discard_draft(lua_State *L) {
  return close_draft(L, SBL_INTERRUPT);
}

static int keep_draft(lua_State *L) {
  return close_draft(L, SBL_OK);
}

// For a file that another program writes. Gives the draft, and the path that the program is to use.
static int draft_file(lua_State *L) {
  const char *path = sbl_check_string(L, 1, "a file's path");
  sbl_output *draft = lua_newuserdatauv(L, sizeof *draft, 1);
  lua_pushvalue(L, 1);
  lua_setiuservalue(L, -2, 1);
  sbl_check(L, sbl_output_open(draft, path));
  sbl_set_closer(L, draft_type, discard_draft);
  lua_pushfstring(L, "/proc/%d/fd/%d", (int)getpid(), draft->descriptor);
  return 2;
}

// Points one of Lua's open files to the end of another file.
static int reopen(lua_State *L) {
  luaL_Stream *stream = luaL_checkudata(L, 1, LUA_FILEHANDLE);
  const char *path = sbl_check_string(L, 2, "a file's path");
  if (!stream->closef || freopen(path, "a+", stream->f)) return 0;
  stream->closef = NULL;
  sbl_raise_io(L, "write", path, errno);
}

// The kind, which is "file", "folder" or "other", and the size. Nothing if there is no such file.
static int file_kind(lua_State *L) {
  struct stat facts;
  if (stat(sbl_check_string(L, 1, "a path"), &facts) != 0) return 0;
  lua_pushstring(L, S_ISREG(facts.st_mode) ? "file" : S_ISDIR(facts.st_mode) ? "folder" : "other");
  lua_pushinteger(L, facts.st_size);
  return 2;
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

void sbl_open_files(lua_State *L) {
  static const luaL_Reg functions[] = {{"make_folder", make_folder},
                                       {"write_file", write_file},
                                       {"file_kind", file_kind},
                                       {"list_folder", list_folder},
                                       {"draft_file", draft_file},
                                       {"keep_draft", keep_draft},
                                       {"reopen", reopen},
                                       {"make_private_folder", make_private_folder},
                                       {0}};
  luaL_setfuncs(L, functions, 0);
}
