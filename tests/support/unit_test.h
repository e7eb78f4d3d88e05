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

// A main that runs one test for each vector level, whose name is its state.
#define SBL_TEST_AT_EACH_LEVEL(test)                                                    \
  int main(void) {                                                                      \
    const struct CMUnitTest tests[] = {{"portable", test, .initial_state = "portable"}, \
                                       {"avx2", test, .initial_state = "avx2"},         \
                                       {"avx512", test, .initial_state = "avx512"}};    \
    return cmocka_run_group_tests(tests, NULL, NULL);                                   \
  }
