#include "cuda/toolkit.h"

#include "core/device.h"

#include "cuda/driver.h"

#include <dirent.h>
#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FLAGS = RTLD_NOW | RTLD_LOCAL };

// The loader would not look in a folder that it was not told of, but it does find what is loaded.
static void load_companion(const char *folder, const char *name) {
  char prefix[64];
  char path[2 * PATH_MAX];
  snprintf(prefix, sizeof prefix, "lib%s.so.", name);
  DIR *listing = opendir(folder);
  for (const struct dirent *entry; listing && (entry = readdir(listing));) {
    snprintf(path, sizeof path, "%s/%s", folder, entry->d_name);
    if (strncmp(entry->d_name, prefix, strlen(prefix)) == 0) dlopen(path, FLAGS);
  }
  if (listing) closedir(listing);
}

static void *open_in_toolkit(const char *root, const char *file, const char *companion) {
  static const char *const folders[] = {"lib64", "lib", NULL};
  for (const char *const *name = folders; root && *root && *name; name++) {
    char folder[PATH_MAX];
    char path[2 * PATH_MAX];
    snprintf(folder, sizeof folder, "%s/%s", root, *name);
    snprintf(path, sizeof path, "%s/%s", folder, file);
    if (access(path, R_OK) != 0) continue;
    load_companion(folder, companion);
    return dlopen(path, FLAGS);
  }
  return NULL;
}

// The folder above that of the first nvcc on PATH, or NULL. `root` has room for PATH_MAX.
static const char *toolkit_of_nvcc(char *root) {
  for (const char *entry = getenv("PATH"); entry && *entry; entry += strspn(entry, ":")) {
    char path[PATH_MAX];
    int length = (int)strcspn(entry, ":");
    snprintf(path, sizeof path, "%.*s/nvcc", length, entry);
    if (*entry == '/' && realpath(path, root)) return dirname(dirname(root));
    entry += length;
  }
  return NULL;
}

static void *open_real(const sbl_toolkit_library *wanted) {
  char buffer[PATH_MAX];
  const char *roots[] = {getenv("CUDA_HOME"), toolkit_of_nvcc(buffer), "/usr/local/cuda"};
  for (const int *version = wanted->versions; *version; version++) {
    char file[64];
    snprintf(file, sizeof file, "lib%s.so.%d", wanted->name, *version);
    void *library = dlopen(file, FLAGS);
    for (int i = 0; !library && i < 3; i++)
      library = open_in_toolkit(roots[i], file, wanted->companion);
    if (library) return library;
  }
  return NULL;
}

// A stand-in that has `emulator_wrap` passes part of its work to the real library.
static void *open_stand_in(const sbl_toolkit_library *wanted) {
  Dl_info driver;
  char path[PATH_MAX];
  dladdr((void *)sbl_driver.emulator_choose, &driver);
  snprintf(path, sizeof path, "%.*s/%s.so",
           (int)(strrchr(driver.dli_fname, '/') - driver.dli_fname), driver.dli_fname,
           wanted->name);
  void *library = dlopen(path, FLAGS);
  void (*wrap)(void *real) = library ? dlsym(library, "emulator_wrap") : NULL;
  void *real = wrap ? open_real(wanted) : NULL;
  if (wrap) wrap(real);
  return wrap && !real ? NULL : library;
}

sbl_status sbl_toolkit_open(const sbl_toolkit_library *wanted, const sbl_symbol *symbols,
                            size_t count) {
  void *library = sbl_driver.emulator_choose ? open_stand_in(wanted) : open_real(wanted);
  if (library) return sbl_library_bind(library, wanted->name, symbols, count);
  return sbl_fail(
      SBL_UNSUPPORTED,
      "lib%s.so.%d cannot be loaded; set CUDA_HOME, or add its folder to LD_LIBRARY_PATH",
      wanted->name, wanted->versions[0]);
}

sbl_status sbl_toolkit_check(int result, int out_of_memory, const char *call) {
  if (result == 0) return SBL_OK;
  SBL_TRY(sbl_synchronize()); // an earlier kernel's fault may be the real cause
  if (result == out_of_memory) return sbl_fail(SBL_OOM, "out of memory on cuda, in %s", call);
  return sbl_fail(SBL_DEVICE, "%s failed with status %d", call, result);
}
