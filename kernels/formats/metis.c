// METIS and DIMACS10 graphs: "vertices edges [fmt [ncon]]", and then a line for each vertex with
// its neighbours, from 1. fmt's digits say whether there are vertex sizes, vertex weights and edge
// weights.
#include "core/integers.h"
#include "formats/number.h"
#include "formats/readers.h"
#include "formats/words.h"

enum { SAMPLED_LINES = 200 };

// An edge list has rows of one length, or of two where one is damaged.
bool sbl_is_metis(sbl_text start) {
  sbl_fields header;
  uint64_t vertices = 0;
  uint64_t lengths = 0;
  sbl_text line = sbl_take_line(&start, SBL_LINE_CONTENT);
  if (!line.begin || !sbl_split_numeric_line(line, &header) || header.count < 2 ||
      header.count > 4 || sbl_parse_index(header.fields[0], ' ', &vertices))
    return false;
  for (int i = 0; i < SAMPLED_LINES && (line = sbl_take_line(&start, SBL_LINE_CONTENT)).begin;
       i++) {
    uint64_t count = 0;
    for (sbl_text word; sbl_text_length(word = sbl_take_word(&line)); count++) {
      uint64_t neighbour = 0;
      if (sbl_parse_index(word, ' ', &neighbour) || neighbour == 0 || neighbour > vertices)
        return false;
    }
    lengths |= 1ULL << count % 64;
  }
  return __builtin_popcountll(lengths) > 2;
}

typedef struct {
  uint64_t vertices, edges;
  uint64_t leading; // the numbers before a vertex's neighbours
  bool has_weights;
  bool may_be_multigraph; // DIMACS10 means that by 100, where METIS means vertex sizes
} header;

static sbl_status read_header(sbl_matrix_file *file, header *found) {
  static const char *const names[] = {"count of vertices", "count of edges", "fmt", "ncon"};
  static const uint64_t most[] = {INT64_MAX, INT64_MAX / 2, 111, 1 << 20};
  sbl_scanner *scanner = &file->scanner;
  uint64_t numbers[4] = {0};
  sbl_text word;
  SBL_TRY(sbl_word_of_any_line(scanner, &word));
  for (int i = 0; i < 4 && (i < 2 || sbl_text_length(word)); i++) {
    SBL_TRY(sbl_read_whole(file, word, names[i], 0, most[i], &numbers[i]));
    SBL_TRY(sbl_word_of_line(scanner, &word));
  }
  uint64_t fmt = numbers[2];
  if (sbl_text_length(word) || fmt % 10 > 1 || fmt / 10 % 10 > 1)
    return sbl_bad_input(scanner, scanner->line,
                         "the header must be vertices, edges, and perhaps fmt (binary) and ncon");
  *found = (header){numbers[0], numbers[1], fmt / 100 + fmt / 10 % 10 * sbl_max(numbers[3], 1),
                    fmt % 10, fmt == 100};
  SBL_TRY(sbl_declare_sizes(file, found->vertices, found->vertices, found->edges, scanner->line));
  return sbl_leave_line(scanner);
}

// An empty line is a vertex with no neighbours.
static sbl_status first_word_of_vertex(sbl_scanner *scanner, sbl_text *word) {
  for (;;) {
    SBL_TRY(sbl_word_of_line(scanner, word));
    if (!word->begin || word->begin < word->end || sbl_is_line_end(*word->begin)) return SBL_OK;
    SBL_TRY(sbl_leave_line(scanner));
  }
}

static sbl_status read_vertex(sbl_matrix_file *file, const header *sizes, uint64_t vertex) {
  sbl_scanner *scanner = &file->scanner;
  sbl_text word;
  SBL_TRY(first_word_of_vertex(scanner, &word));
  for (uint64_t i = 0; i < sizes->leading; i++) {
    SBL_TRY(sbl_read_whole(file, word, "vertex weight", 0, INT64_MAX, &(uint64_t){0}));
    SBL_TRY(sbl_word_of_line(scanner, &word));
  }
  while (sbl_text_length(word)) {
    uint64_t neighbour = 0;
    double weight = 1;
    SBL_TRY(sbl_read_whole(file, word, "neighbour", 1, sizes->vertices, &neighbour));
    if (sizes->has_weights) {
      SBL_TRY(sbl_word_of_line(scanner, &word));
      SBL_TRY(sbl_read_value(file, word, ' ', &weight));
    }
    SBL_TRY(sbl_add_entry(file, vertex, neighbour - 1, weight));
    SBL_TRY(sbl_word_of_line(scanner, &word));
  }
  return sbl_leave_line(scanner);
}

// Tells the two meanings of 100 apart by the lines in hand. Were the first numbers sizes, they
// would have no reason to be vertices that list this one in turn.
static bool starts_with_neighbours(const sbl_scanner *scanner) {
  enum { LINES = 4096 };
  sbl_text lines[LINES];
  sbl_text rest = scanner->unread;
  uint64_t count = 0;
  while (count < LINES && (lines[count] = sbl_take_line(&rest, SBL_LINE_EMPTY)).begin)
    count += sbl_classify_line(lines[count]) != SBL_LINE_COMMENT;
  count -= count && !scanner->stream.ended; // the last may be cut
  for (uint64_t vertex = 1; vertex <= count; vertex++) {
    sbl_text line = lines[vertex - 1];
    uint64_t first = 0;
    uint64_t listed = 0;
    sbl_text word = sbl_take_word(&line);
    if (word.begin == word.end) return true; // a size is never missing
    if (sbl_parse_index(word, ' ', &first) || first == 0) return false;
    if (first > count) continue;
    for (line = lines[first - 1]; listed != vertex;)
      if (sbl_parse_index(sbl_take_word(&line), ' ', &listed)) return false;
  }
  return true;
}

sbl_status sbl_read_metis(sbl_matrix_file *file) {
  sbl_scanner *scanner = &file->scanner;
  header sizes;
  sbl_text word;
  SBL_TRY(read_header(file, &sizes));
  bool is_multigraph = sizes.may_be_multigraph && starts_with_neighbours(scanner);
  if (is_multigraph) sizes.leading = 0;
  sbl_begin_entries(file, sizes.has_weights);
  // An editor may have dropped the empty lines at the end, and the count of edges shows a real
  // loss.
  for (uint64_t vertex = 0;
       vertex < sizes.vertices && (sizes.leading || !sbl_scanner_finished(scanner)); vertex++)
    SBL_TRY(read_vertex(file, &sizes, vertex));
  SBL_TRY(sbl_word_of_any_line(scanner, &word));
  if (word.begin)
    return sbl_bad_input(
        scanner, scanner->line,
        "there are more lines than the %lu vertices; even an empty one is a vertex",
        sizes.vertices);
  uint64_t listed = file->entries.count;
  if (is_multigraph ? listed < sizes.edges || listed > 2 * sizes.edges : listed != 2 * sizes.edges)
    return sbl_bad_input(scanner, file->size_line,
                         "%lu edges are declared, which is %lu neighbours, but the file lists %lu",
                         sizes.edges, 2 * sizes.edges, listed);
  if (file->balance)
    return sbl_bad_input(scanner, 0, "some edge is not listed alike at both of its ends");
  file->is_two_way = true;
  return SBL_OK;
}
