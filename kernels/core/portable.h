// For headers shared by host C and device code. They may include no system header, since NVRTC
// has none, so the fixed-width types are spelled out here.
#pragma once

typedef unsigned int sbl_u32;
typedef unsigned long sbl_u64;
typedef int sbl_i32;
typedef long sbl_i64;

#ifdef __CUDACC__
#define SBL_SHARED_CODE static __host__ __device__ inline
#else
#define SBL_SHARED_CODE static inline
#endif

#if defined(__CUDACC__) || defined(SBL_EMULATED)
#define SBL_DEVICE_CODE
#endif

// For code that runs inside a pass: device code in a .cu file, and host code elsewhere.
#ifdef SBL_DEVICE_CODE
#define SBL_HOT_CODE static __device__ __forceinline__
#else
#define SBL_HOT_CODE static inline
#endif

// The same, for code that is given a type as a constant, so that each call makes a typed loop.
#ifdef SBL_DEVICE_CODE
#define SBL_TYPED_CODE SBL_HOT_CODE
#else
#define SBL_TYPED_CODE static inline __attribute__((always_inline))
#endif
