// The run-time choice of vector code.
//
// The build compiles each file named *_simd.c once for every level and floating-point type. Each
// copy exports one table of loops (see vector.h), and the caller picks among them.
#pragma once

#include "core/status.h"

#include <stdbool.h>

typedef enum { SBL_PORTABLE, SBL_AVX2, SBL_AVX512, SBL_SIMD_COUNT } sbl_simd;

extern const char *const sbl_simd_names[];

// The best level that this processor has, unless another was forced.
sbl_simd sbl_simd_level(void);
sbl_status sbl_simd_force(const char *name);

// The size of a vector at that level.
static inline unsigned sbl_simd_bytes(void) {
  return 16U << sbl_simd_level();
}

// A file named *_typed.c is compiled for each level and each type of element (see typed.h). This
// declares the copies of `name`, and an array of them, name[level][dtype].
#define SBL_TYPED_COPIES(prefix, name) \
  prefix name##_f64, prefix name##_f32, prefix name##_i32, prefix name##_i64, prefix name##_u8
#ifdef __x86_64__
#define SBL_TYPED_TABLE(type, name)                                                       \
  extern const type SBL_TYPED_COPIES(, name##_portable), SBL_TYPED_COPIES(, name##_avx2), \
      SBL_TYPED_COPIES(, name##_avx512);                                                  \
  static const type *const name[SBL_SIMD_COUNT][SBL_DTYPE_COUNT] = {                      \
      {SBL_TYPED_COPIES(&, name##_portable)},                                             \
      {SBL_TYPED_COPIES(&, name##_avx2)},                                                 \
      {SBL_TYPED_COPIES(&, name##_avx512)}}
#else
#define SBL_TYPED_TABLE(type, name)                                  \
  extern const type SBL_TYPED_COPIES(, name##_portable);             \
  static const type *const name[SBL_SIMD_COUNT][SBL_DTYPE_COUNT] = { \
      {SBL_TYPED_COPIES(&, name##_portable)}}
#endif

// The same for a file named *_simd.c: name[level][is_f64].
#ifdef __x86_64__
#define SBL_SIMD_TABLE(type, name)                                                                \
  extern const type name##_portable_32, name##_portable_64, name##_avx2_32, name##_avx2_64,       \
      name##_avx512_32, name##_avx512_64;                                                         \
  static const type *const name[SBL_SIMD_COUNT][2] = {{&name##_portable_32, &name##_portable_64}, \
                                                      {&name##_avx2_32, &name##_avx2_64},         \
                                                      {&name##_avx512_32, &name##_avx512_64}}
#else
#define SBL_SIMD_TABLE(type, name)                          \
  extern const type name##_portable_32, name##_portable_64; \
  static const type *const name[SBL_SIMD_COUNT][2] = {{&name##_portable_32, &name##_portable_64}}
#endif
