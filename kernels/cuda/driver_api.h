// The part of the CUDA driver API that sbl calls, declared here so that it builds without the
// toolkit. tests/abi/ holds these lists against NVIDIA's own header.
#pragma once

#include <stddef.h>

// X(name, value)
#define SBL_DRIVER_CONSTANTS(X)                                \
  X(CUDA_SUCCESS, 0)                                           \
  X(CUDA_ERROR_INVALID_VALUE, 1)                               \
  X(CUDA_ERROR_OUT_OF_MEMORY, 2)                               \
  X(CUDA_ERROR_NOT_INITIALIZED, 3)                             \
  X(CUDA_ERROR_STUB_LIBRARY, 34)                               \
  X(CUDA_ERROR_NO_DEVICE, 100)                                 \
  X(CUDA_ERROR_INVALID_DEVICE, 101)                            \
  X(CUDA_ERROR_INVALID_IMAGE, 200)                             \
  X(CUDA_ERROR_INVALID_CONTEXT, 201)                           \
  X(CUDA_ERROR_NO_BINARY_FOR_GPU, 209)                         \
  X(CUDA_ERROR_INVALID_HANDLE, 400)                            \
  X(CUDA_ERROR_NOT_FOUND, 500)                                 \
  X(CUDA_ERROR_NOT_READY, 600)                                 \
  X(CUDA_ERROR_ILLEGAL_ADDRESS, 700)                           \
  X(CUDA_ERROR_LAUNCH_FAILED, 719)                             \
  X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)              \
  X(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 36)                 \
  X(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 37)           \
  X(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38)                     \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)          \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)          \
  X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97) \
  X(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, 115)           \
  X(CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, 4)                      \
  X(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                \
  X(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)                    \
  X(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)                     \
  X(CU_FUNC_ATTRIBUTE_NUM_REGS, 4)                             \
  X(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)        \
  X(CU_LIMIT_MALLOC_HEAP_SIZE, 2)                              \
  X(CU_STREAM_NON_BLOCKING, 1)

// X(name, exported symbol, parameters). Without its _v2, a symbol is the old 32-bit call.
#define SBL_DRIVER_CALLS(X)                                                                       \
  X(cuInit, cuInit, (unsigned flags))                                                             \
  X(cuDriverGetVersion, cuDriverGetVersion, (int *version))                                       \
  X(cuGetErrorString, cuGetErrorString, (CUresult error, const char **text))                      \
  X(cuDeviceGetCount, cuDeviceGetCount, (int *count))                                             \
  X(cuDeviceGet, cuDeviceGet, (CUdevice * device, int ordinal))                                   \
  X(cuDeviceGetName, cuDeviceGetName, (char *name, int capacity, CUdevice device))                \
  X(cuDeviceGetPCIBusId, cuDeviceGetPCIBusId, (char *id, int capacity, CUdevice device))          \
  X(cuDeviceGetAttribute, cuDeviceGetAttribute,                                                   \
    (int *value, CUdevice_attribute attribute, CUdevice device))                                  \
  X(cuDeviceTotalMem, cuDeviceTotalMem_v2, (size_t * bytes, CUdevice device))                     \
  X(cuDevicePrimaryCtxRetain, cuDevicePrimaryCtxRetain, (CUcontext * context, CUdevice device))   \
  X(cuCtxSetCurrent, cuCtxSetCurrent, (CUcontext context))                                        \
  X(cuCtxSetLimit, cuCtxSetLimit, (CUlimit limit, size_t value))                                  \
  X(cuCtxGetLimit, cuCtxGetLimit, (size_t * value, CUlimit limit))                                \
  X(cuCtxSynchronize, cuCtxSynchronize, (void))                                                   \
  X(cuMemAlloc, cuMemAlloc_v2, (CUdeviceptr * address, size_t bytes))                             \
  X(cuMemFree, cuMemFree_v2, (CUdeviceptr address))                                               \
  X(cuDeviceGetDefaultMemPool, cuDeviceGetDefaultMemPool, (CUmemoryPool * pool, CUdevice device)) \
  X(cuMemPoolSetAttribute, cuMemPoolSetAttribute,                                                 \
    (CUmemoryPool pool, CUmemPool_attribute attribute, void *value))                              \
  X(cuMemAllocAsync, cuMemAllocAsync, (CUdeviceptr * address, size_t bytes, CUstream stream))     \
  X(cuMemFreeAsync, cuMemFreeAsync, (CUdeviceptr address, CUstream stream))                       \
  X(cuMemAllocHost, cuMemAllocHost_v2, (void **address, size_t bytes))                            \
  X(cuMemsetD8, cuMemsetD8_v2, (CUdeviceptr to, unsigned char value, size_t bytes))               \
  X(cuMemcpyHtoD, cuMemcpyHtoD_v2, (CUdeviceptr to, const void *from, size_t bytes))              \
  X(cuMemcpyDtoH, cuMemcpyDtoH_v2, (void *to, CUdeviceptr from, size_t bytes))                    \
  X(cuMemcpyDtoD, cuMemcpyDtoD_v2, (CUdeviceptr to, CUdeviceptr from, size_t bytes))              \
  X(cuMemcpyDtoHAsync, cuMemcpyDtoHAsync_v2,                                                      \
    (void *to, CUdeviceptr from, size_t bytes, CUstream stream))                                  \
  X(cuMemcpyHtoDAsync, cuMemcpyHtoDAsync_v2,                                                      \
    (CUdeviceptr to, const void *from, size_t bytes, CUstream stream))                            \
  X(cuMemHostRegister, cuMemHostRegister_v2, (void *address, size_t bytes, unsigned flags))       \
  X(cuMemHostUnregister, cuMemHostUnregister, (void *address))                                    \
  X(cuModuleLoadData, cuModuleLoadData, (CUmodule * module, const void *image))                   \
  X(cuModuleGetFunction, cuModuleGetFunction,                                                     \
    (CUfunction * function, CUmodule module, const char *name))                                   \
  X(cuFuncGetAttribute, cuFuncGetAttribute,                                                       \
    (int *value, CUfunction_attribute attribute, CUfunction function))                            \
  X(cuFuncSetAttribute, cuFuncSetAttribute,                                                       \
    (CUfunction function, CUfunction_attribute attribute, int value))                             \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessor, cuOccupancyMaxActiveBlocksPerMultiprocessor,     \
    (int *blocks, CUfunction function, int block_size, size_t shared_bytes))                      \
  X(cuLaunchKernel, cuLaunchKernel,                                                               \
    (CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,    \
     unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream,                  \
     void **parameters, void **extra))                                                            \
  X(cuStreamCreate, cuStreamCreate, (CUstream * stream, unsigned flags))                          \
  X(cuStreamDestroy, cuStreamDestroy_v2, (CUstream stream))                                       \
  X(cuStreamSynchronize, cuStreamSynchronize, (CUstream stream))                                  \
  X(cuStreamWaitEvent, cuStreamWaitEvent, (CUstream stream, CUevent event, unsigned flags))       \
  X(cuEventCreate, cuEventCreate, (CUevent * event, unsigned flags))                              \
  X(cuEventRecord, cuEventRecord, (CUevent event, CUstream stream))                               \
  X(cuEventSynchronize, cuEventSynchronize, (CUevent event))                                      \
  X(cuEventElapsedTime, cuEventElapsedTime, (float *milliseconds, CUevent start, CUevent stop))

#ifndef CUDA_VERSION // NVIDIA's header defines it, along with all of these

#define SBL_DECLARE_CONSTANT(name, value) name = (value),
enum { SBL_DRIVER_CONSTANTS(SBL_DECLARE_CONSTANT) };

typedef int CUresult, CUdevice, CUdevice_attribute, CUfunction_attribute, CUlimit,
    CUmemPool_attribute;
typedef struct CUmemPoolHandle_st *CUmemoryPool;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;

#endif
