// Edge lists: "source target [weight ...]" on each line. Whether the first row gives sizes or is an
// edge shows only once the rest has been read, so it is held back until then.
#include "formats/edge_doubts.h"
#include "formats/edge_text.h"
#include "formats/readers.h"
#include "formats/rows.h"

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

static sbl_status plan_rows(const sbl_matrix_file *file, sbl_kept_line sample,
                            sbl_row_layout *layout) {
  sbl_edge_columns columns;
  SBL_TRY(sbl_find_edge_columns(file, sample, 0, &columns));
  *layout = (sbl_row_layout){.separator = columns.separator,
                             .doubts_points = sbl_doubts_points(&file->scanner, columns.separator),
                             .index_count = 2,
                             .value_count = columns.weight != SBL_NO_COLUMN,
                             .count = columns.count,
                             .padded_count = columns.padded_count,
                             .index_names = {"source id", "target id"},
                             .advice_on_words = file->scanner.advice_on_words,
                             .greatest = {INT64_MAX, INT64_MAX},
                             .value_rule = file->options.use == SBL_AS_VALUES ? SBL_FINITE_VALUES
                                                                              : SBL_WEIGHTS,
                             .max_rows = UINT64_MAX};
  for (int side = 0; side < 2; side++) {
    layout->fields[columns.ends[side]].role = SBL_FIELD_INDEX;
    layout->fields[columns.ends[side]].slot = (unsigned char)side;
  }
  if (layout->value_count) layout->fields[columns.weight].role = SBL_FIELD_VALUE;
  return SBL_OK;
}

static sbl_status parse_kept_row(const sbl_scanner *scanner, const sbl_row_layout *layout,
                                 sbl_kept_line row, sbl_entry *entry) {
  sbl_cause cause;
  if (sbl_parse_row(layout, row.text, entry->words, &cause)) return SBL_OK;
  return sbl_bad_input(scanner, row.number, "%s", cause.text);
}

typedef struct {
  sbl_matrix_file *file;
  sbl_kept_line first, second;
} opening;

// Reads the first two rows as edges, which checks that they agree.
static sbl_status read_first_edge(const opening *rows, sbl_row_layout *layout, sbl_entry *edge) {
  const sbl_scanner *scanner = &rows->file->scanner;
  sbl_entry unused;
  SBL_TRY(plan_rows(rows->file, rows->first, layout));
  SBL_TRY(parse_kept_row(scanner, layout, rows->first, edge));
  return rows->second.text.begin ? parse_kept_row(scanner, layout, rows->second, &unused) : SBL_OK;
}

static sbl_status read_rest(const opening *rows, sbl_kept_line sample, sbl_row_layout *layout) {
  SBL_TRY(plan_rows(rows->file, sample, layout));
  return sbl_read_rows(&rows->file->scanner, layout, &rows->file->entries);
}

static sbl_status read_numbers(sbl_matrix_file *file) {
  sbl_scanner *scanner = &file->scanner;
  sbl_kept_line title = file->preamble.header;
  sbl_header_choice header = file->options.header;
  bool is_named = sbl_names_edge_columns(title.text);
  opening rows = {file};
  if (header == SBL_HEADER_UNKNOWN && !is_named) SBL_TRY(sbl_check_not_a_table(file));
  if (header == SBL_HEADER_PRESENT && !title.text.begin) {
    SBL_TRY(keep_next_row(scanner, true, &(sbl_kept_line){0}));
    header = SBL_HEADER_ABSENT;
  }
  SBL_TRY(keep_next_row(scanner, true, &rows.first));
  SBL_TRY(keep_next_row(scanner, false, &rows.second));
  if (!rows.first.text.begin && title.text.begin && !is_named)
    return sbl_bad_input(scanner, title.number,
                         "no row starts with two integer ids; the last is '%s'",
                         sbl_text_excerpt(title.text).text);
  if (!rows.first.text.begin) return sbl_bad_input(scanner, 0, "the file has no edges");

  if (header == SBL_HEADER_UNKNOWN && !title.text.begin)
    SBL_TRY(sbl_check_not_column_numbers(file, rows.first, rows.second.text));
  bool is_in_doubt = header != SBL_HEADER_ABSENT && !is_named;
  bool stands_out = is_in_doubt && rows.second.text.begin && sbl_is_few_wholes(rows.first.text) &&
                    !same_shape(rows.first.text, rows.second.text);
  sbl_row_layout layout;
  sbl_entry edge = {0};
  if (!stands_out) SBL_TRY(read_first_edge(&rows, &layout, &edge));
  sbl_status status = read_rest(&rows, stands_out ? rows.second : rows.first, &layout);
  bool is_sizes = false;
  if (status == SBL_OK && is_in_doubt) {
    if (header == SBL_HEADER_UNKNOWN) SBL_TRY(sbl_check_not_metis(file, rows.first, layout.count));
    SBL_TRY(sbl_may_be_sizes(file, rows.first.text, &is_sizes));
  }
  if (is_sizes && (header == SBL_HEADER_PRESENT || file->preamble.banner.text.begin)) return SBL_OK;
  if (is_sizes)
    return sbl_bad_input(scanner, rows.first.number,
                         "the first row, '%s', could give the graph's sizes or be an edge: pass "
                         "header = true to skip it, or header = false to keep it",
                         sbl_text_excerpt(rows.first.text).text);
  if (stands_out && (status == SBL_OK || status == SBL_INPUT))
    SBL_TRY(read_first_edge(&rows, &layout, &edge));
  SBL_TRY(status);
  return sbl_append_entry(&file->entries, &layout, edge);
}

static sbl_status read_edges(sbl_matrix_file *file) {
  sbl_edge_style style = sbl_survey_edges(file);
  if (style.has_names)
    SBL_TRY(sbl_read_header_of_names(file, style));
  else if (!style.has_dictionaries)
    SBL_TRY(sbl_read_titles(&file->scanner, sbl_names_edge_columns, &file->preamble));
  if (!style.has_names && sbl_names_edge_columns(file->preamble.header.text))
    style = sbl_survey_edges(file); // titles may have hidden the rows' style
  bool is_text =
      style.has_names || style.has_dictionaries || sbl_names_direction(file->preamble.header.text);
  return is_text ? sbl_read_edge_text(file, style) : read_numbers(file);
}

sbl_status sbl_read_edge_list(sbl_matrix_file *file) {
  sbl_preamble *preamble = &file->preamble;
  SBL_TRY(sbl_read_comments(&file->scanner, preamble));
  if (sbl_first_comment_is(preamble, "bip"))
    return sbl_bad_input(&file->scanner, preamble->first_comment.number,
                         "in a bipartite KONECT file each side has its own ids, which would merge; "
                         "renumber one side and remove this line");
  if (sbl_first_comment_is(preamble, "undirected") || sbl_first_comment_is(preamble, "sym"))
    file->symmetry = SBL_SYMMETRIC;
  SBL_TRY(sbl_read_banner_symmetry(file));
  file->options.undirected |= file->symmetry != SBL_GENERAL;
  file->scanner.advice_on_words = " (if the ids are names, pass names = true)";
  SBL_TRY(read_edges(file));
  return sbl_check_is_whole(file);
}
