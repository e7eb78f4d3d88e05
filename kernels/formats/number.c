#include "formats/number.h"

#include <math.h>
#include <string.h>

enum { MAX_NUMBER_BYTES = 1200, HUGE_EXPONENT = 100000 };

const char sbl_not_a_number[] = "is not a number";

// A decimal number taken apart: [sign] whole [. fraction] [e exponent]
typedef struct {
  bool negative;
  sbl_text whole, fraction;
  int exponent;
} decimal;

static sbl_text take_digits(const char **at, const char *end) {
  sbl_text digits = {*at, *at};
  while (digits.end < end && sbl_is_digit(*digits.end))
    digits.end++;
  *at = digits.end;
  return digits;
}

static bool take_minus(const char **at, const char *end) {
  if (*at == end || (**at != '-' && **at != '+')) return false;
  return *(*at)++ == '-';
}

static bool is_point(char c, char separator) {
  return c == '.' || (c == ',' && separator == ';');
}

static bool is_exponent_letter(char c) {
  return c == 'e' || c == 'E' || c == 'd' || c == 'D';
}

static bool take_apart(sbl_text field, char separator, decimal *number) {
  const char *at = field.begin;
  *number = (decimal){.negative = take_minus(&at, field.end)};
  number->whole = take_digits(&at, field.end);
  if (at < field.end && is_point(*at, separator)) at++;
  number->fraction = take_digits(&at, field.end);
  if (sbl_text_length(number->whole) + sbl_text_length(number->fraction) == 0) return false;
  if (at == field.end) return true;
  if (!is_exponent_letter(*at++)) return false;

  bool shrinks = take_minus(&at, field.end);
  sbl_text digits = take_digits(&at, field.end);
  for (const char *digit = digits.begin; digit < digits.end; digit++)
    if (number->exponent < HUGE_EXPONENT) number->exponent = number->exponent * 10 + (*digit - '0');
  if (shrinks) number->exponent = -number->exponent;
  return sbl_text_length(digits) > 0 && at == field.end;
}

bool sbl_is_number(sbl_text field, char separator) {
  decimal number;
  return take_apart(field, separator, &number);
}

static const char *parse_special(sbl_text field, double *value) {
  bool negative = take_minus(&field.begin, field.end);
  if (sbl_text_is(field, "inf") || sbl_text_is(field, "infinity"))
    *value = negative ? -INFINITY : INFINITY;
  else if (sbl_text_is(field, "nan"))
    *value = NAN;
  else
    return sbl_not_a_number;
  return NULL;
}

const char *sbl_parse_real(sbl_text field, char separator, double *value) {
  if (!sbl_is_number(field, separator)) return parse_special(field, value);
  if (*field.begin == '+') field.begin++;
  size_t length = sbl_text_length(field);
  if (length > MAX_NUMBER_BYTES) return "has too many digits";

  char plain[MAX_NUMBER_BYTES];
  for (size_t i = 0; i < length; i++) {
    char c = field.begin[i];
    plain[i] = (char)(is_point(c, separator) ? '.' : is_exponent_letter(c) ? 'e' : c);
  }
  if (sbl_scan_double(plain, plain + length, value) != plain + length) return sbl_not_a_number;
  return isinf(*value) ? "is too large for a 64-bit float" : NULL;
}

bool sbl_may_have_thousands_point(sbl_text field) {
  take_minus(&field.begin, field.end);
  size_t length = sbl_text_length(field);
  if (length < 5 || length > 7 || *field.begin == '0' || field.end[-4] != '.') return false;
  for (const char *at = field.begin; at < field.end; at++)
    if (!sbl_is_digit(*at) && at != field.end - 4) return false;
  return true;
}

bool sbl_shows_decimal_points(sbl_text text) {
  bool has_point = false;
  for (sbl_text word = {text.begin, text.begin}; word.end < text.end; word.begin = ++word.end) {
    while (word.end != text.end && *word.end > '"' && *word.end != ';')
      word.end++;
    if (!sbl_is_number(word, ';')) continue;
    if (memchr(word.begin, ',', sbl_text_length(word))) return false;
    has_point |=
        memchr(word.begin, '.', sbl_text_length(word)) && !sbl_may_have_thousands_point(word);
  }
  return has_point;
}

static bool append_digit(uint64_t *value, int digit) {
  if (*value > (uint64_t)(INT64_MAX - digit) / 10) return false;
  *value = *value * 10 + (uint64_t)digit;
  return true;
}

// For digits that stop short of the units. No common writer keeps fewer than five digits, so a
// smaller number is exact. R writes 100000 as 1e+05, which six-digit %g would have written in full.
static bool may_be_rounded(uint64_t value) {
  return value >= 100000 && (value >= 1000000 || value % 100000 != 0);
}

const char *sbl_parse_index(sbl_text field, char separator, uint64_t *index) {
  static const char too_large[] = "is past the limit of 2^63 - 1";
  decimal number;
  if (!take_apart(field, separator, &number)) return sbl_not_a_number;

  *index = 0;
  long places = (long)sbl_text_length(number.whole) + number.exponent; // left before the point
  for (const char *at = number.whole.begin; at < number.fraction.end; at++) {
    if (!sbl_is_digit(*at)) continue;
    if (places <= 0 && *at != '0') return "is not a whole number";
    if (places-- > 0 && !append_digit(index, *at - '0')) return too_large;
  }
  if (number.negative && *index) return "is negative";
  if (places <= 0 || *index == 0) return NULL;

  while (places-- > 0)
    if (!append_digit(index, 0)) return too_large;
  return may_be_rounded(*index) ? "may have been rounded; save it with all its digits" : NULL;
}
