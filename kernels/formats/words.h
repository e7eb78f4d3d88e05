// Reads a text input a word at a time, so that its lines may have any length.
#pragma once

#include "formats/scanner.h"

// A spreadsheet may have put its own separators and quotes between the words.
static inline bool sbl_parts_words(char c) {
  return sbl_is_blank(c) || c == ',' || c == ';' || c == '"';
}

// Takes the next word of `rest`, which is empty after the last.
sbl_text sbl_take_word(sbl_text *rest);

// Takes the next line of `rest` that is at least of that kind. Its `begin` is NULL after the last.
sbl_text sbl_take_line(sbl_text *rest, sbl_line_kind kind);

// The next word of the line, which lasts until the next call. It is empty at the line's end or at a
// comment, and its `begin` is NULL at the end of the input.
sbl_status sbl_word_of_line(sbl_scanner *scanner, sbl_text *word);
// Moves to the start of the next line.
sbl_status sbl_leave_line(sbl_scanner *scanner);
sbl_status sbl_word_of_any_line(sbl_scanner *scanner, sbl_text *word);
