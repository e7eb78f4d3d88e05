// The adjacency form of Ligra and PBBS: a word, the vertices, the edges, and then csr from 0.
#include "formats/compressed_lines.h"
#include "formats/readers.h"
#include "formats/words.h"

static bool is_weighted(sbl_text word) {
  return sbl_text_is(word, "WeightedAdjacencyGraph");
}

bool sbl_is_ligra(sbl_text start) {
  sbl_text line = sbl_take_line(&start, SBL_LINE_CONTENT);
  sbl_text word = sbl_take_word(&line);
  return sbl_text_is(word, "AdjacencyGraph") || is_weighted(word);
}

sbl_status sbl_read_ligra(sbl_matrix_file *file) {
  sbl_scanner *scanner = &file->scanner;
  sbl_compressed_lines format = {.lacks_last_offset = true};
  uint64_t vertices = 0;
  sbl_text word;
  SBL_TRY(sbl_word_of_any_line(scanner, &word));
  if (!sbl_is_ligra(word))
    return sbl_bad_input(scanner, scanner->line, "the first word must be AdjacencyGraph");
  format.has_values = is_weighted(word);
  SBL_TRY(sbl_word_of_any_line(scanner, &word));
  SBL_TRY(sbl_read_whole(file, word, "count of vertices", 0, INT64_MAX, &vertices));
  SBL_TRY(sbl_word_of_any_line(scanner, &word));
  SBL_TRY(sbl_read_whole(file, word, "count of edges", 0, INT64_MAX, &format.entries));
  SBL_TRY(sbl_declare_sizes(file, vertices, vertices, format.entries, scanner->line));
  file->first_id = 0;
  return sbl_read_compressed_words(file, format);
}
