#include "formats/edge_columns.h"

#include "core/integers.h"

#include <string.h>

enum { SOURCE, TARGET, WEIGHT, KINDS, ABSENT = -1 };

typedef struct {
  sbl_fields header;
  int position[KINDS];
  bool repeated; // two columns claim to be the same thing
} columns;

static void find_names(columns *found) {
  static const struct {
    const char *name;
    int kind;
  } names[] = {{"source", SOURCE}, {"src", SOURCE}, {"from", SOURCE},  {"target", TARGET},
               {"dst", TARGET},    {"to", TARGET},  {"weight", WEIGHT}};
  found->position[SOURCE] = found->position[TARGET] = found->position[WEIGHT] = ABSENT;
  found->repeated = false;
  for (int i = 0; i < found->header.count; i++)
    for (size_t n = 0; n < SBL_COUNT(names); n++) {
      if (!sbl_text_is(found->header.fields[i], names[n].name)) continue;
      found->repeated |= found->position[names[n].kind] != ABSENT;
      found->position[names[n].kind] = i;
    }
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

static size_t indentation(sbl_text line) {
  const char *at = line.begin;
  while (at < line.end && sbl_is_blank(*at))
    at++;
  return (size_t)(at - line.begin);
}

// Between blanks, the empty name of a column of row numbers shows only as indentation (pandas), or
// not at all, though the numbers under it are quoted (R).
static bool hides_row_numbers(sbl_text header_line, const sbl_fields *header, sbl_text sample,
                              const sbl_fields *row) {
  if (row->separator != ' ' || header->count + 1 != row->count) return false;
  bool quoted =
      *header_line.begin == '"' && *sample.begin == '"' && row->fields[1].begin[-1] != '"';
  return quoted || indentation(header_line) > indentation(sample);
}

static bool fits(const sbl_fields *header, const sbl_fields *row) {
  return header->count == row->count || header->padded_count == row->padded_count;
}

static sbl_status use_named_header(const sbl_scanner *scanner, sbl_kept_line line,
                                   sbl_kept_line sample, sbl_fields *row, columns *found) {
  if (found->repeated)
    return sbl_bad_input(scanner, line.number,
                         "the header names more than one source, target or weight column");
  if (!sbl_split_numeric_line(sample.text, row) || !fits(&found->header, row)) {
    const char *fault = sbl_split_line(sample.text, found->header.separator, row);
    if (fault) return sbl_bad_input(scanner, sample.number, "%s", fault);
  }
  int shift = hides_row_numbers(line.text, &found->header, sample.text, row);
  if (!shift && !fits(&found->header, row))
    return sbl_bad_input(scanner, sample.number,
                         "the header on line %lu has %d columns, but '%s' has %d", line.number,
                         found->header.count, sbl_text_excerpt(sample.text).text, row->count);
  for (int kind = 0; kind < KINDS; kind++)
    if (found->position[kind] != ABSENT) found->position[kind] += shift;
  // With no column called weight, it is the third of three, as in a file with no header.
  int numbered = shift || sbl_text_length(found->header.fields[0]) == 0;
  if (found->position[WEIGHT] == ABSENT && row->count == 3 + numbered &&
      found->position[SOURCE] + found->position[TARGET] == 1 + 2 * numbered)
    found->position[WEIGHT] = 2 + numbered;
  return SBL_OK;
}

static bool has_row_numbers(sbl_kept_line line, sbl_text sample, const sbl_fields *row,
                            sbl_fields *header) {
  if (!line.text.begin || sbl_split_line(line.text, row->separator, header) || header->count < 2)
    return false;
  if (hides_row_numbers(line.text, header, sample, row)) return true;
  return fits(header, row) &&
         (sbl_text_length(header->fields[0]) == 0 || sbl_text_starts(header->fields[0], "Unnamed"));
}

static sbl_status use_positions(const sbl_scanner *scanner, const sbl_preamble *preamble,
                                sbl_kept_line sample, const sbl_fields *row, columns *found) {
  int first = has_row_numbers(preamble->header, sample.text, row, &found->header);
  int position[KINDS] = {first, first + 1, row->padded_count > first + 2 ? first + 2 : ABSENT};
  if (preamble->header.text.begin && fits(&found->header, row)) {
    find_names(found);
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
  if (!sbl_split_numeric_line(sample.text, row))
    return sbl_bad_input(scanner, sample.number, "'%s' does not start with an id",
                         sbl_text_excerpt(sample.text).text);
  // numpy writes its header as a comment.
  if (!preamble->header.text.begin && is_named_header(preamble->last_comment.text, found) &&
      !found->repeated && found->header.count == row->count)
    return use_named_header(scanner, preamble->last_comment, sample, row, found);
  found->header.count = found->header.padded_count = 0;
  return use_positions(scanner, preamble, sample, row, found);
}

sbl_status sbl_plan_edge_rows(const sbl_scanner *scanner, const sbl_preamble *preamble,
                              sbl_kept_line sample, bool weighted, sbl_row_layout *layout) {
  sbl_fields row;
  columns found;
  SBL_TRY(find_columns(scanner, preamble, sample, &row, &found));
  if (weighted && found.position[WEIGHT] == ABSENT)
    return sbl_bad_input(
        scanner, sample.number,
        "weighted = true needs a third column, or one that the header calls weight");
  *layout = (sbl_row_layout){.separator = row.separator,
                             .count = row.count,
                             .padded_count = row.padded_count,
                             .index_names = {"source id", "target id"},
                             .greatest = {INT64_MAX, INT64_MAX},
                             .values_are_weights = true,
                             .max_rows = UINT64_MAX};
  for (int side = SOURCE; side <= TARGET; side++) {
    layout->fields[found.position[side]].role = SBL_FIELD_INDEX;
    layout->fields[found.position[side]].slot = (unsigned char)side;
  }
  if (weighted) layout->fields[found.position[WEIGHT]].role = SBL_FIELD_VALUE;
  return SBL_OK;
}
