// Pajek networks: "*Vertices n" with a row for none or some, and then sections of arcs and edges.
#include "core/integers.h"
#include "formats/number.h"
#include "formats/readers.h"
#include "formats/words.h"

typedef enum { VERTICES, ARCS, EDGES, ARCS_LIST, EDGES_LIST, MATRIX, OTHER, NONE } section;

typedef struct {
  sbl_matrix_file *file;
  section kind;
  uint64_t first_side; // of a two-mode network, whose matrix joins those vertices to the rest
  uint64_t cells;      // of the matrix so far
  bool has_arcs, has_edge_section;
} reading;

bool sbl_is_pajek(sbl_text start) {
  sbl_text line = sbl_take_line(&start, SBL_LINE_CONTENT);
  sbl_text word = sbl_take_word(&line);
  return sbl_text_is(word, "*vertices") || sbl_text_is(word, "*network");
}

static uint64_t matrix_cells(const reading *job) {
  uint64_t n = job->file->rows;
  return (job->first_side ? job->first_side : n) * (n - job->first_side);
}

static sbl_status end_section(const reading *job) {
  if (job->kind != MATRIX || job->cells == matrix_cells(job)) return SBL_OK;
  return sbl_bad_input(&job->file->scanner, job->file->scanner.line,
                       "the matrix has %lu numbers, and not %lu", job->cells, matrix_cells(job));
}

static sbl_status read_vertex_count(reading *job) {
  sbl_matrix_file *file = job->file;
  uint64_t vertices = 0;
  sbl_text word;
  if (file->has_sizes)
    return sbl_bad_input(&file->scanner, file->scanner.line, "a second network starts here");
  SBL_TRY(sbl_word_of_line(&file->scanner, &word));
  SBL_TRY(sbl_read_whole(file, word, "count of vertices", 0, INT64_MAX, &vertices));
  SBL_TRY(sbl_word_of_line(&file->scanner, &word));
  if (sbl_text_length(word))
    SBL_TRY(sbl_read_whole(file, word, "count of the first mode", 0, vertices, &job->first_side));
  sbl_begin_entries(file, true);
  return sbl_declare_sizes(file, vertices, vertices, 0, file->scanner.line);
}

static sbl_status start_section(reading *job, sbl_text word) {
  static const char *const names[] = {"*vertices", "*arcs",      "*edges",
                                      "*arcslist", "*edgeslist", "*matrix"};
  sbl_scanner *scanner = &job->file->scanner;
  bool was_other = job->kind == OTHER;
  SBL_TRY(end_section(job));
  job->cells = 0;
  for (job->kind = 0; job->kind < OTHER && !sbl_text_is(word, names[job->kind]);)
    job->kind++;
  job->has_edge_section |= job->kind != VERTICES && job->kind != OTHER;
  if (job->kind == VERTICES && was_other) { // a project's partition or vector counts them again
    job->kind = OTHER;
    return SBL_OK;
  }
  if (job->kind == VERTICES) return read_vertex_count(job);
  if (job->kind == OTHER && sbl_text_is(word, "*network")) {
    job->kind = NONE;
    return SBL_OK;
  }
  if (job->kind == OTHER && !sbl_text_is(word, "*partition") && !sbl_text_is(word, "*vector"))
    return sbl_bad_input(scanner, scanner->line, "the section '%s' is unknown",
                         sbl_text_excerpt(word).text);
  return job->file->has_sizes ? SBL_OK
                              : sbl_bad_input(scanner, scanner->line, "*Vertices must come first");
}

static sbl_status add(reading *job, uint64_t source, uint64_t target, double weight) {
  bool is_edge =
      job->kind == EDGES || job->kind == EDGES_LIST || (job->kind == MATRIX && job->first_side);
  job->has_arcs |= !is_edge;
  return (is_edge ? sbl_add_both_ways : sbl_add_entry)(job->file, source, target, weight);
}

static sbl_status read_matrix_row(reading *job, sbl_text word) {
  uint64_t width = job->file->rows - job->first_side;
  for (; sbl_text_length(word); job->cells++) {
    double weight = 0;
    SBL_TRY(sbl_read_value(job->file, word, ' ', &weight));
    if (weight != 0 && job->cells < matrix_cells(job))
      SBL_TRY(add(job, job->cells / width, job->first_side + job->cells % width, weight));
    SBL_TRY(sbl_word_of_line(&job->file->scanner, &word));
  }
  return SBL_OK;
}

// What follows a weight, or stands in its place as a word, says how to draw the edge.
static sbl_status read_row(reading *job, sbl_text word) {
  sbl_matrix_file *file = job->file;
  bool is_list = job->kind == ARCS_LIST || job->kind == EDGES_LIST;
  uint64_t source = 0;
  uint64_t target = 0;
  SBL_TRY(sbl_read_whole(file, word, "vertex", 1, file->rows, &source));
  if (job->kind == VERTICES) return SBL_OK;
  SBL_TRY(sbl_word_of_line(&file->scanner, &word));
  while (!is_list || sbl_text_length(word)) {
    double weight = 1;
    SBL_TRY(sbl_read_whole(file, word, "vertex", 1, file->rows, &target));
    SBL_TRY(sbl_word_of_line(&file->scanner, &word));
    if (!is_list && sbl_text_length(word) && *word.begin < 'A') {
      if (word.end + 1 < file->scanner.unread.end && *word.end == ',' && sbl_is_digit(word.end[1]))
        return sbl_bad_input(&file->scanner, file->scanner.line, "the decimal point must be a dot");
      SBL_TRY(sbl_read_value(file, word, ' ', &weight));
    }
    SBL_TRY(add(job, source - 1, target - 1, weight));
    if (!is_list) break;
  }
  return SBL_OK;
}

sbl_status sbl_read_pajek(sbl_matrix_file *file) {
  sbl_scanner *scanner = &file->scanner;
  reading job = {file, NONE};
  for (;;) {
    sbl_text word;
    SBL_TRY(sbl_word_of_any_line(scanner, &word));
    if (!word.begin) break;
    if (*word.begin == '*')
      SBL_TRY(start_section(&job, word));
    else if (job.kind == NONE)
      return sbl_bad_input(scanner, scanner->line, "*Vertices must come first");
    else if (job.kind != OTHER)
      SBL_TRY((job.kind == MATRIX ? read_matrix_row : read_row)(&job, word));
    SBL_TRY(sbl_leave_line(scanner));
  }
  file->is_two_way = !job.has_arcs && !file->balance;
  return job.has_edge_section ? end_section(&job)
                              : sbl_bad_input(scanner, 0, "there is no *Arcs or *Edges line");
}
