// What the element-wise loops are given, on both devices.
#pragma once

#include "array/operators.h"

// Element (row, column) is data[row * row_step + column * column_step], so a step of 0 broadcasts.
// With no data, `constant` stands at every position.
typedef struct {
  const void *data;
  sbl_scalar constant;
  sbl_u64 row_step, column_step;
} sbl_operand;

enum { SBL_MOST_OPERANDS = 3 };

typedef struct {
  sbl_operator operation;
  sbl_dtype dtype; // of the operands, but for a mask
  sbl_u64 count, columns;
  sbl_operand operands[SBL_MOST_OPERANDS];
  void *output;
} sbl_map_args;

typedef struct {
  sbl_dtype from, to;
  sbl_u64 count;
  const void *input;
  void *output;
  // Zero at first, and raised to the number of elements from the first that `to` cannot hold. If it
  // is NULL, they are not looked for.
  sbl_u64 *after_misfit;
} sbl_convert_args;

// A GPU's thread takes some packs of up to 16 bytes.
enum { SBL_MAP_BLOCK = 256, SBL_MAP_PACKS = 2 };

#ifndef SBL_DEVICE_CODE
typedef void sbl_map_loop(sbl_u64 count, void *output, const void *const *operands);
// Gives whether every element fits.
typedef int sbl_convert_loop(sbl_u64 count, void *output, const void *input);

// Of one type.
typedef struct {
  sbl_map_loop *map[SBL_OPERATOR_COUNT];
  sbl_convert_loop *convert_to[SBL_DTYPE_COUNT];
} sbl_map_loops;
#endif
