// sbl declares the CUDA calls itself, and the emulator knows only those declarations. Here NVIDIA's
// own headers come first, so a wrong constant or signature fails to compile.
#include <cublas_v2.h>
#include <cuda.h>
#include <cusparse.h>
#include <nvrtc.h>
#if __has_include(<nvml.h>) // a toolkit that was made from pip's packages may lack it
#include <nvml.h>
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#endif

#include "cuda/cublas_api.h"
#include "cuda/cusparse_api.h"
#include "cuda/driver_api.h"
#include "cuda/nvml_api.h"
#include "cuda/nvrtc_api.h"
#include "tests/support/unit_test.h"

#include <string.h>

#define SAME_VALUE(name, value) _Static_assert((name) == (value), #name);
#define SAME_SIGNATURE(result, name, parameters) \
  _Static_assert(__builtin_types_compatible_p(__typeof__(&name), result(*) parameters), #name);
#define SAME_DRIVER_CALL(name, symbol, parameters) SAME_SIGNATURE(CUresult, name, parameters)
#define SAME_CUSPARSE_CALL(name, optional, parameters) \
  SAME_SIGNATURE(cusparseStatus_t, name, parameters)
#define SAME_CUBLAS_CALL(name, parameters) SAME_SIGNATURE(cublasStatus_t, name, parameters)
#define SAME_NVRTC_CALL(name, parameters) SAME_SIGNATURE(nvrtcResult, name, parameters)

#ifdef NVML_API_VERSION
#define SAME_NVML_CALL(name, parameters) SAME_SIGNATURE(nvmlReturn_t, name, parameters)
SBL_NVML_CONSTANTS(SAME_VALUE)
SBL_NVML_CALLS(SAME_NVML_CALL)
#endif
SBL_NVRTC_CONSTANTS(SAME_VALUE)
SBL_NVRTC_CALLS(SAME_NVRTC_CALL)
SBL_CUBLAS_CONSTANTS(SAME_VALUE)
SBL_CUBLAS_CALLS(SAME_CUBLAS_CALL)
SBL_DRIVER_CONSTANTS(SAME_VALUE)
SBL_DRIVER_CALLS(SAME_DRIVER_CALL)
SBL_CUSPARSE_CONSTANTS(SAME_VALUE)
#if CUSPARSE_VERSION >= 12300 // before it, some descriptors were not const and one call was absent
SBL_CUSPARSE_CALLS(SAME_CUSPARSE_CALL)
#endif

_Static_assert(sizeof(CUresult) == sizeof(int) && sizeof(CUdevice) == sizeof(int) &&
                   sizeof(CUdeviceptr) == sizeof(long long) && sizeof(cudaDataType) == sizeof(int),
               "the scalar types that sbl declares");

#define TEXT(name) #name
#define EXPANDED_TEXT(name) TEXT(name)

// The header maps each call to the symbol that the driver exports for it. The exception is
// cuEventElapsedTime, whose _v2 has the same signature and is missing from drivers before
// CUDA 12.8.
static void symbols_are_those_of_the_header(void **state) {
  (void)state;
#define SAME_SYMBOL(name, symbol, parameters) {#name, #symbol, EXPANDED_TEXT(name)},
  const char *const calls[][3] = {SBL_DRIVER_CALLS(SAME_SYMBOL)};
  for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
    if (strcmp(calls[i][0], "cuEventElapsedTime") != 0)
      assert_string_equal(calls[i][1], calls[i][2]);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(symbols_are_those_of_the_header)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
