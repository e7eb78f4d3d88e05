#include "cuda/nvrtc.h"

#include "core/integers.h"
#include "cuda/nvrtc_api.h"
#include "cuda/toolkit.h"

static struct {
#define NVRTC_FIELD(name, parameters) nvrtcResult(*name) parameters;
  SBL_NVRTC_CALLS(NVRTC_FIELD)
} library;

static sbl_status check(nvrtcResult result, const char *call) {
  if (result == NVRTC_SUCCESS) return SBL_OK;
  return sbl_fail(result == NVRTC_ERROR_OUT_OF_MEMORY ? SBL_OOM : SBL_COMPILE,
                  "%s failed with NVRTC error %d", call, result);
}

#define NVRTC(name, ...) check(library.name(__VA_ARGS__), #name)

static sbl_status open_library(void) {
#define NVRTC_SYMBOL(name, parameters) {#name, &library.name, false},
  static const sbl_symbol symbols[] = {SBL_NVRTC_CALLS(NVRTC_SYMBOL)};
  static const sbl_toolkit_library nvrtc = {"nvrtc", {13, 12}, "nvrtc-builtins"};
  static bool is_open;
  is_open = is_open || sbl_toolkit_open(&nvrtc, symbols, SBL_COUNT(symbols)) == SBL_OK;
  return is_open ? SBL_OK
                 : sbl_fail(SBL_COMPILE, "there is no compiler for the GPU: %s", sbl_message());
}

sbl_status sbl_nvrtc_version(int *version) {
  int major = 0;
  int minor = 0;
  SBL_TRY(open_library());
  if (library.nvrtcVersion(&major, &minor) != NVRTC_SUCCESS)
    return sbl_fail(SBL_COMPILE, "there is no compiler for the GPU: libnvrtc does not start");
  *version = 1000 * major + 10 * minor;
  return SBL_OK;
}

static sbl_status collect(sbl_pool *pool, nvrtcProgram program, bool has_image,
                          sbl_compiled *result) {
  size_t log_bytes = 0;
  SBL_TRY(NVRTC(nvrtcGetProgramLogSize, program, &log_bytes));
  SBL_TRY(SBL_NEW(pool, result->log, log_bytes + 1));
  SBL_TRY(NVRTC(nvrtcGetProgramLog, program, result->log));
  if (!has_image) return SBL_OK;
  SBL_TRY(NVRTC(nvrtcGetCUBINSize, program, &result->bytes));
  SBL_TRY(SBL_NEW(pool, result->image, result->bytes));
  return NVRTC(nvrtcGetCUBIN, program, result->image);
}

sbl_status sbl_nvrtc_compile(sbl_pool *pool, const char *source, const char *const *options,
                             int option_count, sbl_compiled *result) {
  nvrtcProgram program = NULL;
  *result = (sbl_compiled){0};
  SBL_TRY(open_library());
  SBL_TRY(NVRTC(nvrtcCreateProgram, &program, source, "kernel.cu", 0, NULL, NULL));
  bool has_image = library.nvrtcCompileProgram(program, option_count, options) == NVRTC_SUCCESS;
  sbl_status status = collect(pool, program, has_image, result);
  library.nvrtcDestroyProgram(&program);
  return status;
}
