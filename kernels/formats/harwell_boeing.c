// Harwell-Boeing and Rutherford-Boeing: a title, counts of lines, the type and the sizes, Fortran
// formats, and then csc from 1 in those formats. Right-hand sides are passed over.
#include "core/integers.h"
#include "formats/compressed_lines.h"
#include "formats/readers.h"
#include "formats/words.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { WIDEST_FIELD = 80 };

// As in (1P,4E20.12).
typedef struct {
  uint64_t scale, count, width, decimals;
} fortran_format;

typedef struct {
  sbl_matrix_file *file;
  fortran_format formats[3];
  uint64_t totals[3];
  sbl_text line, rest;
  bool is_spaced;
} reading;

static bool is_one_of(char c, const char *letters) {
  return c && strchr(letters, toupper((unsigned char)c));
}

static bool is_type(sbl_text word) {
  return sbl_text_length(word) == 3 && is_one_of(word.begin[0], "RCPIQ") &&
         is_one_of(word.begin[1], "SUHZR") && is_one_of(word.begin[2], "AE");
}

// The title may be anything, even empty, so the header is found from its third line.
static int lines_before_type(sbl_text start) {
  for (int number = 0; number < 6; number++) {
    sbl_text line = sbl_take_line(&start, SBL_LINE_EMPTY);
    sbl_text later = start;
    sbl_text next = sbl_take_line(&later, SBL_LINE_EMPTY);
    if (number && is_type(sbl_take_word(&line)) && sbl_text_starts(sbl_take_word(&next), "("))
      return number;
  }
  return 0;
}

bool sbl_is_harwell_boeing(sbl_text start) {
  return lines_before_type(start) > 0;
}

static uint64_t take_digits(sbl_text *rest) {
  uint64_t number = 0;
  while (rest->begin < rest->end && (sbl_is_blank(*rest->begin) || *rest->begin == ','))
    rest->begin++;
  for (; rest->begin < rest->end && sbl_is_digit(*rest->begin); rest->begin++)
    number = sbl_min(number * 10 + (uint64_t)(*rest->begin - '0'), 1 << 20);
  return number;
}

static bool take_mark(sbl_text *rest, const char *mark) {
  bool is_there = sbl_text_starts(*rest, mark);
  rest->begin += is_there;
  return is_there;
}

static bool take_format(sbl_text *rest, fortran_format *format) {
  while (rest->begin < rest->end && !take_mark(rest, "("))
    rest->begin++;
  *format = (fortran_format){.count = take_digits(rest)};
  if (take_mark(rest, "P")) *format = (fortran_format){format->count, take_digits(rest)};
  if (take_mark(rest, "(")) { // as in (3(1P,E25.16))
    uint64_t number = take_digits(rest);
    if (take_mark(rest, "P")) format->scale = number + take_digits(rest);
  }
  if (rest->begin == rest->end || !is_one_of(*rest->begin++, "IEDFG")) return false;
  if (!take_mark(rest, "S")) take_mark(rest, "N");
  format->count = sbl_max(format->count, 1);
  format->width = take_digits(rest);
  if (take_mark(rest, ".")) format->decimals = take_digits(rest);
  return format->width > 0 && format->width <= WIDEST_FIELD;
}

// A minus sign that follows a number with an exponent starts the next.
static sbl_text take_number(sbl_text *rest) {
  sbl_text word = sbl_take_word(rest);
  bool has_exponent = false;
  for (const char *at = word.begin; at < word.end; at++) {
    if (has_exponent && *at == '-' && sbl_is_digit(at[-1])) rest->begin = word.end = at;
    has_exponent |= is_one_of(*at, "ED");
  }
  return word;
}

// Some writers miss the declared width, so a line whose numbers stand apart is read by its words.
static sbl_status start_line(reading *job, sbl_section section, uint64_t place) {
  sbl_scanner *scanner = &job->file->scanner;
  sbl_scanner_skip(scanner, job->line);
  SBL_TRY(sbl_scanner_peek_content(scanner, &job->line));
  if (!job->line.begin) return sbl_ends_within(job->file, section, place);
  uint64_t words = 0;
  for (job->rest = job->line; sbl_text_length(take_number(&job->rest));)
    words++;
  job->is_spaced = words == sbl_min(job->formats[section].count, job->totals[section] - place);
  job->rest = job->line;
  const fortran_format *format = &job->formats[section];
  uint64_t least_length =
      sbl_min(format->count, job->totals[section] - place) * (format->width - 1);
  if (format->decimals && job->line.end == scanner->unread.end &&
      sbl_text_length(job->line) < least_length)
    return sbl_bad_input(scanner, scanner->line, "the file is cut short within this line");
  return SBL_OK;
}

// Fortran ignores blanks, and leaves the letter out of an exponent of three digits.
static sbl_text as_plain_number(sbl_text field, char *to) {
  sbl_text plain = {to, to};
  for (const char *at = field.begin; at < field.end && to < plain.begin + WIDEST_FIELD; at++) {
    if ((*at == '+' || *at == '-') && to > plain.begin && sbl_is_digit(to[-1])) *to++ = 'e';
    if (!sbl_is_blank(*at)) *to++ = (char)(*at == 'E' || *at == 'D' || *at == 'd' ? 'e' : *at);
  }
  plain.end = to;
  return plain;
}

