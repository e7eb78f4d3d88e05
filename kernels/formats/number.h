// Numbers in fields. A number fills its whole field, and no locale matters. Where the separator is
// a semicolon, a comma is a decimal point.
#pragma once

#include "formats/fields.h"

#include <stdint.h>

extern const char sbl_not_a_number[];

// These return NULL, or words to follow the field in a message: "is not a number".
const char *sbl_parse_real(sbl_text field, char separator, double *value);
// Reads 0 to 2^63 - 1 from the digits, never through a double. Whole floats are accepted.
const char *sbl_parse_index(sbl_text field, char separator, uint64_t *index);

// The same, and quicker for plain digits.
static inline const char *sbl_parse_short_index(sbl_text field, char separator, uint64_t *index) {
  const char *at = field.begin;
  for (*index = 0; at < field.end && at < field.begin + 18 && sbl_is_digit(*at); at++)
    *index = *index * 10 + (uint64_t)(*at - '0');
  return at == field.end && at > field.begin ? NULL : sbl_parse_index(field, separator, index);
}

// Whether the field is written as a finite number, be it in range or not.
bool sbl_is_number(sbl_text field, char separator);

// Whether it is like 1.200, which is over a thousand in the countries that save with semicolons.
bool sbl_may_have_thousands_point(sbl_text field);

// Of text with semicolons: whether it has a number such as 0.5 or 1.25, and none with a decimal
// comma.
bool sbl_shows_decimal_points(sbl_text text);

// Reads the longest prefix that is a plain C number, and returns its end, or NULL.
const char *sbl_scan_double(const char *begin, const char *end, double *value);

enum { SBL_NUMBER_BYTES = 24 };

// Each writes the shortest text that reads back as the value, with no NUL, and returns its end.
char *sbl_print_double(char *to, double value);
char *sbl_print_float(char *to, float value);
char *sbl_print_integer(char *to, int64_t value);
