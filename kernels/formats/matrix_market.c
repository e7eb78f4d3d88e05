// Matrix Market files.
#include "core/integers.h"
#include "formats/number.h"
#include "formats/readers.h"
#include "formats/rows.h"
#include "formats/words.h"

#include <string.h>

typedef enum { REAL, DOUBLE, INTEGER, PATTERN, COMPLEX, UNSIGNED } number_field;

typedef struct {
  bool has_banner, is_vector, is_dense;
  bool lacks_sizes; // so the entries give them
  number_field field;
  sbl_symmetry symmetry;
  uint64_t rows, columns, entries;
  uint64_t size_line;
} description;

bool sbl_is_matrix_market(sbl_text start) {
  for (;;) {
    sbl_text line = sbl_take_line(&start, SBL_LINE_COMMENT);
    if (!line.begin || sbl_classify_line(line) != SBL_LINE_COMMENT) return false;
    if (sbl_is_banner(sbl_comment_text(line))) return true;
  }
}

// `choices` lists the words in the order of their enum.
static sbl_status read_choice(const sbl_scanner *scanner, sbl_kept_line *banner,
                              const char *choices, int *choice) {
  sbl_text word = sbl_take_word(&banner->text);
  sbl_text rest = {choices, choices + strlen(choices)};
  for (*choice = 0; rest.begin < rest.end; ++*choice)
    if (sbl_text_is(word, sbl_text_excerpt(sbl_take_word(&rest)).text)) return SBL_OK;
  return sbl_bad_input(scanner, banner->number, "the banner has '%s' where it needs one of: %s",
                       sbl_text_excerpt(word).text, choices);
}

static sbl_status read_banner(const sbl_scanner *scanner, sbl_kept_line banner,
                              description *header) {
  if (memmem(banner.text.begin, sbl_text_length(banner.text), "\xc2\xa0", 2))
    return sbl_bad_input(scanner, banner.number,
                         "the banner has a non-breaking space; type a plain one");
  int object = 0;
  int format = 0;
  int field = 0;
  int symmetry = 0;
  sbl_take_word(&banner.text);
  SBL_TRY(read_choice(scanner, &banner, "matrix, vector", &object));
  SBL_TRY(read_choice(scanner, &banner, "coordinate, array", &format));
  SBL_TRY(read_choice(scanner, &banner, "real, double, integer, pattern, complex, unsigned-integer",
                      &field));
  SBL_TRY(
      read_choice(scanner, &banner, "general, symmetric, skew-symmetric, hermitian", &symmetry));
  *header = (description){.has_banner = true,
                          .is_vector = object == 1,
                          .is_dense = format == 1,
                          .field = field,
                          .symmetry = symmetry};
  if (header->is_dense && header->field == PATTERN)
    return sbl_bad_input(scanner, banner.number, "an array file cannot be a pattern");
  return SBL_OK;
}

static sbl_status apply_banner(sbl_matrix_file *file, description *header) {
  if (!file->preamble.banner.text.begin) return SBL_OK;
  SBL_TRY(read_banner(&file->scanner, file->preamble.banner, header));
  file->symmetry = header->symmetry;
  return sbl_declare_values(file, header->field == COMPLEX, file->preamble.banner.number);
}

sbl_status sbl_read_banner_symmetry(sbl_matrix_file *file) {
  return apply_banner(file, &(description){0});
}

static uint64_t dense_entries(const description *header) {
  uint64_t n = header->rows;
  if (header->symmetry == SBL_GENERAL) return n * header->columns;
  return header->symmetry == SBL_SKEW ? n * (n - 1) / 2 : n * (n + 1) / 2;
}

// Network Repository's files often have their sizes in a comment, in either order, or not at all.
static void read_sizes_in_comment(sbl_kept_line comment, description *header) {
  uint64_t sizes[3];
  for (int i = 0; i < 3; i++)
    if (sbl_parse_index(sbl_take_word(&comment.text), ' ', &sizes[i])) return;
  if (sbl_text_length(sbl_take_word(&comment.text))) return;
  bool counts_first = sizes[0] != sizes[1] && sizes[1] == sizes[2];
  header->lacks_sizes = false;
  header->size_line = comment.number;
  header->rows = sizes[counts_first];
  header->columns = sizes[1];
  header->entries = sizes[counts_first ? 0 : 2];
}

