// The steps that dense arrays need.
#pragma once

#include "core/element.h"
#include "core/random.h"
#include "parallel/atomics.h"
#include "parallel/step.h"

typedef struct {
  sbl_work work;
  sbl_operator operation;
  sbl_operand left, right; // of the output's type
  void *output;
} sbl_combine_args;

SBL_STEP(dense, dense_combine, sbl_combine_args) {
  sbl_dtype dtype = args->left.dtype;
  for (sbl_u64 i = piece.first; i < piece.end; i++)
    sbl_set_element(args->output, dtype, i,
                    sbl_operate(args->operation, sbl_is_integer(dtype),
                                sbl_operand_at(args->left, i), sbl_operand_at(args->right, i)));
}

typedef struct {
  sbl_work work;
  float *terms; // which become the totals so far
  double *totals;
} sbl_accumulate_args;

SBL_STEP(dense, dense_accumulate, sbl_accumulate_args) {
  for (sbl_u64 i = piece.first; i < piece.end; i++)
    args->terms[i] = (float)(args->totals[i] += args->terms[i]);
}

typedef struct {
  sbl_work work;
  sbl_dtype dtype;
  sbl_u64 seed, bound;
  void *output;
} sbl_random_args;

SBL_STEP(dense, dense_random, sbl_random_args) {
  for (sbl_u64 i = piece.first; i < piece.end; i++) {
    sbl_random_bits bits = sbl_random(args->seed, SBL_STREAM_ARRAY, i, 0);
    sbl_scalar value;
    if (sbl_is_integer(args->dtype))
      value.integer = (sbl_i64)sbl_random_below(bits, args->bound);
    else
      value.real = sbl_random_unit(bits, args->dtype == SBL_F32 ? 24 : 53);
    sbl_set_element(args->output, args->dtype, i, value);
  }
}

typedef struct {
  sbl_work work;
  sbl_operand input;
  sbl_dtype dtype;
  void *output;
  sbl_u64 *after_misfit; // the elements from the first that the type cannot hold; zero at first
} sbl_convert_args;

SBL_STEP(dense, dense_convert, sbl_convert_args) {
  for (sbl_u64 i = piece.first; i < piece.end; i++) {
    sbl_scalar value = sbl_element(args->input.data, args->input.dtype, i);
    if (!sbl_scalar_convert(&value, sbl_is_integer(args->input.dtype), args->dtype)) {
      sbl_raise_to(args->after_misfit, args->work.items - i);
      return;
    }
    sbl_set_element(args->output, args->dtype, i, value);
  }
}

// A GPU has kernels of its own for a transpose and for sums along rows, in dense.cu.
enum { SBL_DENSE_BLOCK = 256, SBL_TRANSPOSE_TILE = 32 };

typedef struct {
  sbl_dtype dtype;
  sbl_u64 rows, columns;
  const void *input;
  void *output;
} sbl_transpose_args;

enum { SBL_PART_TERMS = 128, SBL_ROW_PART_TERMS = 4096 };

typedef struct {
  sbl_work work; // an item is a part of one sum, and neighbouring items are of neighbouring sums
  sbl_operand input;
  sbl_u64 sums, terms, sum_stride, term_stride;
  double divisor; // of a real output
  sbl_dtype output_dtype;
  void *output;
  unsigned lanes; // of dense_row_sums, that share an item
} sbl_partial_sum_args;

// Of the terms first, first + step, ... below `end` of an item's sum.
SBL_HOT_CODE sbl_scalar sbl_add_terms(const sbl_partial_sum_args *args, sbl_u64 item, sbl_u64 first,
                                      sbl_u64 end, sbl_u64 step) {
  sbl_scalar sum;
  sum.integer = 0;
  for (sbl_u64 t = first; t < end && t < args->terms; t += step) {
    sbl_u64 at = item % args->sums * args->sum_stride + t * args->term_stride;
    if (sbl_is_integer(args->output_dtype))
      sum = sbl_operate(SBL_ADD, 1, sum, sbl_operand_at(args->input, at));
    else
      sum.real += sbl_element_real(args->input.data, args->input.dtype, at);
  }
  return sum;
}

SBL_HOT_CODE void sbl_store_sum(const sbl_partial_sum_args *args, sbl_u64 item, sbl_scalar sum) {
  if (!sbl_is_integer(args->output_dtype)) sum.real /= args->divisor;
  sbl_set_element(args->output, args->output_dtype, item, sum);
}

SBL_STEP(dense, dense_partial_sums, sbl_partial_sum_args) {
  for (sbl_u64 item = piece.first; item < piece.end; item++) {
    sbl_u64 first = item / args->sums * SBL_PART_TERMS;
    sbl_store_sum(args, item, sbl_add_terms(args, item, first, first + SBL_PART_TERMS, 1));
  }
}
