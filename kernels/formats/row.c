#include "formats/row.h"

#include "formats/number.h"
#include "formats/scanner.h"

#include <float.h>
#include <math.h>
#include <string.h>

static bool is_weight(double value) {
  return value >= 0 && value <= DBL_MAX;
}

static bool parse_index(const sbl_row_layout *layout, int slot, sbl_text field, uint64_t *index,
                        sbl_cause *cause) {
  const char *name = layout->index_names[slot];
  if (field.begin == field.end) return SBL_REFUSE(cause, "the %s is missing", name);
  const char *fault = sbl_parse_index(field, layout->separator, index);
  const char *advice = fault == sbl_not_a_number ? layout->advice_on_words : NULL;
  if (fault)
    return SBL_REFUSE(cause, "%s '%s' %s%s", name, sbl_text_excerpt(field).text, fault,
                      advice ? advice : "");
  if (*index < layout->base)
    return SBL_REFUSE(cause, "%s is 0, but this format counts from 1", name);
  if (*index > INT32_MAX && layout->greatest[slot] == INT32_MAX)
    return SBL_REFUSE(cause, "%s %lu is past the limit of 2^31 - 1", name, *index);
  if (*index > layout->greatest[slot])
    return SBL_REFUSE(cause, "%s %lu is past the declared size of %lu", name, *index,
                      layout->greatest[slot]);
  *index -= layout->base;
  return true;
}

bool sbl_parse_value(sbl_value_rule rule, sbl_text field, char separator, double *value,
                     sbl_cause *cause) {
  const char *name = rule == SBL_WEIGHTS ? "weight" : "value";
  if (field.begin == field.end) return SBL_REFUSE(cause, "the %s is missing", name);
  const char *fault = sbl_parse_real(field, separator, value);
  if (!fault && rule == SBL_WEIGHTS && *value < 0) fault = "is negative";
  if (!fault && rule != SBL_ANY_VALUES && !isfinite(*value)) fault = "is not finite";
  return !fault || SBL_REFUSE(cause, "%s '%s' %s", name, sbl_text_excerpt(field).text, fault);
}

static const char *separator_name(char separator) {
  return separator == ',' ? "commas" : separator == ';' ? "semicolons" : "white space";
}

bool sbl_parse_row(const sbl_row_layout *layout, sbl_text line, sbl_word *entry, sbl_cause *cause) {
  sbl_fields row;
  const char *fault = sbl_split_line(line, layout->separator, &row);
  if (fault) return SBL_REFUSE(cause, "%s", fault);
  if (row.count != layout->count && row.padded_count != layout->padded_count)
    return SBL_REFUSE(cause, "expected %d field%s separated by %s, but found %d in '%s'",
                      layout->count, layout->count == 1 ? "" : "s",
                      separator_name(layout->separator), row.count, sbl_text_excerpt(line).text);

  for (int i = 0; i < layout->padded_count; i++) {
    sbl_text field = i < row.count ? row.fields[i] : (sbl_text){line.end, line.end};
    int slot = layout->fields[i].slot;
    int role = layout->fields[i].role;
    double unused = 0;
    double *value = role == SBL_FIELD_VALUE ? &entry[layout->index_count + slot].value : &unused;
    if (role == SBL_FIELD_IGNORED) continue;
    if (layout->doubts_points && role != SBL_FIELD_CHECKED && sbl_may_have_thousands_point(field))
      return SBL_REFUSE(cause, SBL_THOUSANDS_POINT, sbl_text_excerpt(field).text);
    if (role == SBL_FIELD_INDEX
            ? !parse_index(layout, slot, field, &entry[slot].index, cause)
            : !sbl_parse_value(layout->value_rule, field, layout->separator, value, cause))
      return false;
  }
  return true;
}

// The quick way looks at eight bytes at once, as a little-endian word.

#define EACH_BYTE(byte) (0x0101010101010101ULL * (byte))

// Gives the number of digits that start at `at`, up to 8, and each byte's value as a digit.
static inline unsigned load_digits(const char *at, uint64_t *digits) {
  memcpy(digits, at, sizeof *digits);
  *digits ^= EACH_BYTE('0');
  uint64_t others = ((*digits + EACH_BYTE(0x80 - 10)) | *digits) & EACH_BYTE(0x80);
  return others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
}

