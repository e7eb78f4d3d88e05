// Stands in for NVRTC. The real one judges the source and counts its registers. Then g++ compiles
// it with the shim, and that library is the image.
#include "cuda/nvrtc_api.h"
#include "emulator/hooks.h"

#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <regex>
#include <sstream>

#define DECLARE_CALL(name, parameters) EMULATOR_EXPORT nvrtcResult name parameters;
SBL_NVRTC_CALLS(DECLARE_CALL)

struct nvrtc_program {
  std::string source, log, image;
};

namespace {

void *real_library;

void *real_call(const char *name) {
  return real_library ? dlsym(real_library, name) : nullptr;
}

#define REAL(name) reinterpret_cast<decltype(&name)>(real_call(#name))

bool passes_real_compiler(nvrtc_program &program, std::vector<const char *> options) {
  nvrtcProgram real = nullptr;
  options.push_back("--ptxas-options=-v");
  options.push_back("--no-cache"); // or the registers of a source seen before go unreported
  REAL(nvrtcCreateProgram)(&real, program.source.c_str(), "kernel.cu", 0, nullptr, nullptr);
  nvrtcResult result = REAL(nvrtcCompileProgram)(real, int(options.size()), options.data());
  size_t bytes = 0;
  REAL(nvrtcGetProgramLogSize)(real, &bytes);
  program.log.resize(bytes);
  REAL(nvrtcGetProgramLog)(real, program.log.data());
  program.log.resize(strlen(program.log.c_str()));
  REAL(nvrtcDestroyProgram)(&real);
  return result == NVRTC_SUCCESS;
}

int figure_in(const std::string &text, const char *pattern, int otherwise) {
  std::smatch found;
  return std::regex_search(text, found, std::regex(pattern)) ? std::stoi(found[1]) : otherwise;
}

std::string read_file(const std::string &path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

// Those that g++ has too, as the lines of a response file.
std::string preprocessor_options(const std::vector<const char *> &options) {
  static const std::regex known("(-I|-D|-U|-include|--include-path|--pre-include)=?(.*)");
  std::ostringstream lines;
  for (size_t i = 0; i < options.size(); i++) {
    std::cmatch parts;
    if (!std::regex_match(options[i], parts, known)) continue;
    std::string value =
        parts[2].length() || i + 1 == options.size() ? parts[2].str() : options[++i];
    lines << (parts[1] == "--include-path"  ? "-I"
              : parts[1] == "--pre-include" ? "-include"
                                            : parts[1].str())
          << ' ' << std::quoted(value) << '\n';
  }
  return lines.str();
}

// The paths reach the shell as variables, so none needs quoting.
bool run_compiler(const std::string &folder) {
  Dl_info driver;
  dladdr(reinterpret_cast<void *>(&emulator_trap), &driver);
  setenv("SBL_SHIM", std::filesystem::absolute(driver.dli_fname).parent_path().c_str(), 1);
  setenv("SBL_WORK", folder.c_str(), 1);
  // NOLINTNEXTLINE(cert-env33-c): the command is a constant
  int status = system(R"(exec 2>"$SBL_WORK/log" && g++ -O2 -w -I"$SBL_SHIM" )" KERNEL_FLAGS
                      R"( "@$SBL_WORK/options" -c "$SBL_WORK/kernel.cu" -o "$SBL_WORK/kernel.o")"
                      R"( && cd "$SBL_WORK")"
                      R"( && g++ -shared -Wl,-z,defs,-z,now kernel.o "$SBL_SHIM/libcuda.so.1")");
  unsetenv("SBL_SHIM");
  unsetenv("SBL_WORK");
  return status == 0;
}

bool compile_for_emulator(nvrtc_program &program, const std::vector<const char *> &options,
                          const std::string &folder) {
  std::ofstream(folder + "/options") << preprocessor_options(options);
  static const std::regex dynamic_shared(
      R"(extern +__shared__ +(__align__\(\d+\) +)?([\w ]+) +(\w+) *\[ *\])");
  std::ofstream(folder + "/kernel.cu")
      << std::regex_replace(program.source, dynamic_shared, "$2 *$3 = dynamic_shared<$2>()");
  if (!run_compiler(folder)) {
    program.log =
        "NVRTC accepts this kernel, but the emulator cannot run it:\n" + read_file(folder + "/log");
    return false;
  }
  std::string library = read_file(folder + "/a.out");
  EmulatedImage head = {EMULATED_IMAGE_MARK, figure_in(program.log, R"(Used (\d+) registers)", 0),
                        figure_in(program.log, R"((\d+) bytes stack frame)", 0),
                        figure_in(program.log, R"((\d+) bytes smem)", 0), library.size()};
  program.image = std::string(reinterpret_cast<const char *>(&head), sizeof head) + library;
  return true;
}

} // namespace

// sbl finds the real one as it would for a card.
EMULATOR_EXPORT void emulator_wrap(void *library) {
  real_library = library;
}

nvrtcResult nvrtcVersion(int *major, int *minor) {
  return REAL(nvrtcVersion) ? REAL(nvrtcVersion)(major, minor) : NVRTC_ERROR_COMPILATION;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char * /*name*/,
                               int /*header_count*/, const char *const * /*headers*/,
                               const char *const * /*header_names*/) {
  *program = new nvrtc_program{source};
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program) {
  delete *program;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options) {
  std::string folder = std::filesystem::temp_directory_path() / "emulated-kernel-XXXXXX";
  if (!passes_real_compiler(*program, {options, options + count}) || !mkdtemp(folder.data()))
    return NVRTC_ERROR_COMPILATION;
  bool is_made = compile_for_emulator(*program, {options, options + count}, folder);
  std::filesystem::remove_all(folder);
  return is_made ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t *bytes) {
  *bytes = program->log.size() + 1;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char *log) {
  memcpy(log, program->log.c_str(), program->log.size() + 1);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *bytes) {
  *bytes = program->image.size();
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *image) {
  program->image.copy(image, program->image.size());
  return NVRTC_SUCCESS;
}
