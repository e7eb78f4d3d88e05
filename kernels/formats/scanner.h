// Cuts a text input into lines: one at a time for a header, then in large chunks for the rows.
// Lines end in LF, CRLF or CR.
#pragma once

#include "core/memory.h"
#include "formats/fields.h"
#include "formats/stream.h"

enum {
  SBL_MAX_LINE = 1 << 20,
  SBL_CHUNK_PADDING = 32, // readable bytes past a chunk, so that parsers can load whole words
};

typedef struct {
  sbl_stream stream;
  sbl_pool pool;
  char *buffer;
  size_t capacity;
  sbl_text unread;             // within the buffer
  uint64_t line;               // the number of the first unread line
  const char *advice_on_words; // NULL, or the end of a message about a word in place of an index
  bool shows_decimal_points;   // in its first buffer, if it has semicolons
} sbl_scanner;

// Whether 1.200 must be refused, as it may have a thousands mark.
static inline bool sbl_doubts_points(const sbl_scanner *scanner, char separator) {
  return separator == ';' && !scanner->shows_decimal_points;
}

#define SBL_THOUSANDS_POINT \
  "%s may have a thousands mark; save the numbers without those, or the file with commas"

// Takes a zeroed scanner, or one whose stream is open, which the caller closes come what may.
// Refuses what is not plain text.
sbl_status sbl_scanner_open(sbl_scanner *scanner, const char *path);
void sbl_scanner_close(sbl_scanner *scanner);

// Shows the next line that is not empty, or sets line->begin to NULL at the end of the input.
// The text lasts until the next call.
sbl_status sbl_scanner_peek(sbl_scanner *scanner, sbl_text *line);
// The same, passing over comments too.
sbl_status sbl_scanner_peek_content(sbl_scanner *scanner, sbl_text *line);
// The same for whatever is left of the line, be it empty.
sbl_status sbl_scanner_peek_any(sbl_scanner *scanner, sbl_text *line);
// Moves past the line just shown.
void sbl_scanner_skip(sbl_scanner *scanner, sbl_text line);

// Moves the unread text to the front of the buffer, and reads more.
sbl_status sbl_scanner_refill(sbl_scanner *scanner);

// What a file that starts so is instead, or NULL.
const char *sbl_not_plain_text(sbl_text start);

bool sbl_scanner_finished(const sbl_scanner *scanner);

// Moves whole lines, each with its ending, to `chunk`, which holds capacity + SBL_CHUNK_PADDING
// bytes. The caller counts them. `too_long` is set when not even one line fits.
sbl_status sbl_scanner_take_chunk(sbl_scanner *scanner, char *chunk, size_t *length,
                                  bool *too_long);

// An input error, "FILE:LINE: cause". Line 0 leaves the number out.
__attribute__((format(printf, 3, 4))) void
sbl_scanner_message(const sbl_scanner *scanner, uint64_t line, const char *format, ...);
#define sbl_bad_input(scanner, line, ...) \
  (sbl_scanner_message(scanner, line, __VA_ARGS__), SBL_INPUT)

static inline const char *sbl_advice_on_words(const sbl_scanner *scanner) {
  return scanner->advice_on_words ? scanner->advice_on_words : "";
}

#define SBL_LINE_TOO_LONG "the line is longer than the limit of 1 MiB"

static inline bool sbl_is_line_end(char c) {
  return c == '\n' || c == '\r';
}
