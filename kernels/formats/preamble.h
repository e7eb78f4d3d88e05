// What stands above the data: comments, a Matrix Market banner, a title and a header.
#pragma once

#include "formats/scanner.h"

typedef struct {
  sbl_text text; // a copy that the scanner owns; begin is NULL when there is no such line
  uint64_t number;
} sbl_kept_line;

// What a first row of numbers is.
typedef enum { SBL_HEADER_UNKNOWN, SBL_HEADER_PRESENT, SBL_HEADER_ABSENT } sbl_header_choice;

typedef struct {
  sbl_kept_line count_comment; // SNAP's "Nodes: n Edges: m", or KONECT's second line
  sbl_kept_line first_comment; // only if it is the file's first line; without its marks
  sbl_kept_line last_comment;  // without its marks
  sbl_kept_line banner;        // the same
  sbl_kept_line header;        // the last line above the data that is no comment
} sbl_preamble;

// Reads up to the first line that is no comment.
sbl_status sbl_read_comments(sbl_scanner *scanner, sbl_preamble *preamble);

// `comment` is without its marks.
bool sbl_is_banner(sbl_text comment);

// Whether the file's first line is a comment that starts with the word.
bool sbl_first_comment_is(const sbl_preamble *preamble, const char *word);

// Goes on up to the first row that starts with a number. A line for which `is_header` holds ends
// the preamble too, since the rows under it may start with text.
sbl_status sbl_read_titles(sbl_scanner *scanner, bool (*is_header)(sbl_text line),
                           sbl_preamble *preamble);

// Copies `text`, from the line being shown, over whatever `kept` held.
sbl_status sbl_keep_line(sbl_scanner *scanner, sbl_text text, sbl_kept_line *kept);
