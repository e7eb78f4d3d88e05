#include "formats/preamble.h"

#include "formats/number.h"

enum { MAX_TITLE_LINES = 5 };

sbl_status sbl_keep_line(sbl_scanner *scanner, sbl_text text, sbl_kept_line *kept) {
  const char *copy = NULL;
  SBL_TRY(sbl_clone(&scanner->pool, SBL_CPU, text.begin, SBL_CPU, sbl_text_length(text), &copy));
  sbl_release(&scanner->pool, kept->text.begin);
  *kept = (sbl_kept_line){{copy, copy + sbl_text_length(text)}, scanner->line};
  return SBL_OK;
}

static bool has_digit(sbl_text text) {
  for (const char *at = text.begin; at < text.end; at++)
    if (sbl_is_digit(*at)) return true;
  return false;
}

// A row of data whose first field is spoilt ("1O 2", or a stray invisible character) must not pass
// for a title and vanish.
static bool is_damaged_row(sbl_text line) {
  sbl_fields row;
  for (const char *separator = ";, "; *separator; separator++) {
    if (sbl_split_line(line, *separator, &row) || row.count < 2 || !has_digit(row.fields[0]))
      continue;
    int numbers = 0;
    for (int i = 1; i < row.count; i++)
      numbers += sbl_is_number(row.fields[i], *separator);
    if (numbers == row.count - 1 && !sbl_text_starts(row.fields[0], "Unnamed")) return true;
  }
  return false;
}

static sbl_status keep_comment(sbl_scanner *scanner, sbl_text line, bool is_first,
                               sbl_preamble *preamble) {
  sbl_text text = sbl_comment_text(line);
  if (is_first) SBL_TRY(sbl_keep_line(scanner, text, &preamble->first_comment));
  // "%%MatrixMarket" is a banner wherever it stands; "% MatrixMarket file from ..." is a comment.
  bool is_banner = sbl_text_starts(text, "MatrixMarket") &&
                   (text.begin[-1] == '%' || sbl_text_starts(text, "MatrixMarket matrix "));
  if (is_banner && !preamble->banner.text.begin)
    SBL_TRY(sbl_keep_line(scanner, text, &preamble->banner));
  return sbl_keep_line(scanner, text, &preamble->last_comment);
}

sbl_status sbl_read_preamble(sbl_scanner *scanner, bool (*is_header)(sbl_text line),
                             sbl_preamble *preamble) {
  *preamble = (sbl_preamble){0};
  sbl_kept_line first_title = {0};
  int titles = 0;
  for (bool is_first = true;; is_first = false) {
    sbl_text line;
    sbl_fields row;
    SBL_TRY(sbl_scanner_peek(scanner, &line));
    if (!line.begin) return SBL_OK;
    if (sbl_classify_line(line) == SBL_LINE_COMMENT) {
      SBL_TRY(keep_comment(scanner, line, is_first, preamble));
      sbl_scanner_skip(scanner, line);
      continue;
    }
    if (preamble->banner.text.begin || sbl_split_numeric_line(line, &row)) return SBL_OK;
    if (is_damaged_row(line))
      return sbl_bad_input(scanner, scanner->line, "'%s' does not start with a number",
                           sbl_text_excerpt(line).text);
    if (titles == 0) SBL_TRY(sbl_keep_line(scanner, line, &first_title));
    if (++titles > MAX_TITLE_LINES)
      return sbl_bad_input(scanner, scanner->line,
                           "more than five lines do not start with a number, the first being '%s'; "
                           "ids are integers, separated by white space, commas or semicolons",
                           sbl_text_excerpt(first_title.text).text);
    SBL_TRY(sbl_keep_line(scanner, line, &preamble->header));
    sbl_scanner_skip(scanner, line);
    if (is_header(preamble->header.text)) return SBL_OK;
  }
}