static bool is_entry(const description *header, const sbl_fields *row) {
  if (!header->has_banner || header->is_dense || header->is_vector) return false;
  if (header->field == PATTERN) return row->count == 2;
  return row->count == 3 && sbl_is_number(row->fields[2], row->separator) &&
         sbl_parse_index(row->fields[2], row->separator, &(uint64_t){0});
}

static sbl_status read_sizes(sbl_matrix_file *file, description *header) {
  sbl_scanner *scanner = &file->scanner;
  static const char *const contents[2][2] = {{"rows, columns and entries", "rows and columns"},
                                             {"length and entries", "length"}};
  sbl_text line;
  sbl_fields row;
  SBL_TRY(sbl_scanner_peek_content(scanner, &line));
  if (!line.begin) return sbl_bad_input(scanner, 0, "the file ends before its size line");
  header->size_line = scanner->line;
  int count = 3 - header->is_vector - header->is_dense;
  bool is_numeric = sbl_split_numeric_line(line, &row);
  if (is_numeric && is_entry(header, &row)) {
    header->lacks_sizes = true;
    header->rows = header->columns = INT32_MAX;
    header->entries = UINT64_MAX;
    read_sizes_in_comment(file->preamble.last_comment, header);
    return SBL_OK;
  }
  if (!is_numeric || row.count != count)
    return sbl_bad_input(scanner, scanner->line, "the size line should give the %s, but is '%s'",
                         contents[header->is_vector][header->is_dense],
                         sbl_text_excerpt(line).text);
  uint64_t sizes[3] = {0};
  for (int i = 0; i < count; i++) {
    const char *fault = sbl_parse_index(row.fields[i], row.separator, &sizes[i]);
    if (fault)
      return sbl_bad_input(scanner, scanner->line, "size '%s' %s",
                           sbl_text_excerpt(row.fields[i]).text, fault);
  }
  header->rows = sizes[0];
  header->columns = header->is_vector ? 1 : sizes[1];
  header->entries = header->is_dense ? dense_entries(header) : sizes[count - 1];
  sbl_scanner_skip(scanner, line);
  return SBL_OK;
}

static void plan_rows(const description *header, sbl_value_use use, const sbl_fields *first,
                      sbl_row_layout *layout) {
  int indices = header->is_dense ? 0 : 2 - header->is_vector;
  int values = header->field == COMPLEX ? 2 : header->field != PATTERN;
  if (!header->has_banner && first->count == indices) values = 0;
  bool keep = header->is_dense || use != SBL_POSITIONS_ONLY;
  *layout = (sbl_row_layout){.separator = first->separator,
                             .count = indices + values,
                             .padded_count = indices + values,
                             .index_count = 2,
                             .value_count = keep ? values : 0,
                             .index_names = {"row index", "column index"},
                             .base = 1,
                             .greatest = {header->rows, header->columns},
                             .value_rule = use == SBL_AS_WEIGHTS ? SBL_WEIGHTS : SBL_ANY_VALUES,
                             .max_rows = header->entries};
  for (int i = 0; i < layout->count; i++) {
    layout->fields[i].role = i < indices ? SBL_FIELD_INDEX
                             : keep      ? SBL_FIELD_VALUE
                                         : SBL_FIELD_CHECKED;
    layout->fields[i].slot = (unsigned char)(i < indices ? i : i - indices);
  }
}

// A dense file runs down each column in turn, from the diagonal if it has a symmetry.
static uint32_t first_row(const description *header, uint32_t column) {
  return header->symmetry == SBL_GENERAL ? 0 : column + (header->symmetry == SBL_SKEW);
}

