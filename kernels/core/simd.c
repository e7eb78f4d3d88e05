#include "core/simd.h"

#include <string.h>

const char *const sbl_simd_names[] = {"portable", "avx2", "avx512", NULL};

static sbl_simd ceiling = SBL_SIMD_COUNT - 1;

// These tests match the compiler flags in mk/config.mk.
static bool is_available(sbl_simd level) {
#ifdef __x86_64__
  bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
              __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  if (level == SBL_AVX2) return avx2;
  if (level == SBL_AVX512)
    return avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
#endif
  return level == SBL_PORTABLE;
}

sbl_simd sbl_simd_level(void) {
  sbl_simd level = ceiling;
  while (!is_available(level))
    level--;
  return level;
}

sbl_status sbl_simd_force(const char *name) {
  for (sbl_simd level = 0; level < SBL_SIMD_COUNT; level++) {
    if (strcmp(name, sbl_simd_names[level]) != 0) continue;
    if (!is_available(level))
      return sbl_fail(SBL_UNSUPPORTED, "this processor does not have %s", name);
    ceiling = level;
    return SBL_OK;
  }
  return sbl_fail(SBL_ARGUMENT, "'%s' is not a vector level: use portable, avx2 or avx512", name);
}
