#include "formats/edge_text.h"

#include "formats/number.h"
#include "formats/words.h"

#include <string.h>

enum { SAMPLED_ROWS = 20, SEARCHED_ROWS = 2000 };

// Cuts a dictionary off the line's end, and gives it, or no text.
static sbl_text cut_dictionary(sbl_text *line) {
  const char *open = memchr(line->begin, '{', sbl_text_length(*line));
  const char *end = line->end;
  while (end > line->begin && sbl_parts_words(end[-1]))
    end--;
  if (!open || open == line->begin || end[-1] != '}' || !sbl_parts_words(open[-1]))
    return (sbl_text){0};
  line->end = open - (open[-1] == '"');
  return (sbl_text){open, end};
}

// Numbers that are spoilt or wrongly separated must be refused, and not pass for names.
static bool is_name(sbl_text field) {
  for (sbl_text word; sbl_text_length(word = sbl_take_word(&field));) {
    int dots = 0;
    if (sbl_is_number(word, ' ')) continue;
    for (const char *at = word.begin; at < word.end; at++) {
      unsigned char c = (unsigned char)*at;
      bool is_letter = ((c | 32) >= 'a' && (c | 32) <= 'z') || (c > 0xc2 && c != 0xe2);
      dots += c == '.';
      if (is_letter || dots == 3) return true; // or an IP address
    }
  }
  return false;
}

// Whether the separator cuts the first rows alike. It counts the names in the rows after the first.
static bool cuts_alike(sbl_text rest, const int ends[2], sbl_edge_style *style) {
  int fields = 0;
  int rows = 0;
  int names[2] = {0};
  for (sbl_text line; rows < SAMPLED_ROWS && (line = sbl_take_line(&rest, SBL_LINE_CONTENT)).begin;
       rows++) {
    sbl_fields row;
    style->has_dictionaries |= cut_dictionary(&line).begin != NULL;
    if (sbl_split_line(line, style->separator, &row) || row.count < 2 ||
        (rows && row.padded_count != fields))
      return rows > 2; // the reader will name the row that differs
    fields = row.padded_count;
    for (int side = 0; side < 2 && rows; side++)
      names[side] += ends[side] < row.count && is_name(row.fields[ends[side]]);
    int most = names[0] > names[1] ? names[0] : names[1];
    style->has_names = rows == 1 ? names[0] && names[1] : rows && 4 * most > 3 * rows;
  }
  return rows > 0;
}

sbl_edge_style sbl_survey_edges(const sbl_matrix_file *file) {
  sbl_text rest = file->scanner.unread;
  int ends[2] = {0, 1};
  if (!sbl_find_named_ends(file->preamble.header.text, ends))
    sbl_find_named_ends(sbl_take_line(&rest, SBL_LINE_CONTENT), ends);
  for (const char *separator = ";,\t "; *separator; separator++) {
    sbl_edge_style style = {.separator = *separator};
    if (!cuts_alike(file->scanner.unread, ends, &style)) continue;
    style.has_names |= file->options.has_names;
    if (style.has_names || style.has_dictionaries) return style;
    if (*separator != '\t') break; // several tabs may only align the columns
  }
  return (sbl_edge_style){.has_names = file->options.has_names};
}

static bool is_same(sbl_text a, sbl_text b) {
  return sbl_text_length(a) == sbl_text_length(b) && !memcmp(a.begin, b.begin, sbl_text_length(a));
}

// A header has words over numbers, and none of its words is a vertex.
static sbl_header_choice guess_header(sbl_text rest, char separator) {
  sbl_fields first;
  sbl_fields row;
  sbl_text line = sbl_take_line(&rest, SBL_LINE_CONTENT);
  if (sbl_names_edge_columns(line)) return SBL_HEADER_PRESENT;
  if (cut_dictionary(&line).begin || sbl_split_line(line, separator, &first) || first.count < 2)
    return SBL_HEADER_ABSENT;
  for (int i = 0; i < SEARCHED_ROWS && (line = sbl_take_line(&rest, SBL_LINE_CONTENT)).begin; i++) {
    if (sbl_split_line(line, separator, &row) || row.count < 2) break;
    for (int k = 0; i == 0 && k < first.count && k < row.count; k++)
      if (sbl_is_number(row.fields[k], separator))
        return sbl_is_number(first.fields[k], separator) ? SBL_HEADER_ABSENT : SBL_HEADER_PRESENT;
    for (int k = 0; k < 4; k++)
      if (is_same(first.fields[k / 2], row.fields[k % 2])) return SBL_HEADER_ABSENT;
  }
  return SBL_HEADER_UNKNOWN;
}