// Joins neighbours three times over: 8 digits, 4 pairs, 2 fours, 1 number.
static inline uint64_t join_digits(uint64_t digits, unsigned count) {
  digits <<= 8 * (8 - count);
  digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ffULL;
  digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffffULL;
  return (digits * 10000 + (digits >> 32)) & 0xffffffffULL;
}

static inline const char *scan_index(const char *at, uint64_t *index) {
  uint64_t digits = 0;
  unsigned count = load_digits(at, &digits);
  if (count == 0) return NULL;
  *index = join_digits(digits, count);
  if (count < 8) return at + count;
  for (; count < 19 && sbl_is_digit(at[count]); count++) // 19 digits cannot overflow 64 bits
    *index = *index * 10 + (uint64_t)(at[count] - '0');
  return at + count;
}

static inline const char *skip_digits(const char *at) {
  uint64_t digits = 0;
  unsigned count = 0;
  while ((count = load_digits(at, &digits)) == 8)
    at += 8;
  return at + count;
}

// Passes over a number too short to overflow, without converting it.
static inline const char *skip_number(const char *at) {
  const char *whole = at + (*at == '-');
  at = skip_digits(whole);
  if (at == whole || at - whole > 100) return NULL;
  if (*at == '.') at = skip_digits(at + 1);
  if (*at != 'e' && *at != 'E') return at;
  at += 1 + (at[1] == '-' || at[1] == '+');
  return sbl_is_digit(at[0]) ? at + 1 + sbl_is_digit(at[1]) : NULL;
}

static inline const char *skip_word(const char *at, char separator) {
  if (*at <= '%' || *at == separator) return NULL; // empty, quoted or a comment
  while (*at > ' ' && *at != separator)
    at++;
  return at;
}

static inline const char *scan_value(const sbl_row_layout *layout, const char *at, const char *end,
                                     double *value) {
  const char *begin = at;
  at = sbl_scan_double(at, end, value);
  if (layout->doubts_points && at && sbl_may_have_thousands_point((sbl_text){begin, at}))
    return NULL;
  return is_weight(layout->value_rule == SBL_WEIGHTS ? *value : __builtin_fabs(*value)) ? at : NULL;
}

static inline const char *scan_plain_row(const sbl_row_layout *layout, const char *at,
                                         const char *end, sbl_word *entry) {
  char separator = layout->separator;
  for (int i = 0;;) {
    int slot = layout->fields[i].slot;
    int role = layout->fields[i].role;
    if (role == SBL_FIELD_INDEX) {
      uint64_t index = 0;
      at = scan_index(at, &index);
      if (index < layout->base || index > layout->greatest[slot]) return NULL;
      entry[slot].index = index - layout->base;
    } else if (role == SBL_FIELD_VALUE) {
      at = scan_value(layout, at, end, &entry[layout->index_count + slot].value);
    } else {
      at = role == SBL_FIELD_CHECKED ? skip_number(at) : skip_word(at, separator);
    }
    if (!at) return NULL;
    if (++i == layout->padded_count) break;
    if (*at != separator && (separator != ' ' || *at != '\t')) return NULL;
    while (sbl_is_blank(*++at)) {
    }
  }
  while (sbl_is_blank(*at))
    at++;
  if (*at == '\n') return at + 1;
  return *at == '\r' ? at + 1 + (at[1] == '\n') : NULL;
}

size_t sbl_parse_plain_rows(const sbl_row_layout *layout, const char **cursor, const char *end,
                            sbl_word *entries, size_t room) {
  const char *at = *cursor;
  size_t stride = (size_t)layout->index_count + layout->value_count;
  size_t count = 0;
  for (; count < room && at < end; count++) {
    while (sbl_is_blank(*at))
      at++;
    const char *next = scan_plain_row(layout, at, end, entries + count * stride);
    if (!next) break;
    at = next;
  }
  *cursor = at;
  return count;
}
