// The CPU's element-wise loops and conversions.
#include "core/typed.h"

#include "array/map_args.h"

#define LOOP(Out, First, NAME, operands, expression)                             \
  static void map_##NAME(sbl_u64 count, void *output, const void *const *from) { \
    const First *xs = from[0];                                                   \
    const T *ys = from[1];                                                       \
    const T *zs = from[2];                                                       \
    _Pragma("omp simd") for (sbl_u64 i = 0; i < count; i++) {                    \
      __attribute__((unused)) const First x = xs[i];                             \
      __attribute__((unused)) const T y = (operands) > 1 ? ys[i] : 0;            \
      __attribute__((unused)) const T z = (operands) > 2 ? zs[i] : 0;            \
      ((Out *)output)[i] = (Out)(expression);                                    \
    }                                                                            \
  }
#define SAME_TYPE(NAME, name, operands, expression) LOOP(T, T, NAME, operands, expression)
#define TO_MASK(NAME, name, operands, expression) LOOP(sbl_i32, T, NAME, operands, expression)
#define FROM_MASK(NAME, name, operands, expression) LOOP(T, sbl_i32, NAME, operands, expression)

#if SBL_TYPE_IS_REAL
#define OWN_OPERATORS(X) SBL_REAL_ARITHMETIC(X) SBL_MATHEMATICS(X)
#else
#define OWN_OPERATORS(X)
#endif
#define TYPE_KEEPERS(X) SBL_ARITHMETIC(X) SBL_INNER_ARITHMETIC(X) SBL_DIVISIONS(X) OWN_OPERATORS(X)

TYPE_KEEPERS(SAME_TYPE)
SBL_COMPARISONS(TO_MASK)
SBL_SELECTION(FROM_MASK)

// Only a value that becomes an infinity may not fit, which is cheaper to ask than whether it does.
static inline int narrows_to_finite(sbl_u64 count, float *output, const T *input) {
  sbl_i32 most_bits = 0;
#pragma omp simd reduction(max : most_bits)
  for (sbl_u64 i = 0; i < count; i++) {
    const union {
      float real;
      sbl_i32 bits;
    } narrow = {(float)input[i]};
    output[i] = narrow.real;
    most_bits = (narrow.bits & 0x7fffffff) > most_bits ? narrow.bits & 0x7fffffff : most_bits;
  }
  return most_bits < 0x7f800000;
}

#define CONVERSION(dtype, name, To, Wrapping, Sum)                                                 \
  static int convert_to_##name(sbl_u64 count, void *output, const void *input) {                   \
    if (SBL_IS_REAL(T) && (dtype) == SBL_F32 && narrows_to_finite(count, output, input)) return 1; \
    __typeof__(_Generic((T)0, double : 0L, sbl_i64 : 0L, default : 0)) has_misfit =                \
        0; /* as wide as T */                                                                      \
    _Pragma("omp simd reduction(|: has_misfit)") for (sbl_u64 i = 0; i < count; i++) {             \
      const T x = ((const T *)input)[i];                                                           \
      const int fits = SBL_FITS(T, To, x);                                                         \
      has_misfit |= !fits;                                                                         \
      ((To *)output)[i] = (To)(fits || SBL_IS_REAL(To) ? x : 0);                                   \
    }                                                                                              \
    return !has_misfit;                                                                            \
  }
SBL_DTYPES(CONVERSION)

#define MAP_ROW(NAME, name, operands, expression) [SBL_##NAME] = map_##NAME,
#define CONVERSION_ROW(dtype, name, To, Wrapping, Sum) [dtype] = convert_to_##name,
const sbl_map_loops SBL_TYPED_NAME(sbl_map_loop_tables) = {
    {TYPE_KEEPERS(MAP_ROW) SBL_COMPARISONS(MAP_ROW) SBL_SELECTION(MAP_ROW)},
    {SBL_DTYPES(CONVERSION_ROW)}};
