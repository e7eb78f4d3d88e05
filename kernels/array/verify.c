#include "array/verify.h"

#include <float.h>

// In any order, n roundings move a sum by less than n epsilons of its terms' magnitudes. No kernel
// should come near that in a long sum, so it is also held to 0.1%.
sbl_status sbl_verify_element(const char *kernel, const sbl_storage *out, uint64_t entry,
                              uint64_t row, uint64_t column, sbl_exact_sum exact, double *worst) {
  bool is_f32 = out->dtype == SBL_F32;
  double found = sbl_real(out->values, out->dtype, entry);
  if (found == exact.sum || (isnan(found) && isnan(exact.sum)) ||
      (isinf(found) && is_f32 && found == (float)exact.sum))
    return SBL_OK;
  double error = fabs(found - exact.sum) / (exact.magnitude + (is_f32 ? FLT_MIN : DBL_MIN));
  if (!(error <= fmin((double)exact.roundings * (is_f32 ? FLT_EPSILON : DBL_EPSILON), 1e-3)))
    return sbl_fail(SBL_VERIFY,
                    "kernel %s gives %.17g in row %lu, column %lu, but the reference %.17g", kernel,
                    found, row + 1, column + 1, exact.sum);
  *worst = fmax(*worst, error);
  return SBL_OK;
}

sbl_status sbl_verify_row(const char *kernel, const sbl_storage *out, uint64_t row,
                          const double *sums, const double *magnitudes, uint64_t roundings,
                          double *worst) {
  for (uint64_t j = 0; j < out->columns; j++)
    SBL_TRY(sbl_verify_element(kernel, out, row * out->columns + j, row, j,
                               (sbl_exact_sum){sums[j], magnitudes[j], roundings}, worst));
  return SBL_OK;
}
