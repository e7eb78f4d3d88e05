// One line of text: whether it holds data, and its fields.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  const char *begin, *end;
} sbl_text;

static inline size_t sbl_text_length(sbl_text text) {
  return (size_t)(text.end - text.begin);
}

static inline bool sbl_is_blank(char c) {
  return c == ' ' || c == '\t';
}

static inline bool sbl_is_digit(char c) {
  return c >= '0' && c <= '9';
}

// These ignore letter case.
bool sbl_text_is(sbl_text text, const char *word);
bool sbl_text_starts(sbl_text text, const char *prefix);
bool sbl_text_is_among(sbl_text text, const char *const *words); // which end with NULL

typedef struct {
  char text[192];
} sbl_excerpt;

// The start of the text, with anything but printable ASCII escaped, for a message.
sbl_excerpt sbl_text_excerpt(sbl_text text);

typedef enum { SBL_LINE_EMPTY, SBL_LINE_COMMENT, SBL_LINE_CONTENT } sbl_line_kind;

// A line of separators alone is empty.
sbl_line_kind sbl_classify_line(sbl_text line);

bool sbl_starts_comment(sbl_text text);

// What follows a comment's marks.
sbl_text sbl_comment_text(sbl_text line);

enum { SBL_MAX_FIELDS = 256 };

typedef struct {
  char separator;                  // ',', ';', a tab, or ' ' for any run of spaces and tabs
  int count;                       // without the empty fields at the end
  int padded_count;                // with them
  sbl_text fields[SBL_MAX_FIELDS]; // without quotes or surrounding blanks
} sbl_fields;

// Returns NULL, or what is wrong with the line.
const char *sbl_split_line(sbl_text line, char separator, sbl_fields *row);

// Splits by the separator that makes the first field a number. False if none does.
bool sbl_split_numeric_line(sbl_text line, sbl_fields *row);
