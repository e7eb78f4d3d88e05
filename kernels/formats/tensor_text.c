#include "core/integers.h"
#include "formats/number.h"
#include "formats/rows.h"
#include "formats/tensor_file.h"

#include <string.h>

typedef struct {
  sbl_scanner *scanner;
  sbl_preamble preamble;
  sbl_tensor_shape *shape;
  bool has_dims, is_pattern;
  uint64_t declared, declared_line; // the count of entries; the line is 0 if none is given
  uint64_t first_line;
} reading;

static bool names_a_toolbox_type(sbl_text line) {
  sbl_fields row;
  if (sbl_split_line(line, ' ', &row) || row.count == 0) return false;
  return sbl_text_starts(row.fields[0], "sptensor") || sbl_text_is(line, "tensor") ||
         sbl_text_is(line, "ktensor");
}

// Reads a line of `least` to `most` whole numbers, and gives their count.
static sbl_status read_numbers(sbl_scanner *scanner, const char *what, int least, int most,
                               uint64_t *numbers, int *count) {
  sbl_text line;
  sbl_fields row;
  SBL_TRY(sbl_scanner_peek_content(scanner, &line));
  if (!line.begin)
    return sbl_bad_input(scanner, 0, "the file ends before its header gives %s", what);
  bool is_good = sbl_split_numeric_line(line, &row) && row.count >= least && row.count <= most;
  for (*count = 0; is_good && *count < row.count; ++*count)
    is_good = !sbl_parse_index(row.fields[*count], row.separator, &numbers[*count]);
  if (!is_good)
    return sbl_bad_input(scanner, scanner->line, "the header should give %s, but has '%s'", what,
                         sbl_text_excerpt(line).text);
  sbl_scanner_skip(scanner, line);
  return SBL_OK;
}

static sbl_status set_order(reading *job, uint64_t order, uint64_t line) {
  job->shape->order = (int)order;
  if (order >= 2 && order <= SBL_MAX_INDICES) return SBL_OK;
  return sbl_bad_input(job->scanner, line, "the order is %lu, and the limits are 2 and 8", order);
}

static sbl_status set_dims(reading *job, const uint64_t *dims) {
  job->has_dims = true;
  for (int mode = 0; mode < job->shape->order; mode++) {
    job->shape->dims[mode] = dims[mode];
    if (dims[mode] < 1 || dims[mode] > INT32_MAX)
      return sbl_bad_input(job->scanner, job->scanner->line - 1,
                           "mode %d has length %lu, and the limits are 1 and 2^31 - 1", mode + 1,
                           dims[mode]);
  }
  return SBL_OK;
}

static void declare_count(reading *job, uint64_t count) {
  job->declared = count;
  job->declared_line = job->scanner->line - 1;
}

// The dimensions and the count on one line, as in Matrix Market.
static sbl_status read_size_line(reading *job) {
  uint64_t numbers[SBL_MAX_FIELDS];
  int count = 0;
  SBL_TRY(read_numbers(job->scanner, "the dimensions and the count", 2, SBL_MAX_FIELDS, numbers,
                       &count));
  declare_count(job, numbers[count - 1]);
  SBL_TRY(set_order(job, (uint64_t)count - 1, job->declared_line));
  return set_dims(job, numbers);
}

// The order, perhaps with the count; the dimensions; and in Tensor Toolbox's form, the count.
static sbl_status read_order_lines(reading *job, bool is_toolbox) {
  uint64_t numbers[SBL_MAX_INDICES];
  int count = 0;
  SBL_TRY(read_numbers(job->scanner, "the order", 1, 2, numbers, &count));
  if (count == 2) declare_count(job, numbers[1]);
  SBL_TRY(set_order(job, numbers[0], job->scanner->line - 1));
  int order = job->shape->order;
  SBL_TRY(read_numbers(job->scanner, "a length for each mode", order, order, numbers, &count));
  SBL_TRY(set_dims(job, numbers));
  if (!is_toolbox) return SBL_OK;
  SBL_TRY(read_numbers(job->scanner, "the count of entries", 1, 1, numbers, &count));
  declare_count(job, numbers[0]);
  return SBL_OK;
}

static bool has_word(sbl_text text, const char *word) {
  for (; text.begin < text.end; text.begin++)
    if (sbl_text_starts(text, word)) return true;
  return false;
}

// pandas calls columns that have no names 0, 1, 2, ...
static bool is_numbered(const sbl_fields *row) {
  for (int i = 0; i < row->count; i++)
    if (sbl_text_length(row->fields[i]) != 1 || *row->fields[i].begin != '0' + i) return false;
  return true;
}

