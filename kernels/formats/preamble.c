#include "formats/preamble.h"

#include "formats/number.h"

#include <string.h>

enum { MAX_TITLE_LINES = 5 };

sbl_status sbl_keep_line(sbl_scanner *scanner, sbl_text text, sbl_kept_line *kept) {
  const char *copy = NULL;
  SBL_TRY(sbl_clone(&scanner->pool, SBL_CPU, text.begin, SBL_CPU, sbl_text_length(text), &copy));
  sbl_release(&scanner->pool, kept->text.begin);
  *kept = (sbl_kept_line){{copy, copy + sbl_text_length(text)}, scanner->line};
  return SBL_OK;
}

static bool looks_like_a_spoilt_id(sbl_text field) {
  static const char *const missing[] = {"na", "n/a", "nan", "inf", "null", "none", NULL};
  if (sbl_text_is_among(field, missing)) return true;
  for (const char *at = field.begin; at < field.end; at++)
    if (sbl_is_digit(*at) || *at == '#') return true;
  return false;
}

// pandas calls columns that have no names 0, 1, 2, ...
static bool is_numbered_header(const sbl_fields *row) {
  for (int i = 1; i < row->count; i++)
    if (sbl_text_length(row->fields[i]) != 1 || *row->fields[i].begin != '0' + i - 1) return false;
  return sbl_text_length(row->fields[0]) == 0 || sbl_text_starts(row->fields[0], "Unnamed");
}

// A row of data whose first field is spoilt must not pass for a title and vanish. It shows by
// having the data's shape and numbers in its other fields. Between spaces that is true of "Table 1"
// too, so there the first field must also look the part.
static bool is_damaged_row(sbl_text line, const sbl_fields *data) {
  sbl_fields row;
  bool has_tab = memchr(line.begin, '\t', sbl_text_length(line));
  char separator = data->separator == ' ' && has_tab ? '\t' : data->separator;
  if (sbl_split_line(line, separator, &row) || row.count < 2 || row.count != data->count)
    return false;
  for (int i = 1; i < row.count; i++)
    if (!sbl_is_number(row.fields[i], separator) &&
        (i == 1 || sbl_is_number(data->fields[i], separator)))
      return false;
  return separator == ' ' ? looks_like_a_spoilt_id(row.fields[0]) : !is_numbered_header(&row);
}

// As in "a b 3", where the ids are names until the rows that start with a number.
static bool ends_as_data(sbl_text line, const sbl_fields *data) {
  sbl_fields row;
  return !sbl_split_line(line, data->separator, &row) && row.count == data->count &&
         row.count > 1 && sbl_is_number(row.fields[row.count - 1], data->separator) &&
         !is_numbered_header(&row);
}

static sbl_status check_titles(const sbl_scanner *scanner, sbl_kept_line first, sbl_kept_line title,
                               const sbl_fields *data) {
  if (title.text.begin && first.number != title.number && ends_as_data(first.text, data) &&
      ends_as_data(title.text, data))
    title = first;
  else if (!title.text.begin || !(is_damaged_row(title.text, data) ||
                                  (data->count > 2 && ends_as_data(title.text, data))))
    return SBL_OK;
  return sbl_bad_input(
      scanner, title.number,
      "'%s' looks like a row of data, but does not start with a number; mend it, or "
      "start it with # if it is a title%s",
      sbl_text_excerpt(title.text).text, sbl_advice_on_words(scanner));
}

// "%%MatrixMarket" is a banner wherever it stands; "% MatrixMarket file from ..." is a comment.
bool sbl_is_banner(sbl_text comment) {
  if (sbl_text_starts(comment, "MatrixMarket matrix ")) return true;
  return comment.begin[-1] == '%' && (sbl_text_starts(comment, "MatrixMarket") ||
                                      sbl_text_starts(comment, "Matrix Market matrix ")); // refused
}

bool sbl_first_comment_is(const sbl_preamble *preamble, const char *word) {
  size_t length = strlen(word);
  sbl_text text = preamble->first_comment.text;
  if (!text.begin || !sbl_text_starts(text, word)) return false;
  return sbl_text_length(text) == length || text.begin[length] < 'A';
}

static sbl_status keep_comment(sbl_scanner *scanner, sbl_text line, bool is_first,
                               sbl_preamble *preamble) {
  sbl_text text = sbl_comment_text(line);
  if (is_first) SBL_TRY(sbl_keep_line(scanner, text, &preamble->first_comment));
  bool follows_konect =
      !is_first && preamble->last_comment.number == preamble->first_comment.number &&
      (sbl_first_comment_is(preamble, "sym") || sbl_first_comment_is(preamble, "asym"));
  if (follows_konect || sbl_text_starts(text, "Nodes:"))
    SBL_TRY(sbl_keep_line(scanner, text, &preamble->count_comment));
  if (sbl_is_banner(text) && !preamble->banner.text.begin)
    SBL_TRY(sbl_keep_line(scanner, text, &preamble->banner));
  return sbl_keep_line(scanner, text, &preamble->last_comment);
}

static sbl_status peek_past_comments(sbl_scanner *scanner, bool is_first, sbl_preamble *preamble,
                                     sbl_text *line) {
  for (;; is_first = false) {
    SBL_TRY(sbl_scanner_peek(scanner, line));
    if (!line->begin || sbl_classify_line(*line) != SBL_LINE_COMMENT) return SBL_OK;
    SBL_TRY(keep_comment(scanner, *line, is_first, preamble));
    sbl_scanner_skip(scanner, *line);
  }
}

sbl_status sbl_read_comments(sbl_scanner *scanner, sbl_preamble *preamble) {
  *preamble = (sbl_preamble){0};
  sbl_text line;
  return peek_past_comments(scanner, true, preamble, &line);
}

sbl_status sbl_read_titles(sbl_scanner *scanner, bool (*is_header)(sbl_text line),
                           sbl_preamble *preamble) {
  sbl_kept_line first_title = {0};
  for (int titles = 0;;) {
    sbl_text line;
    sbl_fields row;
    SBL_TRY(peek_past_comments(scanner, false, preamble, &line));
    if (!line.begin || preamble->banner.text.begin) return SBL_OK;
    if (sbl_split_numeric_line(line, &row))
      return check_titles(scanner, first_title, preamble->header, &row);
    if (titles == 0) SBL_TRY(sbl_keep_line(scanner, line, &first_title));
    if (++titles > MAX_TITLE_LINES)
      return sbl_bad_input(scanner, scanner->line,
                           "more than five lines do not start with a number, the first being '%s'; "
                           "ids are integers, separated by white space, commas or semicolons%s",
                           sbl_text_excerpt(first_title.text).text, sbl_advice_on_words(scanner));
    SBL_TRY(sbl_keep_line(scanner, line, &preamble->header));
    sbl_scanner_skip(scanner, line);
    if (is_header(preamble->header.text)) return SBL_OK;
  }
}
