#include "array/verify.h"

#include <float.h>

// In any order, n roundings move a sum by less than n epsilons of its terms' magnitudes. No kernel
// should come near that in a long sum, so it is also held to 0.1%.
sbl_status sbl_verify_row(const char *kernel, const sbl_storage *out, uint64_t row,
                          const double *sums, const double *magnitudes, uint64_t roundings,
                          double *worst) {
  double allowed =
      fmin((double)roundings * (out->dtype == SBL_F32 ? FLT_EPSILON : DBL_EPSILON), 1e-3);
  double underflow = out->dtype == SBL_F32 ? FLT_MIN : DBL_MIN;
  for (uint64_t j = 0; j < out->columns; j++) {
    double found = sbl_element_real(out->values, out->dtype, row * out->columns + j);
    if (found == sums[j] || (isnan(found) && isnan(sums[j]))) continue;
    double error = fabs(found - sums[j]) / (magnitudes[j] + underflow);
    if (!(error <= allowed))
      return sbl_fail(SBL_VERIFY,
                      "kernel %s gives %.17g in row %lu, column %lu, but the reference %.17g",
                      kernel, found, row + 1, j + 1, sums[j]);
    *worst = fmax(*worst, error);
  }
  return SBL_OK;
}