static sbl_status read_number(void *context, sbl_section section, uint64_t place,
                              sbl_word *number) {
  reading *job = context;
  const fortran_format *format = &job->formats[section];
  char digits[WIDEST_FIELD + 2];
  if (place % format->count == 0) SBL_TRY(start_line(job, section, place));
  sbl_text field = {job->rest.begin,
                    job->rest.begin + sbl_min(format->width, sbl_text_length(job->rest))};
  if (job->is_spaced) field = take_number(&job->rest);
  job->rest.begin = field.end;
  field = as_plain_number(field, digits);
  if (section != SBL_VALUES)
    return sbl_read_whole(job->file, field, section == SBL_OFFSETS ? "column pointer" : "row index",
                          0, INT64_MAX, &number->index);
  SBL_TRY(sbl_read_value(job->file, field, ' ', &number->value));
  if (format->decimals && number->value != 0 && isfinite(number->value) &&
      !memchr(digits, '.', sbl_text_length(field)))
    return sbl_bad_input(&job->file->scanner, job->file->scanner.line,
                         "value '%s' has no decimal point, so Fortran would scale it; add one",
                         sbl_text_excerpt(field).text);
  if (format->scale && !memchr(digits, 'e', sbl_text_length(field)))
    number->value /= pow(10, (double)format->scale);
  return SBL_OK;
}

static sbl_status read_type(reading *job, char *field) {
  static const char *const names[] = {"count of rows", "count of columns", "count of entries"};
  sbl_matrix_file *file = job->file;
  uint64_t line = file->scanner.line;
  uint64_t sizes[3];
  sbl_text rest;
  SBL_TRY(sbl_scanner_peek_any(&file->scanner, &rest));
  const char *type = sbl_take_word(&rest).begin;
  int symmetry = toupper(type[1]);
  *field = (char)toupper(type[0]);
  if (toupper(type[2]) == 'E')
    return sbl_bad_input(&file->scanner, line, "the matrix is elemental; sbl reads assembled ones");
  file->symmetry = symmetry == 'S'   ? SBL_SYMMETRIC
                   : symmetry == 'Z' ? SBL_SKEW
                   : symmetry == 'H' ? SBL_HERMITIAN
                                     : SBL_GENERAL;
  for (int i = 0; i < 3; i++)
    SBL_TRY(sbl_read_whole(file, sbl_take_word(&rest), names[i], 0, INT64_MAX, &sizes[i]));
  job->totals[SBL_OFFSETS] = sizes[1] + 1;
  job->totals[SBL_INDICES] = job->totals[SBL_VALUES] = sizes[2];
  SBL_TRY(sbl_declare_values(file, *field == 'C', line));
  SBL_TRY(sbl_declare_sizes(file, sizes[0], sizes[1], sizes[2], line));
  return sbl_leave_line(&file->scanner);
}

sbl_status sbl_read_harwell_boeing(sbl_matrix_file *file) {
  sbl_scanner *scanner = &file->scanner;
  reading job = {file};
  int before = lines_before_type(scanner->unread);
  if (!before)
    return sbl_bad_input(scanner, 0,
                         "the third line must give a type such as RUA, and the fourth the formats");
  while (--before)
    SBL_TRY(sbl_leave_line(scanner));
  uint64_t cards[5] = {0}; // the last counts the right-hand sides' lines
  sbl_text rest;
  SBL_TRY(sbl_scanner_peek_any(scanner, &rest));
  for (int i = 0; i < 5; i++) {
    sbl_text word = sbl_take_word(&rest);
    if (i < 4 || sbl_text_length(word))
      SBL_TRY(sbl_read_whole(file, word, "count of lines", 0, INT64_MAX, &cards[i]));
  }
  SBL_TRY(sbl_leave_line(scanner));
  char field = 0;
  SBL_TRY(read_type(&job, &field));
  bool has_values = field == 'R' || field == 'I';
  SBL_TRY(sbl_scanner_peek_any(scanner, &job.line));
  rest = job.line;
  for (int section = 0; section < 2 + has_values; section++)
    if (!take_format(&rest, &job.formats[section]))
      return sbl_bad_input(scanner, scanner->line,
                           "the formats must be like (16I5) or (1P,4E20.12), but are '%s'",
                           sbl_text_excerpt(job.line).text);
  if (cards[4]) {
    SBL_TRY(sbl_leave_line(scanner));
    SBL_TRY(sbl_scanner_peek_any(scanner, &job.line));
  }
  SBL_TRY(sbl_read_compressed_lines(file,
                                    (sbl_compressed_lines){job.totals[SBL_INDICES], 1, true,
                                                           has_values, false, read_number, &job}));
  while (!sbl_scanner_finished(scanner)) // a checksum comes at the end
    SBL_TRY(sbl_leave_line(scanner));
  return SBL_OK;
}
