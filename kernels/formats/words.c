#include "formats/words.h"

enum { LONGEST_WORD = 512 };

sbl_text sbl_take_word(sbl_text *rest) {
  while (rest->begin < rest->end && sbl_parts_words(*rest->begin))
    rest->begin++;
  sbl_text word = {rest->begin, rest->begin};
  while (word.end < rest->end && !sbl_parts_words(*word.end) && !sbl_is_line_end(*word.end))
    word.end++;
  rest->begin = word.end;
  return word;
}

sbl_text sbl_take_line(sbl_text *rest, sbl_line_kind kind) {
  while (rest->begin < rest->end) {
    sbl_text line = {rest->begin, rest->begin};
    while (line.end < rest->end && !sbl_is_line_end(*line.end))
      line.end++;
    bool is_crlf = rest->end - line.end > 1 && line.end[0] == '\r' && line.end[1] == '\n';
    rest->begin = line.end + (line.end < rest->end) + is_crlf;
    if (sbl_classify_line(line) >= kind) return line;
  }
  return (sbl_text){0};
}

sbl_status sbl_word_of_line(sbl_scanner *scanner, sbl_text *word) {
  for (;;) {
    sbl_text rest = scanner->unread;
    *word = sbl_take_word(&rest);
    if (sbl_starts_comment(*word)) rest.begin = word->end = word->begin;
    if (rest.begin == rest.end && !scanner->stream.ended &&
        sbl_text_length(*word) < LONGEST_WORD) { // it may go on
      scanner->unread.begin = word->begin;
      SBL_TRY(sbl_scanner_refill(scanner));
      continue;
    }
    scanner->unread = rest;
    if (word->begin == rest.end) *word = (sbl_text){0};
    if (sbl_text_length(*word) < LONGEST_WORD) return SBL_OK;
    return sbl_bad_input(scanner, scanner->line, "'%s' is too long for a number",
                         sbl_text_excerpt(*word).text);
  }
}

sbl_status sbl_leave_line(sbl_scanner *scanner) {
  sbl_text rest;
  SBL_TRY(sbl_scanner_peek_any(scanner, &rest));
  sbl_scanner_skip(scanner, rest);
  return SBL_OK;
}

sbl_status sbl_word_of_any_line(sbl_scanner *scanner, sbl_text *word) {
  for (;;) {
    SBL_TRY(sbl_word_of_line(scanner, word));
    if (!word->begin || word->begin < word->end) return SBL_OK;
    SBL_TRY(sbl_leave_line(scanner));
  }
}
