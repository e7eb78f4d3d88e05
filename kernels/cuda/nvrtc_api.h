// The part of NVRTC that sbl calls, declared here so that it builds without the toolkit.
// tests/abi/ holds these lists against NVIDIA's own header.
#pragma once

#include <stddef.h>

// X(name, value)
#define SBL_NVRTC_CONSTANTS(X)    \
  X(NVRTC_SUCCESS, 0)             \
  X(NVRTC_ERROR_OUT_OF_MEMORY, 1) \
  X(NVRTC_ERROR_COMPILATION, 6)

// X(name, parameters)
#define SBL_NVRTC_CALLS(X)                                                              \
  X(nvrtcVersion, (int *major, int *minor))                                             \
  X(nvrtcCreateProgram,                                                                 \
    (nvrtcProgram * program, const char *source, const char *name, int header_count,    \
     const char *const *headers, const char *const *header_names))                      \
  X(nvrtcDestroyProgram, (nvrtcProgram * program))                                      \
  X(nvrtcCompileProgram, (nvrtcProgram program, int count, const char *const *options)) \
  X(nvrtcGetProgramLogSize, (nvrtcProgram program, size_t * bytes))                     \
  X(nvrtcGetProgramLog, (nvrtcProgram program, char *log))                              \
  X(nvrtcGetCUBINSize, (nvrtcProgram program, size_t * bytes))                          \
  X(nvrtcGetCUBIN, (nvrtcProgram program, char *image))

#ifndef __NVRTC_H__ // NVIDIA's header defines it, along with all of these

#define SBL_DECLARE_NVRTC_CONSTANT(name, value) name = (value),
enum { SBL_NVRTC_CONSTANTS(SBL_DECLARE_NVRTC_CONSTANT) };

typedef int nvrtcResult;
typedef struct nvrtc_program *nvrtcProgram;

#endif
