#include "formats/edge_columns.h"

#include "core/integers.h"
#include "formats/number.h"

#include <string.h>

enum { SOURCE, TARGET, WEIGHT, KINDS, ABSENT = SBL_NO_COLUMN, SEVERAL = ABSENT - 1 };

typedef struct {
  sbl_fields header;
  int position[KINDS];
  bool repeated; // two columns claim to be the same thing
} columns;

// "source", and also "source_id", "src node" or "FromNodeId".
static bool is_called(sbl_text field, const char *name) {
  static const char *const endings[] = {"node", "vertex", "id"};
  if (!sbl_text_starts(field, name)) return false;
  field.begin += strlen(name);
  for (size_t i = 0; i < SBL_COUNT(endings); i++) {
    sbl_text rest = field;
    if (rest.begin < rest.end && strchr("_ .", *rest.begin)) rest.begin++;
    if (sbl_text_starts(rest, endings[i])) field.begin = rest.begin + strlen(endings[i]);
  }
  return field.begin == field.end;
}

static void find_names(columns *found) {
  static const struct {
    const char *name;
    int kind;
  } names[] = {{"source", SOURCE}, {"src", SOURCE}, {"from", SOURCE},  {"target", TARGET},
               {"dst", TARGET},    {"to", TARGET},  {"weight", WEIGHT}};
  found->position[SOURCE] = found->position[TARGET] = found->position[WEIGHT] = ABSENT;
  found->repeated = false;
  // A column with the very name is preferred to one with an ending.
  for (int exactly = 1; exactly >= 0; exactly--) {
    int settled[KINDS];
    memcpy(settled, found->position, sizeof settled);
    for (int i = 0; i < found->header.count; i++)
      for (size_t n = 0; n < SBL_COUNT(names); n++) {
        sbl_text field = found->header.fields[i];
        int kind = names[n].kind;
        if (settled[kind] != ABSENT || !(exactly ? sbl_text_is : is_called)(field, names[n].name))
          continue;
        found->repeated |= found->position[kind] != ABSENT;
        found->position[kind] = i;
      }
  }
}

// With no column called weight, one of a like name will do.
static void find_weight_like(columns *found) {
  static const char *const names[] = {"weights", "w", "wt", "value", "count", NULL};
  int *weight = &found->position[WEIGHT];
  if (*weight != ABSENT) return;
  for (int i = 0; i < found->header.count; i++)
    if (sbl_text_is_among(found->header.fields[i], names))
      *weight = *weight == ABSENT ? i : SEVERAL;
}

static bool split_named_header(sbl_text line, columns *found) {
  for (const char *separator = ";, "; line.begin && *separator; separator++) {
    if (sbl_split_line(line, *separator, &found->header)) continue;
    find_names(found);
    if (found->position[SOURCE] != ABSENT && found->position[TARGET] != ABSENT) return true;
  }
  return false;
}

// A title such as "Links from A to B" has the words too, but has them apart.
static bool is_named_header(sbl_text line, columns *found) {
  if (!split_named_header(line, found)) return false;
  if (found->header.separator != ' ' || memchr(line.begin, '\t', sbl_text_length(line)))
    return true;
  int gap = found->position[TARGET] - found->position[SOURCE];
  return gap <= 1 || !sbl_text_is(found->header.fields[found->position[SOURCE]], "from") ||
         found->position[WEIGHT] != ABSENT;
}

bool sbl_names_edge_columns(sbl_text line) {
  columns found;
  return is_named_header(line, &found);
}

bool sbl_find_named_ends(sbl_text line, int ends[2]) {
  columns found;
  if (!is_named_header(line, &found)) return false;
  ends[0] = found.position[SOURCE];
  ends[1] = found.position[TARGET];
  return true;
}

static size_t indentation(sbl_text line) {
  const char *at = line.begin;
  while (at < line.end && sbl_is_blank(*at))
    at++;
  return (size_t)(at - line.begin);
}

