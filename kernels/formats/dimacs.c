// The graphs of the DIMACS challenges: "c" comments, "p PROBLEM vertices edges", and then "a u v
// length" for arcs or "e u v" for edges. PACE's files have edges with no letter.
#include "formats/readers.h"
#include "formats/words.h"

bool sbl_is_dimacs(sbl_text start) {
  for (sbl_text line; (line = sbl_take_line(&start, SBL_LINE_CONTENT)).begin;) {
    sbl_text word = sbl_take_word(&line);
    if (sbl_text_is(word, "c")) continue;
    sbl_text problem = sbl_take_word(&line);
    sbl_text vertices = sbl_take_word(&line);
    sbl_text edges = sbl_take_word(&line);
    return sbl_text_is(word, "p") && sbl_text_length(edges) && !sbl_is_digit(*problem.begin) &&
           sbl_is_digit(*vertices.begin) && sbl_is_digit(*edges.begin);
  }
  return false;
}

static sbl_status read_problem(sbl_matrix_file *file, sbl_text rest, uint64_t *edges) {
  sbl_scanner *scanner = &file->scanner;
  sbl_text problem = sbl_take_word(&rest);
  uint64_t vertices = 0;
  if (file->has_sizes) return sbl_bad_input(scanner, scanner->line, "this is a second p line");
  if (sbl_text_is(problem, "cnf") || sbl_text_is(problem, "aux") || sbl_text_is(problem, "min"))
    return sbl_bad_input(scanner, scanner->line,
                         "sbl reads graphs with one number an edge, and not the problem '%s'",
                         sbl_text_excerpt(problem).text);
  file->keeps_least = sbl_text_is(problem, "sp");
  SBL_TRY(sbl_read_whole(file, sbl_take_word(&rest), "count of vertices", 0, INT64_MAX, &vertices));
  SBL_TRY(sbl_read_whole(file, sbl_take_word(&rest), "count of edges", 0, INT64_MAX, edges));
  sbl_begin_entries(file, true);
  return sbl_declare_sizes(file, vertices, vertices, *edges, scanner->line);
}

static sbl_status read_edge(sbl_matrix_file *file, sbl_text rest, bool is_arc) {
  sbl_scanner *scanner = &file->scanner;
  uint64_t ends[2];
  double length = 1;
  if (!file->has_sizes) return sbl_bad_input(scanner, scanner->line, "the p line must come first");
  for (int i = 0; i < 2; i++)
    SBL_TRY(sbl_read_whole(file, sbl_take_word(&rest), "vertex", 1, file->rows, &ends[i]));
  sbl_text word = sbl_take_word(&rest);
  if (is_arc || sbl_text_length(word)) SBL_TRY(sbl_read_value(file, word, ' ', &length));
  if (sbl_text_length(word = sbl_take_word(&rest)))
    return sbl_bad_input(scanner, scanner->line, "'%s' follows the edge's length",
                         sbl_text_excerpt(word).text);
  file->keeps_least |= !is_arc; // many files of edges list each twice
  return (is_arc ? sbl_add_entry : sbl_add_both_ways)(file, ends[0] - 1, ends[1] - 1, length);
}

sbl_status sbl_read_dimacs(sbl_matrix_file *file) {
  sbl_scanner *scanner = &file->scanner;
  uint64_t declared = 0;
  uint64_t listed = 0;
  bool has_arcs = false;
  for (sbl_text line;; sbl_scanner_skip(scanner, line)) {
    SBL_TRY(sbl_scanner_peek_content(scanner, &line));
    if (!line.begin) break;
    sbl_text rest = line;
    sbl_text word = sbl_take_word(&rest);
    bool is_arc = sbl_text_is(word, "a");
    if (is_arc || sbl_text_is(word, "e") || sbl_is_digit(*word.begin)) {
      SBL_TRY(read_edge(file, sbl_is_digit(*word.begin) ? line : rest, is_arc));
      has_arcs |= is_arc;
      listed++;
    } else if (sbl_text_is(word, "p")) {
      SBL_TRY(read_problem(file, rest, &declared));
    } else if (!sbl_text_is(word, "c") && !sbl_text_is(word, "n")) {
      return sbl_bad_input(scanner, scanner->line, "a line starts with c, p, a, e or n, not '%s'",
                           sbl_text_excerpt(word).text);
    }
  }
  if (!file->has_sizes) return sbl_bad_input(scanner, 0, "the file has no p line");
  file->is_two_way = !has_arcs && !file->balance;
  if (listed == declared || (!has_arcs && listed == 2 * declared)) return SBL_OK;
  return sbl_bad_input(scanner, file->size_line, "%lu edges are declared, but the file has %lu",
                       declared, listed);
}