static void place_dense_values(const description *header, sbl_coordinates *list) {
  uint32_t column = 0;
  uint32_t row = first_row(header, 0);
  list->count = 0;
  for (size_t b = 0; b < list->block_count; b++) {
    sbl_entry_block *block = &list->blocks[b];
    size_t kept = 0;
    for (size_t i = 0; i < block->count; i++) {
      if (block->values[0][i] != 0 || (block->values[1] && block->values[1][i] != 0)) {
        ((uint32_t *)block->indices[0])[kept] = row;
        ((uint32_t *)block->indices[1])[kept] = column;
        for (int value = 0; value < SBL_MAX_VALUES && block->values[value]; value++)
          block->values[value][kept] = block->values[value][i];
        kept++;
      }
      if (++row == header->rows) row = first_row(header, ++column);
    }
    block->count = kept;
    list->count += kept;
  }
}

static sbl_status read_entries(sbl_scanner *scanner, const description *header, sbl_value_use use,
                               sbl_coordinates *list) {
  sbl_text line;
  sbl_fields first;
  SBL_TRY(sbl_scanner_peek_content(scanner, &line));
  if (!line.begin || !sbl_split_numeric_line(line, &first)) first = (sbl_fields){.separator = ' '};
  sbl_row_layout layout;
  plan_rows(header, use, &first, &layout);
  layout.doubts_points = sbl_doubts_points(scanner, layout.separator);
  SBL_TRY(sbl_read_rows(scanner, &layout, list));
  if (list->count < header->entries && !header->lacks_sizes)
    return sbl_bad_input(scanner, header->size_line,
                         "%lu entries are declared, but the file ends after %lu", header->entries,
                         list->count);
  if (header->is_dense) place_dense_values(header, list);
  return SBL_OK;
}

// A pattern's entry has two numbers, and so has a size line that lacks one of its three.
static const char *other_meaning_of_first_row(const sbl_matrix_file *file, uint64_t size) {
  const sbl_coordinates *list = &file->entries;
  uint64_t first = sbl_block_index(list->blocks, 0, 0);
  uint64_t second = sbl_block_index(list->blocks, 1, 0);
  if (list->count > 3 && first + 1 == size && second + 2 == list->count)
    return "vertices and edges";
  bool needs_square = file->options.is_graph || file->symmetry != SBL_GENERAL;
  if (first == list->largest[0] && second == list->largest[1] && (first == second || !needs_square))
    return "rows and columns";
  return NULL;
}

static sbl_status take_sizes_from_entries(sbl_matrix_file *file, const description *header) {
  const uint64_t line = header->size_line;
  uint64_t size = sbl_max(file->entries.largest[0], file->entries.largest[1]) + 1;
  const char *meaning = header->field == PATTERN ? other_meaning_of_first_row(file, size) : NULL;
  if (meaning)
    return sbl_bad_input(&file->scanner, line,
                         "the first row could give the %s, or be an entry; write a size line of "
                         "rows, columns and entries",
                         meaning);
  return sbl_declare_sizes(file, size, size, 0, line);
}

static sbl_status read_matrix(sbl_matrix_file *file, description *header) {
  SBL_TRY(read_sizes(file, header));
  if (!header->lacks_sizes)
    SBL_TRY(sbl_declare_sizes(file, header->rows, header->columns,
                              header->is_dense ? 0 : header->entries, header->size_line));
  SBL_TRY(read_entries(&file->scanner, header, file->options.use, &file->entries));
  return header->lacks_sizes ? take_sizes_from_entries(file, header) : SBL_OK;
}

sbl_status sbl_read_matrix_market(sbl_matrix_file *file) {
  description header = {0};
  SBL_TRY(sbl_read_comments(&file->scanner, &file->preamble));
  SBL_TRY(apply_banner(file, &header));
  sbl_status status = read_matrix(file, &header);
  if (status != SBL_INPUT) return status;
  if (!header.has_banner)
    return sbl_fail(status,
                    "%s (the file has no %%%%MatrixMarket banner, so its first row must give the "
                    "sizes; format = \"edges\" reads an edge list)",
                    sbl_message());
  if (header.is_dense || (!header.lacks_sizes && file->scanner.line > header.size_line + 1) ||
      !file->options.is_graph)
    return status;
  return sbl_fail(status,
                  "%s (if the file has no size line, add one, or pass format = \"edges\" for a "
                  "graph of the ids that occur)",
                  sbl_message());
}