sbl_status sbl_read_header_of_names(sbl_matrix_file *file, sbl_edge_style style) {
  sbl_scanner *scanner = &file->scanner;
  sbl_text line;
  SBL_TRY(sbl_scanner_peek_content(scanner, &line));
  if (!line.begin) return SBL_OK;
  sbl_header_choice header =
      sbl_names_edge_columns(line) ? SBL_HEADER_PRESENT : file->options.header;
  if (header == SBL_HEADER_UNKNOWN)
    header = guess_header(scanner->unread, style.separator ? style.separator : ' ');
  if (header == SBL_HEADER_UNKNOWN)
    return sbl_bad_input(scanner, scanner->line,
                         "the ids are names, and the first row, '%s', could be a header or an "
                         "edge: pass header = true to skip it, or header = false to keep it",
                         sbl_text_excerpt(line).text);
  if (header == SBL_HEADER_ABSENT) return SBL_OK;
  SBL_TRY(sbl_keep_line(scanner, line, &file->preamble.header));
  sbl_scanner_skip(scanner, line);
  return SBL_OK;
}

// What follows 'KEY': in Python's text of a dictionary, where numpy writes np.float64(0.5).
static sbl_text value_of(sbl_text dictionary, const char *key) {
  int depth = 0;
  for (const char *at = dictionary.begin; at && at < dictionary.end; at++) {
    sbl_text rest = {at + 1, dictionary.end};
    depth += (*at == '{') - (*at == '}');
    if (depth != 1 || (*at != '\'' && *at != '"') || !sbl_text_starts(rest, key)) continue;
    rest.begin += strlen(key);
    if (rest.begin == rest.end || *rest.begin != *at) continue;
    while (rest.begin < rest.end && *rest.begin == *at)
      rest.begin++;
    if (!sbl_text_starts(rest, ":")) continue;
    rest.begin++;
    sbl_text value = sbl_take_word(&rest);
    const char *bracket = memchr(value.begin, '(', sbl_text_length(value));
    if (bracket) value.begin = bracket + 1;
    while (value.end > value.begin && (value.end[-1] == '}' || value.end[-1] == ')'))
      value.end--;
    return value;
  }
  return (sbl_text){0};
}

typedef struct {
  sbl_matrix_file *file;
  sbl_edge_style style;
  sbl_edge_columns columns;
  bool has_arcs, has_weights;
  bool has_directions, has_other_types;
} reading;

static sbl_status read_id(const reading *job, sbl_text field, int side, uint64_t *id) {
  const char *what = side ? "target id" : "source id";
  if (!job->style.has_names || field.begin == field.end)
    return sbl_read_whole(job->file, field, what, 0, INT64_MAX, id);
  SBL_TRY(sbl_number_name(job->file->options.names, field, id));
  ++*id;
  return SBL_OK;
}

// A Type column may also hold kinds of relation, but not both those and directions.
static sbl_status read_direction(reading *job, sbl_text type, bool *is_edge) {
  *is_edge = sbl_text_is(type, "undirected") || sbl_text_is(type, "mutual");
  if (*is_edge || sbl_text_is(type, "directed"))
    job->has_directions = true;
  else
    job->has_other_types |= type.begin < type.end;
  if (!job->has_directions || !job->has_other_types) return SBL_OK;
  return sbl_bad_input(&job->file->scanner, job->file->scanner.line,
                       "up to here, Type is Directed or Undirected in some rows and not in others");
}

static sbl_status read_row(reading *job, sbl_text line) {
  sbl_matrix_file *file = job->file;
  const sbl_edge_columns *columns = &job->columns;
  if (file->preamble.header.text.begin && is_same(line, file->preamble.header.text))
    return sbl_bad_input(&file->scanner, file->scanner.line, "the header is repeated here");
  sbl_text weight = job->style.has_dictionaries ? cut_dictionary(&line) : (sbl_text){0};
  sbl_fields row;
  const char *fault = sbl_split_line(line, columns->separator, &row);
  if (fault) return sbl_bad_input(&file->scanner, file->scanner.line, "%s", fault);
  if (row.count != columns->count && row.padded_count != columns->padded_count)
    return sbl_bad_input(&file->scanner, file->scanner.line, "expected %d fields, but '%s' has %d",
                         columns->count, sbl_text_excerpt(line).text, row.count);
  for (int i = row.padded_count; i < columns->padded_count; i++)
    row.fields[i] = (sbl_text){line.end, line.end};
  for (int i = 0; i < row.count && sbl_doubts_points(&file->scanner, columns->separator); i++) {
    bool is_number = i == columns->weight ? file->entries.value_count
                                          : !job->style.has_names &&
                                                (i == columns->ends[0] || i == columns->ends[1]);
    if (is_number && sbl_may_have_thousands_point(row.fields[i]))
      return sbl_bad_input(&file->scanner, file->scanner.line, SBL_THOUSANDS_POINT,
                           sbl_text_excerpt(row.fields[i]).text);
  }
  uint64_t ids[2];
  for (int side = 0; side < 2; side++)
    SBL_TRY(read_id(job, row.fields[columns->ends[side]], side, &ids[side]));
  const char *key = file->options.weight_name ? file->options.weight_name : "weight";
  weight = columns->weight == SBL_NO_COLUMN ? value_of(weight, key) : row.fields[columns->weight];
  double value = 1; // as in networkx
  job->has_weights |= weight.begin != NULL;
  if (weight.begin && file->entries.value_count)
    SBL_TRY(sbl_read_value(file, weight, columns->separator, &value));
  bool is_edge = false;
  if (columns->direction != SBL_NO_COLUMN)
    SBL_TRY(read_direction(job, row.fields[columns->direction], &is_edge));
  job->has_arcs |= !is_edge;
  return (is_edge ? sbl_add_both_ways : sbl_add_entry)(file, ids[0], ids[1], value);
}

