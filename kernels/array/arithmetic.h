// Arithmetic on dense arrays. It runs on the device that holds them.
#pragma once

#include "array/array.h"

// left (operation) right. One side may be NULL, and then `constant` stands there.
sbl_status sbl_array_combine(sbl_array *result, sbl_operator operation, const sbl_array *left,
                             const sbl_array *right, sbl_scalar constant);

// SBL_FOLD_SUM, SBL_FOLD_MIN or SBL_FOLD_MAX. The result is an integer if the elements are.
sbl_status sbl_array_fold(const sbl_array *array, sbl_fold fold, sbl_scalar *result);

// The p-norm of all elements, for p from 1 to infinity.
sbl_status sbl_array_norm(const sbl_array *array, double p, double *norm);

// Whether |a - b| <= absolute + relative * |b| everywhere. The types may differ.
sbl_status sbl_array_allclose(const sbl_array *a, const sbl_array *b, double relative,
                              double absolute, bool *close);
