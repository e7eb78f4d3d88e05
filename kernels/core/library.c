#include "core/library.h"

#include <dlfcn.h>
#include <string.h>

sbl_status sbl_library_open(const char *file, const sbl_symbol *symbols, size_t count) {
  void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
  if (!library) return sbl_fail(SBL_UNSUPPORTED, "%s", dlerror());
  return sbl_library_bind(library, file, symbols, count);
}

sbl_status sbl_library_bind(void *library, const char *file, const sbl_symbol *symbols,
                            size_t count) {
  for (size_t i = 0; i < count; i++) {
    void *address = dlsym(library, symbols[i].name);
    if (!address && !symbols[i].optional)
      return sbl_fail(SBL_DEVICE, "%s is too old: it has no %s", file, symbols[i].name);
    memcpy(symbols[i].slot, &address, sizeof address);
  }
  return SBL_OK;
}

sbl_status sbl_library_open_any(const char *const *files, const sbl_symbol *symbols, size_t count) {
  sbl_status status = SBL_UNSUPPORTED;
  for (; *files && status == SBL_UNSUPPORTED; files++)
    status = sbl_library_open(*files, symbols, count);
  return status;
}
