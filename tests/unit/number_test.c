#include "core/integers.h"
#include "formats/number.h"
#include "tests/support/unit_test.h"

#include <math.h>
#include <string.h>

static sbl_text text_of(const char *string) {
  return (sbl_text){string, string + strlen(string)};
}

static void reads_indices_from_their_digits(void **state) {
  (void)state;
  const struct {
    const char *text;
    uint64_t value;
  } cases[] = {{"0", 0},
               {"-0.0", 0},
               {"+7", 7},
               {"007", 7},
               {"3.", 3},
               {"3,0", 3},
               {"3.000e+00", 3},
               {"1.5D3", 1500},
               {"1e+05", 100000},
               {"120e-1", 12},
               {"0e999999999999", 0},
               {"9.007199254740993000e+15", 9007199254740993},
               {"9223372036854775807", INT64_MAX}};
  for (size_t i = 0; i < SBL_COUNT(cases); i++) {
    uint64_t index = 1;
    assert_null(sbl_parse_index(text_of(cases[i].text), ';', &index));
    assert_int_equal(index, cases[i].value);
  }
}

static void names_what_is_wrong_with_an_index(void **state) {
  (void)state;
  const char *const cases[][2] = {{"1.23457e+06", "rounded"},
                                  {"1e+06", "rounded"},
                                  {"1.2346E+05", "rounded"},
                                  {"1.5", "whole"},
                                  {"1e-1", "whole"},
                                  {"-1", "negative"},
                                  {"9223372036854775808", "limit"},
                                  {"1e99", "limit"},
                                  {"3,0", "not a number"},
                                  {"1e", "not a number"},
                                  {".", "not a number"},
                                  {"0x10", "not a number"},
                                  {"12a", "not a number"},
                                  {"inf", "not a number"},
                                  {"", "not a number"}};
  for (size_t i = 0; i < SBL_COUNT(cases); i++) {
    uint64_t index = 0;
    const char *fault = sbl_parse_index(text_of(cases[i][0]), ' ', &index);
    if (!fault || !strstr(fault, cases[i][1])) fail_msg("%s: %s", cases[i][0], fault);
  }
}

static void reads_every_form_of_real(void **state) {
  (void)state;
  const struct {
    const char *text;
    double value;
  } cases[] = {{"+1.5D1", 15}, {"-2e+000", -2}, {".5", 0.5},
               {"0,1", 0.1},   {"1e-999", 0},   {"-Inf", -INFINITY}};
  double value = 0;
  for (size_t i = 0; i < SBL_COUNT(cases); i++) {
    assert_null(sbl_parse_real(text_of(cases[i].text), ';', &value));
    assert_true(value == cases[i].value);
  }
  assert_null(sbl_parse_real(text_of("NaN"), ' ', &value));
  assert_true(isnan(value));
  const char *const refused[] = {"1e999", "1,5", "1.5x", "+-1", "1.000,5", "infinite"};
  for (size_t i = 0; i < SBL_COUNT(refused); i++)
    assert_non_null(sbl_parse_real(text_of(refused[i]), ' ', &value));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(reads_indices_from_their_digits),
                                     cmocka_unit_test(names_what_is_wrong_with_an_index),
                                     cmocka_unit_test(reads_every_form_of_real)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
