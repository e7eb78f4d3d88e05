#include "emulator/kernel_library.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <glob.h>
#include <link.h>
#include <list>
#include <map>
#include <sys/mman.h>
#include <unistd.h>

namespace {

struct Library {
  void *handle;
  const char *path;
  Region image, static_shared;
};

int measure_segments(dl_phdr_info *info, size_t, void *context) {
  auto &library = *static_cast<Library *>(context);
  if (strcmp(info->dlpi_name, library.path) != 0) return 0;
  library.image.begin = reinterpret_cast<char *>(info->dlpi_addr);
  for (const auto *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
       segment++) {
    if (segment->p_type == PT_TLS)
      library.static_shared = {static_cast<char *>(info->dlpi_tls_data), segment->p_memsz};
    if (segment->p_type == PT_LOAD)
      library.image.bytes =
          std::max<size_t>(library.image.bytes, segment->p_vaddr + segment->p_memsz);
  }
  return 1;
}

Library open_library(const char *path) {
  Library library = {dlopen(path, RTLD_NOW), path, {}, {}};
  if (!library.handle) {
    fprintf(stderr, "emulator: %s\n", dlerror());
    return library;
  }
  reinterpret_cast<void *(*)()>(dlsym(library.handle, "emulated_shared_anchor"))();
  dl_iterate_phdr(measure_segments, &library);
  return library;
}

std::vector<Library> open_libraries() {
  Dl_info self;
  dladdr(reinterpret_cast<void *>(&emulator_trap), &self);
  std::string folder(self.dli_fname, strrchr(self.dli_fname, '/'));
  std::string pattern;
  for (char c : folder) // a folder's name may hold wildcards
    pattern += strchr("*?[\\", c) ? std::string{'\\', c} : std::string{c};
  glob_t files = {};
  glob((pattern + "/kernels/*.so").c_str(), 0, nullptr, &files);

  std::vector<Library> libraries;
  for (size_t i = 0; i < files.gl_pathc; i++) {
    if (Library library = open_library(files.gl_pathv[i]); library.handle)
      libraries.push_back(library);
  }
  globfree(&files);
  return libraries;
}

} // namespace

const Function *find_function(const char *name) {
  static const std::vector<Library> libraries = open_libraries();
  static std::map<std::string, Function> functions;
  for (const Library &library : libraries)
    if (auto *kernel = static_cast<const EmulatedKernel *>(dlsym(library.handle, name)))
      return &functions
                  .try_emplace(name, Function{name, kernel, library.image, library.static_shared})
                  .first->second;
  return nullptr;
}

// The file stays open, so that no later library gets the same name.
const Function *load_function(const EmulatedImage *image) {
  static std::list<Function> functions;
  int file = memfd_create("kernel", MFD_CLOEXEC);
  if (write(file, image + 1, image->library_bytes) < 0) return nullptr;
  Library library = open_library(("/proc/self/fd/" + std::to_string(file)).c_str());
  if (!library.handle) return nullptr;
  auto *kernel = static_cast<const EmulatedKernel *>(dlsym(library.handle, "sbl_entry"));
  return &functions.emplace_back(
      Function{"of the script", kernel, library.image, library.static_shared, *image});
}