static sbl_status plan(reading *job, sbl_text line) {
  sbl_matrix_file *file = job->file;
  if (job->style.has_dictionaries) {
    job->columns =
        (sbl_edge_columns){{0, 1}, SBL_NO_COLUMN, SBL_NO_COLUMN, job->style.separator, 2, 2};
    return SBL_OK;
  }
  sbl_fields row;
  char separator = job->style.separator;
  if (!separator && job->style.has_names) separator = ' ';
  if (!separator && memchr(line.begin, '\t', sbl_text_length(line)) &&
      !memchr(line.begin, ',', sbl_text_length(line)))
    separator = '\t'; // Gephi leaves cells empty
  SBL_TRY(sbl_find_edge_columns(file, (sbl_kept_line){line, file->scanner.line}, separator,
                                &job->columns));
  if (file->preamble.header.text.begin ||
      sbl_names_edge_columns(file->preamble.last_comment.text) ||
      sbl_split_line(line, job->columns.separator, &row) || row.count < 3 ||
      !is_name(row.fields[2]))
    return SBL_OK;
  return sbl_bad_input(&file->scanner, file->scanner.line,
                       "'%s' has three names; quote a name that has spaces, or add a header that "
                       "calls two columns source and target",
                       sbl_text_excerpt(line).text);
}

// A name may start with a comment's mark, as a hashtag does. Only quotes make that plain.
static sbl_status peek_row(const reading *job, sbl_text *line) {
  sbl_scanner *scanner = &job->file->scanner;
  if (!job->style.has_names) return sbl_scanner_peek_content(scanner, line);
  for (;; sbl_scanner_skip(scanner, *line)) {
    SBL_TRY(sbl_scanner_peek(scanner, line));
    if (!line->begin || sbl_classify_line(*line) == SBL_LINE_CONTENT) return SBL_OK;
    sbl_text text = sbl_comment_text(*line);
    sbl_fields row;
    bool is_quoted = *line->begin == '"';
    char separator = job->style.separator;
    if (text.begin == text.end || sbl_is_blank(text.begin[-1]) || !separator ||
        sbl_split_line(is_quoted ? *line : text, separator, &row) || row.count < 2)
      continue;
    if (is_quoted) return SBL_OK;
    return sbl_bad_input(scanner, scanner->line,
                         "'%s' could be a comment or an edge; put a space after its mark, or put "
                         "the name in quotes",
                         sbl_text_excerpt(*line).text);
  }
}

sbl_status sbl_read_edge_text(sbl_matrix_file *file, sbl_edge_style style) {
  sbl_scanner *scanner = &file->scanner;
  reading job = {file, style};
  sbl_text line;
  SBL_TRY(peek_row(&job, &line));
  if (!line.begin) return sbl_bad_input(scanner, 0, "the file has no edges");
  SBL_TRY(plan(&job, line));
  sbl_begin_entries(file, style.has_dictionaries || job.columns.weight != SBL_NO_COLUMN);
  while (line.begin) {
    SBL_TRY(read_row(&job, line));
    sbl_scanner_skip(scanner, line);
    SBL_TRY(peek_row(&job, &line));
  }
  file->is_two_way = !job.has_arcs && !file->balance;
  if (job.has_weights || file->options.use != SBL_AS_WEIGHTS) return SBL_OK;
  return sbl_bad_input(scanner, 0, "no dictionary has a '%s'; weight = \"KEY\" picks another",
                       file->options.weight_name ? file->options.weight_name : "weight");
}
