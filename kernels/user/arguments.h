// What a script's kernel is given, on both devices.
#pragma once

#include "core/portable.h"

enum { SBL_MAX_PARAMETERS = 64 };

typedef union {
  double real;
  sbl_i64 integer;
  void *address;
} sbl_argument;

typedef struct {
  sbl_i64 over;
  sbl_argument *sums; // the reductions: a row of them for each chunk or block, or one for a method
  int threads;
  sbl_argument values[SBL_MAX_PARAMETERS];
} sbl_user_args;
