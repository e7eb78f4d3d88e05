// The Deep Learning Matrix Collection's patterns: "rows, columns, entries", and then csr from 0.
#include "formats/compressed_lines.h"
#include "formats/readers.h"
#include "formats/words.h"

#include <string.h>

bool sbl_is_smtx(sbl_text start) {
  sbl_fields sizes;
  sbl_text first = sbl_take_line(&start, SBL_LINE_CONTENT);
  sbl_text second = sbl_take_line(&start, SBL_LINE_CONTENT);
  return second.begin && sbl_split_numeric_line(first, &sizes) && sizes.separator == ',' &&
         sizes.count == 3 && sbl_text_starts(second, "0 ") &&
         !memchr(second.begin, ',', sbl_text_length(second));
}

sbl_status sbl_read_smtx(sbl_matrix_file *file) {
  static const char *const names[] = {"count of rows", "count of columns", "count of entries"};
  uint64_t sizes[3];
  for (int i = 0; i < 3; i++) {
    sbl_text word;
    SBL_TRY((i ? sbl_word_of_line : sbl_word_of_any_line)(&file->scanner, &word));
    SBL_TRY(sbl_read_whole(file, word, names[i], 0, INT64_MAX, &sizes[i]));
  }
  SBL_TRY(sbl_declare_sizes(file, sizes[0], sizes[1], sizes[2], file->scanner.line));
  return sbl_read_compressed_words(file, (sbl_compressed_lines){.entries = sizes[2]});
}
