#include "formats/matrix_market.h"

#include "formats/number.h"
#include "formats/rows.h"

#include <string.h>

static sbl_text next_word(sbl_text *rest) {
  static const char gaps[] = " \t,;\""; // a spreadsheet may have cut the banner into cells
  while (rest->begin < rest->end && strchr(gaps, *rest->begin))
    rest->begin++;
  sbl_text word = {rest->begin, rest->begin};
  while (word.end < rest->end && !strchr(gaps, *word.end))
    word.end++;
  rest->begin = word.end;
  return word;
}

// `choices` lists the words in the order of their enum.
static sbl_status read_choice(const sbl_scanner *scanner, sbl_kept_line *banner,
                              const char *choices, int *choice) {
  sbl_text word = next_word(&banner->text);
  sbl_text rest = {choices, choices + strlen(choices)};
  for (*choice = 0; rest.begin < rest.end; ++*choice)
    if (sbl_text_is(word, sbl_text_excerpt(next_word(&rest)).text)) return SBL_OK;
  return sbl_bad_input(scanner, banner->number, "the banner has '%s' where it needs one of: %s",
                       sbl_text_excerpt(word).text, choices);
}

static sbl_status read_banner(const sbl_scanner *scanner, sbl_kept_line banner,
                              sbl_mm_header *header) {
  if (memmem(banner.text.begin, sbl_text_length(banner.text), "\xc2\xa0", 2))
    return sbl_bad_input(scanner, banner.number,
                         "the banner has a non-breaking space; type a plain one");
  int object = 0;
  int format = 0;
  int field = 0;
  int symmetry = 0;
  next_word(&banner.text);
  SBL_TRY(read_choice(scanner, &banner, "matrix, vector", &object));
  SBL_TRY(read_choice(scanner, &banner, "coordinate, array", &format));
  SBL_TRY(read_choice(scanner, &banner, "real, double, integer, pattern, complex, unsigned-integer",
                      &field));
  SBL_TRY(
      read_choice(scanner, &banner, "general, symmetric, skew-symmetric, hermitian", &symmetry));
  *header = (sbl_mm_header){.has_banner = true,
                            .is_vector = object == 1,
                            .is_dense = format == 1,
                            .field = field,
                            .symmetry = symmetry};
  if (header->is_dense && header->field == SBL_MM_PATTERN)
    return sbl_bad_input(scanner, banner.number, "an array file cannot be a pattern");
  return SBL_OK;
}

static sbl_status explain_missing_banner(const sbl_mm_header *header, sbl_status status) {
  if (header->has_banner || status != SBL_INPUT) return status;
  return sbl_fail(status,
                  "%s (the file has no %%%%MatrixMarket banner, so its first row must give the "
                  "sizes; sbl.graph.load with format = \"edges\" reads an edge list)",
                  sbl_message());
}

static uint64_t dense_entries(const sbl_mm_header *header) {
  uint64_t n = header->rows;
  if (header->symmetry == SBL_MM_GENERAL) return n * header->columns;
  return header->symmetry == SBL_MM_SKEW ? n * (n - 1) / 2 : n * (n + 1) / 2;
}

static sbl_status read_sizes(sbl_scanner *scanner, sbl_mm_header *header) {
  static const char *const contents[2][2] = {{"rows, columns and entries", "rows and columns"},
                                             {"length and entries", "length"}};
  sbl_text line;
  sbl_fields row;
  SBL_TRY(sbl_scanner_peek_content(scanner, &line));
  if (!line.begin) return sbl_bad_input(scanner, 0, "the file ends before its size line");
  header->size_line = scanner->line;
  int count = 3 - header->is_vector - header->is_dense;
  if (!sbl_split_numeric_line(line, &row) || row.count != count)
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
  if (header->rows > INT32_MAX || header->columns > INT32_MAX)
    return sbl_bad_input(scanner, scanner->line,
                         "%lu by %lu is past the limit of 2^31 - 1 rows or columns", header->rows,
                         header->columns);
  if (header->symmetry != SBL_MM_GENERAL && header->rows != header->columns)
    return sbl_bad_input(scanner, scanner->line,
                         "the banner declares a symmetry, but %lu by %lu is not square",
                         header->rows, header->columns);
  header->entries = header->is_dense ? dense_entries(header) : sizes[count - 1];
  sbl_scanner_skip(scanner, line);
  return SBL_OK;
}

sbl_status sbl_mm_read_header(sbl_scanner *scanner, const sbl_preamble *preamble,
                              sbl_mm_header *header) {
  *header = (sbl_mm_header){0};
  if (preamble->banner.text.begin) SBL_TRY(read_banner(scanner, preamble->banner, header));
  return explain_missing_banner(header, read_sizes(scanner, header));
}

static void plan_rows(const sbl_mm_header *header, sbl_mm_use use, const sbl_fields *first,
                      sbl_row_layout *layout) {
  int indices = header->is_dense ? 0 : 2 - header->is_vector;
  int values = header->field == SBL_MM_COMPLEX ? 2 : header->field != SBL_MM_PATTERN;
  if (!header->has_banner && first->count == indices) values = 0;
  bool keep = header->is_dense || use != SBL_MM_POSITIONS_ONLY;
  *layout = (sbl_row_layout){.separator = first->separator,
                             .count = indices + values,
                             .padded_count = indices + values,
                             .index_count = 2,
                             .value_count = keep ? values : 0,
                             .index_names = {"row index", "column index"},
                             .base = 1,
                             .greatest = {header->rows, header->columns},
                             .value_rule = use == SBL_MM_AS_WEIGHTS ? SBL_WEIGHTS : SBL_ANY_VALUES,
                             .max_rows = header->entries};
  for (int i = 0; i < layout->count; i++) {
    layout->fields[i].role = i < indices ? SBL_FIELD_INDEX
                             : keep      ? SBL_FIELD_VALUE
                                         : SBL_FIELD_CHECKED;
    layout->fields[i].slot = (unsigned char)(i < indices ? i : i - indices);
  }
}

// A dense file runs down each column in turn, from the diagonal if it has a symmetry.
static uint32_t first_row(const sbl_mm_header *header, uint32_t column) {
  return header->symmetry == SBL_MM_GENERAL ? 0 : column + (header->symmetry == SBL_MM_SKEW);
}

static void place_dense_values(const sbl_mm_header *header, sbl_coordinates *list) {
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

static sbl_status read_entries(sbl_scanner *scanner, const sbl_mm_header *header, sbl_mm_use use,
                               sbl_coordinates *list) {
  sbl_text line;
  sbl_fields first;
  SBL_TRY(sbl_scanner_peek_content(scanner, &line));
  if (!line.begin || !sbl_split_numeric_line(line, &first)) first = (sbl_fields){.separator = ' '};
  sbl_row_layout layout;
  plan_rows(header, use, &first, &layout);
  SBL_TRY(sbl_read_rows(scanner, &layout, list));
  if (list->count < header->entries)
    return sbl_bad_input(scanner, header->size_line,
                         "%lu entries are declared, but the file ends after %lu", header->entries,
                         list->count);
  if (header->is_dense) place_dense_values(header, list);
  return SBL_OK;
}

sbl_status sbl_mm_read_entries(sbl_scanner *scanner, const sbl_mm_header *header, sbl_mm_use use,
                               sbl_coordinates *list) {
  return explain_missing_banner(header, read_entries(scanner, header, use, list));
}
