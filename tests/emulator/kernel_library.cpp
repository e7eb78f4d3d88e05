#include "tests/emulator/kernel_library.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <glob.h>
#include <link.h>
#include <map>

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
    Library library = {dlopen(files.gl_pathv[i], RTLD_NOW), files.gl_pathv[i], {}, {}};
    if (!library.handle) {
      fprintf(stderr, "emulator: %s\n", dlerror());
      continue;
    }
    reinterpret_cast<void *(*)()>(dlsym(library.handle, "emulated_shared_anchor"))();
    dl_iterate_phdr(measure_segments, &library);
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