static sbl_status read_header(reading *job, sbl_header_choice choice) {
  sbl_kept_line banner = job->preamble.banner;
  sbl_kept_line title = job->preamble.header;
  if (banner.text.begin) {
    job->is_pattern = has_word(banner.text, "pattern");
    if (has_word(banner.text, "coordinate") && has_word(banner.text, "general") &&
        !has_word(banner.text, "complex"))
      return read_size_line(job);
    return sbl_bad_input(job->scanner, banner.number,
                         "a tensor's banner must say coordinate and general, and not complex");
  }
  if (title.text.begin && names_a_toolbox_type(title.text)) {
    if (has_word(title.text, "sptensor")) return read_order_lines(job, true);
    return sbl_bad_input(job->scanner, title.number,
                         "this is a dense or factored tensor, not a sptensor");
  }
  sbl_text line;
  sbl_fields row;
  SBL_TRY(sbl_scanner_peek_content(job->scanner, &line));
  if (!line.begin) return sbl_bad_input(job->scanner, 0, "the file has no entries");
  if (!sbl_split_numeric_line(line, &row)) return SBL_OK;
  if (row.count <= 2) return read_order_lines(job, false);
  if (title.text.begin || choice == SBL_HEADER_ABSENT) return SBL_OK;
  if (!is_numbered(&row)) return choice == SBL_HEADER_PRESENT ? read_size_line(job) : SBL_OK;
  if (choice == SBL_HEADER_UNKNOWN)
    return sbl_bad_input(job->scanner, job->scanner->line,
                         "the first row could number the columns, as pandas does, or be an entry: "
                         "pass header = true to skip it, or header = false to keep it");
  sbl_scanner_skip(job->scanner, line);
  return SBL_OK;
}

static bool names_the_value(sbl_text name) {
  static const char *const names[] = {"value", "values", "val",    "vals",
                                      "count", "weight", "rating", NULL};
  return sbl_text_is_among(name, names);
}

// The names are the line above the data, or else the last comment, as numpy writes them.
static bool split_names(const reading *job, char separator, sbl_fields *names) {
  sbl_text line =
      job->preamble.header.text.begin ? job->preamble.header.text : job->preamble.last_comment.text;
  return !job->has_dims && line.begin && !sbl_split_line(line, separator, names) &&
         names->count >= 3;
}

// A line of column names may show that the rows are numbered, as pandas and R write them, or that
// the value does not come last.
static void find_columns(const reading *job, const sbl_fields *row, int *first, int *value) {
  sbl_fields names;
  *first = 0;
  *value = job->is_pattern ? -1 : row->count - 1;
  if (!split_names(job, row->separator, &names)) return;
  const char *title = job->preamble.header.text.begin;
  int unnamed = row->count - names.count;
  if (unnamed != 0 && (unnamed != 1 || !title)) return;
  sbl_text leftmost = names.fields[0];
  *first = title && !unnamed &&
           (!sbl_text_length(leftmost) || sbl_text_starts(leftmost, "Unnamed") ||
            sbl_text_is(leftmost, "index"));
  for (int i = 0; i < names.count; i++)
    if (names_the_value(names.fields[i])) {
      *value = i + unnamed;
      *first |= unnamed;
    }
  if (unnamed && *title == '"') *first = 1; // R quotes its names
}

static sbl_status plan_rows(reading *job, sbl_row_layout *layout) {
  static const char *const names[] = {"mode 1 index", "mode 2 index", "mode 3 index",
                                      "mode 4 index", "mode 5 index", "mode 6 index",
                                      "mode 7 index", "mode 8 index"};
  sbl_text line;
  sbl_fields row;
  SBL_TRY(sbl_scanner_peek_content(job->scanner, &line));
  job->first_line = job->scanner->line;
  if (!line.begin || !sbl_split_numeric_line(line, &row)) row = (sbl_fields){.separator = ' '};
  sbl_fields names_above;
  if (job->preamble.header.text.begin &&
      !sbl_split_line(job->preamble.header.text, row.separator, &names_above))
    row.count = (int)sbl_clamp(names_above.count, row.count,
                               sbl_max(row.padded_count, row.count)); // a named field may be empty
  if (job->has_dims) row.count = job->shape->order + !job->is_pattern;
  int first = 0;
  int value = 0;
  find_columns(job, &row, &first, &value);
  if (!job->has_dims)
    SBL_TRY(set_order(job, sbl_max(row.count, first + 1) - first - 1, job->first_line));
  *layout = (sbl_row_layout){.separator = row.separator,
                             .doubts_points = sbl_doubts_points(job->scanner, row.separator),
                             .count = row.count,
                             .padded_count = row.count,
                             .index_count = job->shape->order,
                             .value_count = value >= 0,
                             .max_rows = job->declared_line ? job->declared : UINT64_MAX};
  for (int i = first, mode = 0; i < row.count; i++) {
    layout->fields[i].role = i == value ? SBL_FIELD_VALUE : SBL_FIELD_INDEX;
    if (i == value) continue;
    layout->fields[i].slot = (unsigned char)mode;
    layout->index_names[mode] = names[mode];
    layout->greatest[mode] = job->has_dims ? job->shape->dims[mode] : INT32_MAX;
    mode++;
  }
  return SBL_OK;
}