// Whether the first fields of the rows that have been read so far run on from the sample's.
static bool rows_are_numbered(const sbl_scanner *scanner, const sbl_fields *sample) {
  enum { ENOUGH_ROWS = 100 };
  uint64_t first = 0;
  if (sbl_parse_index(sample->fields[0], ' ', &first)) return false;
  sbl_text line = {scanner->unread.begin, scanner->unread.begin};
  for (uint64_t next = first + 1; next < first + ENOUGH_ROWS && line.end < scanner->unread.end;) {
    sbl_fields row;
    uint64_t number = 0;
    if (!sbl_is_line_end(*line.end++)) continue;
    sbl_text whole = {line.begin, line.end - 1};
    line.begin = line.end;
    if (sbl_classify_line(whole) != SBL_LINE_CONTENT) continue;
    if (!sbl_split_numeric_line(whole, &row) || sbl_parse_index(row.fields[0], ' ', &number) ||
        number != next++)
      return false;
  }
  return first <= 1;
}

// Between blanks, the empty name of a column of row numbers shows only as indentation (pandas), or
// not at all, though the numbers under it are quoted (R). A stray space looks the same as pandas's,
// so there the numbers must count up too.
static bool hides_row_numbers(const sbl_scanner *scanner, sbl_text header_line,
                              const sbl_fields *header, sbl_text sample, const sbl_fields *row) {
  if (!sbl_is_blank(row->separator) || header->count + 1 != row->count) return false;
  if (*header_line.begin == '"') return *sample.begin == '"' && row->fields[1].begin[-1] != '"';
  return indentation(header_line) > indentation(sample) &&
         (*header_line.begin == '\t' || rows_are_numbered(scanner, row));
}

static bool fits(const sbl_fields *header, const sbl_fields *row) {
  return header->count == row->count || header->padded_count == row->padded_count;
}

static sbl_status use_named_header(const sbl_scanner *scanner, sbl_kept_line line,
                                   sbl_kept_line sample, sbl_fields *row, columns *found) {
  if (found->repeated)
    return sbl_bad_input(scanner, line.number,
                         "the header names more than one source, target or weight column");
  if (!row->count || (!fits(&found->header, row) && row->separator != '\t')) {
    const char *fault = sbl_split_line(sample.text, found->header.separator, row);
    if (fault) return sbl_bad_input(scanner, sample.number, "%s", fault);
  }
  int shift = hides_row_numbers(scanner, line.text, &found->header, sample.text, row);
  if (!shift && !fits(&found->header, row))
    return sbl_bad_input(scanner, sample.number,
                         "the header on line %lu has %d columns, but '%s' has %d", line.number,
                         found->header.count, sbl_text_excerpt(sample.text).text, row->count);
  find_weight_like(found);
  for (int kind = 0; kind < KINDS; kind++)
    if (found->position[kind] >= 0) found->position[kind] += shift;
  return SBL_OK;
}

static bool has_row_numbers(const sbl_scanner *scanner, sbl_kept_line line, sbl_text sample,
                            const sbl_fields *row, sbl_fields *header) {
  if (!line.text.begin || sbl_split_line(line.text, row->separator, header) || header->count < 2)
    return false;
  if (hides_row_numbers(scanner, line.text, header, sample, row)) return true;
  return fits(header, row) &&
         (sbl_text_length(header->fields[0]) == 0 || sbl_text_starts(header->fields[0], "Unnamed"));
}

static sbl_status use_positions(const sbl_scanner *scanner, const sbl_preamble *preamble,
                                sbl_kept_line sample, const sbl_fields *row, columns *found) {
  int first = has_row_numbers(scanner, preamble->header, sample.text, row, &found->header);
  int position[KINDS] = {first, first + 1, row->padded_count > first + 2 ? first + 2 : ABSENT};
  if (preamble->header.text.begin && fits(&found->header, row)) {
    static const char *const counters[] = {"id",   "index",   "idx", "row",
                                           "edge", "edge_id", "no",  NULL};
    if (!first && row->count > 2 && sbl_text_is_among(found->header.fields[0], counters))
      return sbl_bad_input(
          scanner, preamble->header.number,
          "the first column, '%s', may number the rows; call two columns source and target",
          sbl_text_excerpt(found->header.fields[0]).text);
    static const char *const times[] = {"timestamp", "time",   "date", "datetime", "t",
                                        "ts",        "unixts", "year", "epoch",    NULL};
    find_names(found);
    if (found->header.count > first + 2 &&
        sbl_text_is_among(found->header.fields[first + 2], times))
      position[WEIGHT] = ABSENT;
    if (found->position[WEIGHT] > position[TARGET]) position[WEIGHT] = found->position[WEIGHT];
    for (int kind = 0; kind < KINDS; kind++)
      if (found->position[kind] != ABSENT && found->position[kind] != position[kind])
        return sbl_bad_input(scanner, preamble->header.number,
                             "the header has '%s' out of its usual place, so it must name both the "
                             "source (source, src, from) and the target (target, dst, to)",
                             sbl_text_excerpt(found->header.fields[found->position[kind]]).text);
  }
  memcpy(found->position, position, sizeof position);
  if (row->count > position[TARGET]) return SBL_OK;
  return sbl_bad_input(scanner, sample.number, "a row needs two ids, but this one is '%s'",
                       sbl_text_excerpt(sample.text).text);
}

