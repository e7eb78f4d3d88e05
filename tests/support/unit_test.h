// cmocka, with the headers that it wants before it.
#pragma once

#include "core/status.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define assert_ok(call)                                               \
  do {                                                                \
    if ((call) != SBL_OK) {                                           \
      fail_msg("%s: %s", #call, sbl_message());                       \
      __builtin_trap(); /* not reached, which analysers cannot see */ \
    }                                                                 \
  } while (0)