// A bit for each mode in which a 0 occurs.
static unsigned find_zeros(const sbl_coordinates *list) {
  unsigned zeros = 0;
#pragma omp parallel for schedule(static) reduction(| : zeros)
  for (size_t b = 0; b < list->block_count; b++)
    for (int mode = 0; mode < list->index_count; mode++)
      for (size_t i = 0; i < list->blocks[b].count; i++)
        zeros |= (unsigned)(((const uint32_t *)list->blocks[b].indices[mode])[i] == 0) << mode;
  return zeros;
}

static sbl_status settle_bases(reading *job, const sbl_tensor_text_options *options,
                               const sbl_coordinates *list) {
  sbl_tensor_shape *shape = job->shape;
  unsigned zeros = find_zeros(list);
  if (options->base_count > 1 && options->base_count != shape->order)
    return sbl_fail(SBL_ARGUMENT, "base lists %d modes, but %s has %d", options->base_count,
                    job->scanner->stream.path, shape->order);
  if (!options->base_count && !job->has_dims && zeros && zeros + 1 != 1U << shape->order)
    return sbl_bad_input(job->scanner, 0,
                         "an index of 0 occurs in mode %d but not in mode %d: pass base = 0, or a "
                         "list of what each mode counts from",
                         __builtin_ctz(zeros) + 1, __builtin_ctz(~zeros) + 1);
  for (int mode = 0; mode < shape->order; mode++) {
    int base = options->base_count ? options->bases[options->base_count > 1 ? mode : 0] : !zeros;
    if (base == 1 && zeros >> mode & 1)
      return sbl_bad_input(job->scanner, 0, "an index of 0 occurs in mode %d, but base is 1",
                           mode + 1);
    uint64_t needed = list->largest[mode] + 1 - base;
    if (needed > (job->has_dims ? shape->dims[mode] : INT32_MAX))
      return sbl_bad_input(job->scanner, 0,
                           "the indices count from 0, so %lu in mode %d is past its length",
                           list->largest[mode], mode + 1);
    shape->bases[mode] = base;
    shape->dims[mode] = sbl_max(shape->dims[mode], needed);
  }
  return SBL_OK;
}

static bool first_row_could_be_sizes(const sbl_coordinates *list) {
  const sbl_entry_block *first = list->blocks;
  if (list->count < 2 || first->values[0][0] != (double)(list->count - 1)) return false;
  for (int mode = 0; mode < list->index_count; mode++)
    if (sbl_block_index(first, mode, 0) < list->largest[mode]) return false;
  return true;
}

sbl_status sbl_read_tensor_text(sbl_scanner *scanner, const sbl_tensor_text_options *options,
                                sbl_tensor_shape *shape, sbl_coordinates *list) {
  reading job = {.scanner = scanner, .shape = shape};
  sbl_row_layout layout;
  SBL_TRY(sbl_read_comments(scanner, &job.preamble));
  SBL_TRY(sbl_read_titles(scanner, names_a_toolbox_type, &job.preamble));
  SBL_TRY(read_header(&job, options->header));
  SBL_TRY(plan_rows(&job, &layout));
  SBL_TRY(sbl_read_rows(scanner, &layout, list));
  if (job.declared_line && list->count < job.declared)
    return sbl_bad_input(scanner, job.declared_line,
                         "%lu entries are declared, but the file ends after %lu", job.declared,
                         list->count);
  if (!job.has_dims && !job.preamble.header.text.begin && options->header == SBL_HEADER_UNKNOWN &&
      first_row_could_be_sizes(list))
    return sbl_bad_input(
        scanner, job.first_line,
        "the first row could give the tensor's sizes or be an entry: pass header = "
        "true to read it as sizes, or header = false to keep it");
  return settle_bases(&job, options, list);
}