static sbl_status find_columns(const sbl_scanner *scanner, const sbl_preamble *preamble,
                               sbl_kept_line sample, sbl_fields *row, columns *found) {
  if (is_named_header(preamble->header.text, found))
    return use_named_header(scanner, preamble->header, sample, row, found);
  if (!row->count)
    return sbl_bad_input(scanner, sample.number, "'%s' does not start with an id",
                         sbl_text_excerpt(sample.text).text);
  // numpy writes its header as a comment, and people write "# columns: ...". A comment that does
  // not fit the rows is only a comment, unless ignoring it would turn the edges round.
  sbl_kept_line comment = preamble->last_comment;
  const char *colon =
      comment.text.begin ? memchr(comment.text.begin, ':', sbl_text_length(comment.text)) : NULL;
  if (colon) comment.text.begin = colon + 1;
  if (!preamble->header.text.begin && is_named_header(comment.text, found) && !found->repeated &&
      (found->header.count == row->count || found->position[TARGET] + 1 == found->position[SOURCE]))
    return use_named_header(scanner, comment, sample, row, found);
  found->header.count = found->header.padded_count = 0;
  return use_positions(scanner, preamble, sample, row, found);
}

// A header is one field short where the rows' numbers have no name.
static int column_called(const columns *found, const sbl_fields *row, const char *name) {
  int shift = !fits(&found->header, row);
  if (shift && found->header.count + 1 != row->count) return ABSENT;
  for (int i = 0; i < found->header.count; i++)
    if (sbl_text_is(found->header.fields[i], name)) return i + shift;
  return ABSENT;
}

bool sbl_names_direction(sbl_text line) {
  columns found;
  return is_named_header(line, &found) && column_called(&found, &found.header, "type") != ABSENT;
}

static sbl_status choose_weight(const sbl_matrix_file *file, const columns *found,
                                sbl_kept_line sample, const sbl_fields *row, int *weight) {
  const sbl_reading_options *options = &file->options;
  *weight = options->use == SBL_POSITIONS_ONLY ? ABSENT
            : options->weight_name             ? column_called(found, row, options->weight_name)
            : options->weight_column           ? options->weight_column - 1
                                               : found->position[WEIGHT];
  if (*weight == SEVERAL)
    return sbl_bad_input(&file->scanner, file->preamble.header.number,
                         "several columns could be the weight; weight = \"NAME\" picks one");
  if (*weight == ABSENT && options->weight_name)
    return sbl_bad_input(&file->scanner, file->preamble.header.number,
                         "no header names a column '%s' for the weight; give its number instead",
                         options->weight_name);
  if (*weight >= row->padded_count || *weight == found->position[SOURCE] ||
      *weight == found->position[TARGET])
    return sbl_bad_input(&file->scanner, sample.number,
                         "the weight cannot be column %d, which is an id or past the last",
                         *weight + 1);
  if (*weight != ABSENT || options->use != SBL_AS_WEIGHTS) return SBL_OK;
  return sbl_bad_input(&file->scanner, sample.number,
                       "weighted = true needs a third column that is not a time, or one that the "
                       "header calls weight; weight = \"NAME\" picks another");
}

sbl_status sbl_find_edge_columns(const sbl_matrix_file *file, sbl_kept_line sample, char separator,
                                 sbl_edge_columns *result) {
  sbl_fields row;
  columns found;
  if (separator ? sbl_split_line(sample.text, separator, &row) != NULL
                : !sbl_split_numeric_line(sample.text, &row))
    row.count = 0;
  SBL_TRY(find_columns(&file->scanner, &file->preamble, sample, &row, &found));
  *result = (sbl_edge_columns){{found.position[SOURCE], found.position[TARGET]},
                               .direction = column_called(&found, &row, "type"),
                               .separator = row.separator,
                               .count = row.count,
                               .padded_count = row.padded_count};
  return choose_weight(file, &found, sample, &row, &result->weight);
}
