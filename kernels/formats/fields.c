#include "formats/fields.h"

#include "core/integers.h"
#include "formats/number.h"

#include <stdio.h>
#include <string.h>

enum { EXCERPT_BYTES = 40 };

static char lower_case(char c) {
  return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

bool sbl_text_starts(sbl_text text, const char *prefix) {
  for (const char *at = text.begin; *prefix; at++, prefix++)
    if (at == text.end || lower_case(*at) != lower_case(*prefix)) return false;
  return true;
}

bool sbl_text_is(sbl_text text, const char *word) {
  return sbl_text_length(text) == strlen(word) && sbl_text_starts(text, word);
}

bool sbl_text_is_among(sbl_text text, const char *const *words) {
  while (*words && !sbl_text_is(text, *words))
    words++;
  return *words;
}

sbl_excerpt sbl_text_excerpt(sbl_text text) {
  sbl_excerpt excerpt = {""};
  char *out = excerpt.text;
  for (const char *at = text.begin; at < text.end && at < text.begin + EXCERPT_BYTES; at++) {
    unsigned char byte = (unsigned char)*at;
    if ((byte >= ' ' && byte <= '~') || byte == '\t')
      *out++ = *at;
    else
      out += snprintf(out, 5, "\\x%02X", byte);
  }
  if (sbl_text_length(text) > EXCERPT_BYTES) memcpy(out, "...", 4);
  return excerpt;
}

static const char *skip_blanks(const char *at, const char *end) {
  while (at < end && sbl_is_blank(*at))
    at++;
  return at;
}

static bool is_comment_mark(char c) {
  return c == '#' || c == '%';
}

// A cell that holds a spreadsheet's error is spoilt data, and must not vanish as a comment.
bool sbl_starts_comment(sbl_text text) {
  static const char *const errors[] = {"#N/A",   "#DIV/0!", "#REF!", "#VALUE!",
                                       "#NAME?", "#NUM!",   "#NULL!"};
  if (text.begin == text.end || !is_comment_mark(*text.begin)) return false;
  for (size_t i = 0; i < SBL_COUNT(errors); i++)
    if (sbl_text_starts(text, errors[i])) return false;
  return true;
}

// A spreadsheet quotes a comment that holds a comma.
static const char *comment_start(sbl_text line) {
  const char *at = skip_blanks(line.begin, line.end);
  if (at < line.end && *at == '"') at++;
  return sbl_starts_comment((sbl_text){at, line.end}) ? at : NULL;
}

sbl_line_kind sbl_classify_line(sbl_text line) {
  if (comment_start(line)) return SBL_LINE_COMMENT;
  for (const char *at = line.begin; at < line.end; at++)
    if (!sbl_is_blank(*at) && *at != ',' && *at != ';' && *at != '"') return SBL_LINE_CONTENT;
  return SBL_LINE_EMPTY;
}

sbl_text sbl_comment_text(sbl_text line) {
  const char *at = comment_start(line);
  while (at < line.end && (is_comment_mark(*at) || *at == ',' || *at == ';')) // as cells, perhaps
    at++;
  return (sbl_text){skip_blanks(at, line.end), line.end};
}

static bool ends_field(char c, char separator) {
  return separator == ' ' ? sbl_is_blank(c) : c == separator;
}

// Returns the closing quote, or NULL. A doubled quote stands for one inside the field.
static const char *closing_quote(const char *at, const char *end) {
  for (; at < end; at++)
    if (*at == '"' && (++at == end || *at != '"')) return at - 1;
  return NULL;
}

// Moves `*cursor` from the start of a field to its separator, or to the end of the line.
static const char *take_field(const char **cursor, const char *end, char separator,
                              sbl_text *field) {
  const char *at = *cursor;
  if (at < end && *at == '"') {
    *field = (sbl_text){at + 1, closing_quote(at + 1, end)};
    if (!field->end) return "a quote is opened and not closed";
    at = sbl_is_blank(separator) ? field->end + 1 : skip_blanks(field->end + 1, end);
    if (at < end && !ends_field(*at, separator)) return "text follows a closing quote";
  } else {
    while (at < end && !ends_field(*at, separator))
      at++;
    *field = (sbl_text){*cursor, at};
  }
  field->begin = skip_blanks(field->begin, field->end);
  while (field->end > field->begin && sbl_is_blank(field->end[-1]))
    field->end--;
  *cursor = at;
  return NULL;
}

const char *sbl_split_line(sbl_text line, char separator, sbl_fields *row) {
  row->separator = separator;
  row->count = row->padded_count = 0;
  for (const char *at = line.begin;; at++) {
    while (at < line.end && sbl_is_blank(*at) && (separator != '\t' || *at == ' '))
      at++;
    if (separator == ' ' && (at == line.end || sbl_starts_comment((sbl_text){at, line.end})))
      return NULL;
    if (row->padded_count == SBL_MAX_FIELDS) return "a row may have at most 256 fields";
    sbl_text *field = &row->fields[row->padded_count];
    const char *fault = take_field(&at, line.end, separator, field);
    if (fault) return fault;
    row->padded_count++;
    if (field->end > field->begin) row->count = row->padded_count;
    if (at == line.end) return NULL;
  }
}

bool sbl_split_numeric_line(sbl_text line, sbl_fields *row) {
  // A line that a separator leaves whole says nothing for it, except for the last one tried.
  for (const char *separator = ";, "; *separator; separator++) {
    const char *fault = sbl_split_line(line, *separator, row);
    bool was_cut = row->padded_count > 1 || fault || *separator == ' ';
    if (row->count > 0 && was_cut && sbl_is_number(row->fields[0], *separator)) return true;
  }
  return false;
}
