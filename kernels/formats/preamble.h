// What stands above the data: comments, a Matrix Market banner, a title and a header.
#pragma once

#include "formats/scanner.h"

typedef struct {
  sbl_text text; // a copy that the scanner owns; begin is NULL when there is no such line
  uint64_t number;
} sbl_kept_line;

typedef struct {
  sbl_kept_line first_comment; // only if it is the file's first line; without its marks
  sbl_kept_line last_comment;  // without its marks
  sbl_kept_line banner;        // the same
  sbl_kept_line header;        // the last line above the data that is no comment
} sbl_preamble;

// Reads up to the first line that is no comment.
sbl_status sbl_read_comments(sbl_scanner *scanner, sbl_preamble *preamble);

// Reads up to the first row that starts with a number. A line for which `is_header` holds ends the
// preamble too, since the rows under it may start with text.
sbl_status sbl_read_preamble(sbl_scanner *scanner, bool (*is_header)(sbl_text line),
                             sbl_preamble *preamble);

// Copies `text`, from the line being shown, over whatever `kept` held.
sbl_status sbl_keep_line(sbl_scanner *scanner, sbl_text text, sbl_kept_line *kept);
