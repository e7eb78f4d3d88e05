// One number from a whole array. It is computed on the device that holds it, and the elements that
// a sparse array leaves out count as zeros.
#pragma once

#include "array/array.h"
#include "parallel/reduce.h"

// A sum, the least or the greatest. The result is an integer if the elements are, but for
// SBL_FOLD_REAL_SUM.
sbl_status sbl_array_fold(const sbl_storage *a, sbl_fold fold, sbl_scalar *result);

// The p-norm, for p from 1 to infinity.
sbl_status sbl_array_norm(const sbl_storage *a, double p, double *norm);

// Whether |a - b| <= absolute + relative * |b| for each stored value. Both store the same elements,
// and their types may differ.
sbl_status sbl_values_allclose(const sbl_storage *a, const sbl_storage *b, double relative,
                               double absolute, bool *close);
