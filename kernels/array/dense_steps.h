// The steps that dense arrays need.
#pragma once

#include "core/element.h"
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

enum { SBL_STRIP_ROWS = 16 };

typedef struct {
  sbl_work work; // an item is a strip of one column, so that reads and writes both fill their lines
  sbl_dtype dtype;
  sbl_u64 rows, columns;
  const void *input;
  void *output;
} sbl_transpose_args;

SBL_STEP(dense, dense_transpose, sbl_transpose_args) {
  for (sbl_u64 item = piece.first; item < piece.end; item++) {
    sbl_u64 column = item % args->columns;
    sbl_u64 first = item / args->columns * SBL_STRIP_ROWS;
    for (sbl_u64 row = first; row < first + SBL_STRIP_ROWS && row < args->rows; row++)
      sbl_set_element(args->output, args->dtype, column * args->rows + row,
                      sbl_element(args->input, args->dtype, row * args->columns + column));
  }
}

enum { SBL_PART_TERMS = 128 };

typedef struct {
  sbl_work work; // an item is a part of one sum, and neighbouring items are of neighbouring sums
  sbl_operand input;
  sbl_u64 sums, terms, sum_stride, term_stride;
  double divisor; // of a real output
  sbl_dtype output_dtype;
  void *output;
} sbl_partial_sum_args;

SBL_STEP(dense, dense_partial_sums, sbl_partial_sum_args) {
  int on_integers = sbl_is_integer(args->output_dtype);
  for (sbl_u64 item = piece.first; item < piece.end; item++) {
    sbl_u64 first = item / args->sums * SBL_PART_TERMS;
    sbl_scalar sum;
    sum.integer = 0;
    for (sbl_u64 t = first; t < first + SBL_PART_TERMS && t < args->terms; t++) {
      sbl_u64 at = item % args->sums * args->sum_stride + t * args->term_stride;
      if (on_integers)
        sum = sbl_operate(SBL_ADD, 1, sum, sbl_operand_at(args->input, at));
      else
        sum.real += sbl_element_real(args->input.data, args->input.dtype, at);
    }
    if (!on_integers) sum.real /= args->divisor;
    sbl_set_element(args->output, args->output_dtype, item, sum);
  }
}
