#include "formats/edge_doubts.h"

#include "formats/number.h"
#include "formats/words.h"
#include "parallel/sort.h"

#include <string.h>

// Returns their count, or 0 if the row is not one to four whole numbers.
static int read_wholes(sbl_text line, uint64_t numbers[4]) {
  sbl_fields row;
  if (!sbl_split_numeric_line(line, &row) || row.count > 4) return 0;
  for (int i = 0; i < row.count; i++)
    if (sbl_parse_index(row.fields[i], row.separator, &numbers[i])) return 0;
  return row.count;
}

bool sbl_is_few_wholes(sbl_text line) {
  uint64_t numbers[4];
  int count = read_wholes(line, numbers);
  return count > 0 && count < 4;
}

static sbl_status count_ids(sbl_matrix_file *file, uint64_t *count) {
  const sbl_coordinates *list = &file->entries;
  sbl_sortable ids = {0};
  SBL_TRY(sbl_sortable_resize(&ids, &file->scanner.pool, 2 * list->count, false));
  uint64_t *next = ids.keys;
  for (size_t b = 0; b < list->block_count; b++)
    for (size_t i = 0; i < 2 * list->blocks[b].count; i++)
      *next++ = sbl_block_index(&list->blocks[b], (int)(i % 2), i / 2);
  SBL_TRY(sbl_radix_sort(&ids, 0, 63));
  *count = 0;
  for (size_t i = 0; i < ids.count; i++)
    *count += i == 0 || ids.keys[i] != ids.keys[i - 1];
  return SBL_OK;
}

sbl_status sbl_may_be_sizes(sbl_matrix_file *file, sbl_text first_row, bool *result) {
  const sbl_coordinates *list = &file->entries;
  uint64_t sizes[4];
  uint64_t ids = 0;
  int count = read_wholes(first_row, sizes);
  *result = count > 0 && count < 4 && list->count && sizes[count - 1] == list->count;
  if (!*result || count == 1 ||
      (list->largest[0] <= sizes[0] && list->largest[1] <= sizes[count - 2]))
    return SBL_OK;
  SBL_TRY(count_ids(file, &ids));
  *result = ids <= sizes[0] && ids <= sizes[count - 2];
  return SBL_OK;
}

enum { SMALL_TABLE = 4 };

typedef struct {
  int rows, fields;
  bool is_binary;
  double corner[SMALL_TABLE][SMALL_TABLE];
} table;

// False unless the text is numbers in rows of one length, and few enough to be square.
static bool read_table(sbl_text rest, int labels, table *found) {
  *found = (table){.is_binary = true};
  for (sbl_text line; (line = sbl_take_line(&rest, SBL_LINE_CONTENT)).begin; found->rows++) {
    sbl_fields row;
    if (!sbl_split_numeric_line(line, &row)) return false;
    if (found->rows && (row.count - labels != found->fields || found->rows >= found->fields))
      return false;
    found->fields = row.count - labels;
    for (int i = 0; i < found->fields; i++) {
      double value = 0;
      if (sbl_parse_real(row.fields[labels + i], row.separator, &value)) return false;
      found->is_binary &= value == 0 || value == 1;
      if (found->rows < SMALL_TABLE && i < SMALL_TABLE) found->corner[found->rows][i] = value;
    }
  }
  return true;
}

// Three or four edges with as many fields are common, so a small table must look the part too.
static bool is_adjacency_matrix(const table *found) {
  bool is_hollow = true;
  bool is_symmetric = true;
  for (int i = 0; i < SMALL_TABLE; i++)
    for (int k = 0; k <= i; k++) {
      is_hollow &= found->corner[i][i] == 0;
      is_symmetric &= found->corner[i][k] == found->corner[k][i];
    }
  return found->rows == found->fields && found->rows > 2 &&
         (found->rows > SMALL_TABLE || found->is_binary || is_hollow ||
          (is_symmetric && found->rows == SMALL_TABLE));
}

sbl_status sbl_check_not_a_table(const sbl_matrix_file *file) {
  const sbl_scanner *scanner = &file->scanner;
  bool has_title = file->preamble.header.text.begin;
  table found;
  for (int labels = 0; labels <= has_title && scanner->stream.ended; labels++) {
    if (!read_table(scanner->unread, labels, &found)) continue;
    bool is_matrix = is_adjacency_matrix(&found);
    if (is_matrix || (!has_title && found.rows == 2 && found.fields > 4))
      return sbl_bad_input(
          scanner, scanner->line,
          "%d rows of %d fields look like %s; write one edge a row, or pass header = false if they "
          "are edges",
          found.rows, found.fields,
          is_matrix ? "an adjacency matrix" : "a row of sources and a row of targets");
  }
  return SBL_OK;
}

sbl_status sbl_check_not_column_numbers(const sbl_matrix_file *file, sbl_kept_line first_row,
                                        sbl_text second_row) {
  if (!second_row.begin || !memchr(second_row.begin, '.', sbl_text_length(second_row)) ||
      !(sbl_text_is(first_row.text, "0,1,2") || sbl_text_starts(first_row.text, "0,1,2,3")))
    return SBL_OK;
  return sbl_bad_input(
      &file->scanner, first_row.number,
      "the first row could number the columns, as pandas does, or be an edge: pass "
      "header = true to skip it, or header = false to keep it");
}

sbl_status sbl_check_not_metis(const sbl_matrix_file *file, sbl_kept_line first_row, int fields) {
  uint64_t sizes[4] = {0};
  uint64_t rows = file->entries.count;
  if (read_wholes(first_row.text, sizes) < 2 || sizes[0] != rows || rows <= (uint64_t)fields ||
      file->entries.largest[0] > rows || sizes[2] > 1 || sizes[1] > INT32_MAX ||
      (2 + 2 * sizes[2]) * sizes[1] != rows * fields)
    return SBL_OK;
  return sbl_bad_input(&file->scanner, first_row.number,
                       "this looks like a METIS graph: pass format = \"metis\", or header = false "
                       "if the rows are edges");
}

sbl_status sbl_check_is_whole(const sbl_matrix_file *file) {
  sbl_kept_line comment = file->preamble.count_comment;
  uint64_t declared = 0;
  if (!comment.text.begin || file->options.is_partial) return SBL_OK;
  sbl_text word = sbl_take_word(&comment.text);
  if (sbl_text_starts(word, "Nodes:")) {
    while (sbl_text_length(word) && !sbl_text_is(word, "Edges:"))
      word = sbl_take_word(&comment.text);
    word = sbl_take_word(&comment.text);
  }
  if (sbl_parse_index(word, ' ', &declared) || declared <= file->entries.count) return SBL_OK;
  return sbl_bad_input(&file->scanner, comment.number,
                       "%lu edges are declared, but the file ends after %lu; fetch it again, or "
                       "pass partial = true to take those",
                       declared, file->entries.count);
}
