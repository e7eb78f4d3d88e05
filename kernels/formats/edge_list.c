// Whether the first row gives sizes or is an edge shows only once the rest has been read, so it is
// held back until then.
#include "formats/edge_list.h"

#include "formats/edge_columns.h"
#include "formats/number.h"
#include "formats/rows.h"

#include <string.h>

static bool first_line_starts(const sbl_preamble *preamble, const char *word) {
  size_t length = strlen(word);
  sbl_text text = preamble->first_comment.text;
  if (!text.begin || !sbl_text_starts(text, word)) return false;
  return sbl_text_length(text) == length || text.begin[length] < 'A';
}

bool sbl_declares_undirected(const sbl_preamble *preamble) {
  return first_line_starts(preamble, "undirected") || first_line_starts(preamble, "sym");
}

typedef struct {
  int count; // 0 when the row cannot be sizes
  uint64_t numbers[3];
} sizes;

static sizes read_as_sizes(sbl_text line) {
  sbl_fields row;
  sizes found = {0};
  if (!sbl_split_numeric_line(line, &row) || row.count > 3) return found;
  for (int i = 0; i < row.count; i++)
    if (sbl_parse_index(row.fields[i], row.separator, &found.numbers[i])) return found;
  found.count = row.count;
  return found;
}

static bool sizes_match(sizes found, const sbl_coordinates *list) {
  if (found.count == 0 || list->count == 0 || found.numbers[found.count - 1] != list->count)
    return false;
  return found.count == 1 || (list->largest[0] <= found.numbers[0] &&
                              list->largest[1] <= found.numbers[found.count - 2]);
}

static bool same_shape(sbl_text a, sbl_text b) {
  sbl_fields first;
  sbl_fields second;
  if (!sbl_split_numeric_line(a, &first) || !sbl_split_numeric_line(b, &second)) return true;
  return first.separator == second.separator && first.count == second.count;
}

static sbl_status keep_next_row(sbl_scanner *scanner, bool consume, sbl_kept_line *row) {
  sbl_text line;
  SBL_TRY(sbl_scanner_peek_content(scanner, &line));
  if (!line.begin) return SBL_OK;
  SBL_TRY(sbl_keep_line(scanner, line, row));
  if (consume) sbl_scanner_skip(scanner, line);
  return SBL_OK;
}

static sbl_status parse_kept_row(const sbl_scanner *scanner, const sbl_row_layout *layout,
                                 sbl_kept_line row, sbl_entry *entry) {
  sbl_cause cause;
  if (sbl_parse_row(layout, row.text, entry->words, &cause)) return SBL_OK;
  return sbl_bad_input(scanner, row.number, "%s", cause.text);
}

typedef struct {
  sbl_scanner *scanner;
  const sbl_preamble *preamble;
  bool weighted;
  sbl_kept_line first, second;
} opening;

// Reads the first two rows as edges, which checks that they agree.
static sbl_status read_first_edge(const opening *rows, sbl_row_layout *layout, sbl_entry *edge) {
  sbl_entry unused;
  SBL_TRY(sbl_plan_edge_rows(rows->scanner, rows->preamble, rows->first, rows->weighted, layout));
  SBL_TRY(parse_kept_row(rows->scanner, layout, rows->first, edge));
  return rows->second.text.begin ? parse_kept_row(rows->scanner, layout, rows->second, &unused)
                                 : SBL_OK;
}

static sbl_status read_rest(const opening *rows, sbl_kept_line sample, sbl_coordinates *list) {
  sbl_row_layout layout;
  SBL_TRY(sbl_plan_edge_rows(rows->scanner, rows->preamble, sample, rows->weighted, &layout));
  return sbl_read_rows(rows->scanner, &layout, list);
}

// Two rows of sources and targets, or a table of 0 and 1, would read as a few edges with many
// columns.
static sbl_status check_is_list(const opening *rows, const sbl_row_layout *layout,
                                const sbl_coordinates *list) {
  bool is_transposed = list->count == 2 && layout->count > 4;
  bool is_matrix = list->count == (uint64_t)layout->count && layout->count > 2 &&
                   (list->largest[0] | list->largest[1]) <= 1;
  if (!is_transposed && !is_matrix) return SBL_OK;
  return sbl_bad_input(rows->scanner, rows->first.number,
                       "%lu rows of %d fields look like %s; write one edge a row, or pass header = "
                       "false if they are edges",
                       list->count, layout->count,
                       is_matrix ? "an adjacency matrix" : "a row of sources and a row of targets");
}

sbl_status sbl_read_edge_list(sbl_scanner *scanner, const sbl_preamble *preamble,
                              sbl_header_choice header, bool weighted, sbl_coordinates *list) {
  if (first_line_starts(preamble, "bip"))
    return sbl_bad_input(scanner, preamble->first_comment.number,
                         "in a bipartite KONECT file each side has its own ids, which would merge; "
                         "renumber one side and remove this line");
  opening rows = {.scanner = scanner, .preamble = preamble, .weighted = weighted};
  bool has_title = preamble->header.text.begin;
  if (header == SBL_HEADER_PRESENT && !has_title) {
    sbl_kept_line skipped = {0};
    SBL_TRY(keep_next_row(scanner, true, &skipped));
    header = SBL_HEADER_ABSENT;
  }
  SBL_TRY(keep_next_row(scanner, true, &rows.first));
  SBL_TRY(keep_next_row(scanner, false, &rows.second));
  if (!rows.first.text.begin && has_title && !sbl_names_edge_columns(preamble->header.text))
    return sbl_bad_input(scanner, preamble->header.number,
                         "no row starts with two integer ids; the last is '%s'",
                         sbl_text_excerpt(preamble->header.text).text);
  if (!rows.first.text.begin) return sbl_bad_input(scanner, 0, "the file has no edges");

  sizes found = {0};
  if (header != SBL_HEADER_ABSENT && !(has_title && sbl_names_edge_columns(preamble->header.text)))
    found = read_as_sizes(rows.first.text);
  bool stands_out =
      found.count && rows.second.text.begin && !same_shape(rows.first.text, rows.second.text);

  sbl_row_layout layout;
  sbl_entry edge = {0};
  if (!stands_out) SBL_TRY(read_first_edge(&rows, &layout, &edge));
  sbl_status status = read_rest(&rows, stands_out ? rows.second : rows.first, list);
  if (status == SBL_OK && sizes_match(found, list)) {
    if (header == SBL_HEADER_PRESENT) return SBL_OK;
    return sbl_bad_input(scanner, rows.first.number,
                         "the first row, '%s', could give the graph's sizes or be an edge: pass "
                         "header = true to skip it, or header = false to keep it",
                         sbl_text_excerpt(rows.first.text).text);
  }
  if (stands_out && (status == SBL_OK || status == SBL_INPUT))
    SBL_TRY(read_first_edge(&rows, &layout, &edge));
  SBL_TRY(status);
  SBL_TRY(sbl_append_entry(list, &layout, edge));
  return header == SBL_HEADER_UNKNOWN && !has_title ? check_is_list(&rows, &layout, list) : SBL_OK;
}
