#include "formats/libsvm.h"

#include "core/integers.h"
#include "formats/chunks.h"
#include "formats/number.h"
#include "formats/words.h"

#include <math.h>
#include <string.h>

// In a chunk, an entry is an index and a value. A label has this for its index, and starts a row.
static const uint64_t LABEL = UINT64_MAX;
enum { STRIDE = 2 };

// A chunk's notes.
enum { ROWS, LARGEST_INDEX, HAS_ZERO };

typedef struct {
  sbl_libsvm_options options;
  sbl_coordinates *list, *labels;
  bool has_zero;
} reading;

bool sbl_is_libsvm(sbl_text start) {
  sbl_text line = sbl_take_line(&start, SBL_LINE_CONTENT);
  if (!line.begin || memchr(line.begin, '{', sbl_text_length(line))) return false;
  const char *comment = memchr(line.begin, '#', sbl_text_length(line));
  if (comment) line.end = comment;
  sbl_fields row;
  return memchr(line.begin, ':', sbl_text_length(line)) ||
         (sbl_split_numeric_line(line, &row) && row.count == 1);
}

// A spreadsheet may have put its own separators and quotes between the words.
static bool is_gap(char c, char separator) {
  return sbl_is_blank(c) || c == separator || c == '"';
}

static sbl_text next_word(sbl_text *rest, char separator) {
  while (rest->begin < rest->end && is_gap(*rest->begin, separator))
    rest->begin++;
  sbl_text word = {rest->begin, rest->begin};
  while (word.end < rest->end && !is_gap(*word.end, separator) && *word.end != '#')
    word.end++;
  rest->begin = word.end;
  return word;
}

static const char *parse_value(sbl_text text, char separator, double *value) {
  if (sbl_scan_double(text.begin, text.end, value) == text.end && isfinite(*value)) return NULL;
  return sbl_parse_real(text, separator, value);
}

static bool parse_pair(sbl_libsvm_options options, sbl_text word, char separator, sbl_word *entry,
                       sbl_cause *cause) {
  const char *colon = memchr(word.begin, ':', sbl_text_length(word));
  if (!colon)
    return SBL_REFUSE(
        cause, "'%s' is not index:value (a row has one label, and the decimal point is a dot)",
        sbl_text_excerpt(word).text);
  const char *fault =
      sbl_parse_short_index((sbl_text){word.begin, colon}, separator, &entry[0].index);
  if (fault) return SBL_REFUSE(cause, "the index in '%s' %s", sbl_text_excerpt(word).text, fault);
  fault = parse_value((sbl_text){colon + 1, word.end}, separator, &entry[1].value);
  if (fault) return SBL_REFUSE(cause, "the value in '%s' %s", sbl_text_excerpt(word).text, fault);
  uint64_t index = entry[0].index;
  if (index == 0 && options.base == 1) return SBL_REFUSE(cause, "an index is 0, but base is 1");
  if (options.columns && index > options.columns - (options.base == 0))
    return SBL_REFUSE(cause, "index %lu is past the %lu columns", index, options.columns);
  return index < INT32_MAX ||
         SBL_REFUSE(cause, "index %lu is past the limit of 2^31 - 1 columns", index);
}

static sbl_status parse_line(const reading *job, sbl_chunk *part, sbl_text line) {
  char separator = memchr(line.begin, ';', sbl_text_length(line)) ? ';' : ',';
  for (int position = 0; !part->is_bad; position++) {
    sbl_text word = next_word(&line, separator);
    if (position > 0 && word.begin == word.end) {
      part->is_bad =
          line.begin < line.end && !sbl_starts_comment(line) &&
          !SBL_REFUSE(&part->cause, "'%s' is a spreadsheet's error", sbl_text_excerpt(line).text);
      break;
    }
    if (position == 1 && sbl_text_starts(word, "qid:")) continue;
    SBL_TRY(sbl_chunk_grow(part, STRIDE));
    sbl_word *entry = part->words + part->count++ * STRIDE;
    if (position > 0) {
      part->is_bad = !parse_pair(job->options, word, separator, entry, &part->cause);
      part->notes[LARGEST_INDEX] = sbl_max(part->notes[LARGEST_INDEX], entry[0].index);
      part->notes[HAS_ZERO] |= entry[0].index == 0;
      continue;
    }
    entry[0].index = LABEL;
    part->notes[ROWS]++;
    const char *fault = parse_value(word, separator, &entry[1].value);
    part->is_bad =
        fault && !SBL_REFUSE(&part->cause, "the label '%s' %s",
                             sbl_text_excerpt(word.begin < word.end ? word : line).text, fault);
  }
  return SBL_OK;
}

static sbl_status parse(void *context, sbl_chunk *part) {
  memset(part->notes, 0, sizeof part->notes);
  for (const char *at = part->text; at < part->text + part->length; part->lines++) {
    sbl_text line = sbl_chunk_line(&at);
    if (sbl_classify_line(line) == SBL_LINE_CONTENT) SBL_TRY(parse_line(context, part, line));
    if (part->is_bad) break;
  }
  return SBL_OK;
}

// The block's second values become the labels, and `ROWS` the chunk's first row.
static sbl_status commit(void *context, sbl_chunk *part) {
  reading *job = context;
  uint64_t rows = part->notes[ROWS];
  if (part->is_bad) return SBL_OK;
  part->notes[ROWS] = job->labels->count;
  part->is_bad = job->labels->count + rows > INT32_MAX &&
                 !SBL_REFUSE(&part->cause, "the file is past the limit of 2^31 - 1 rows");
  job->has_zero |= part->notes[HAS_ZERO];
  job->list->largest[1] = sbl_max(job->list->largest[1], part->notes[LARGEST_INDEX]);
  sbl_entry_block labels;
  SBL_TRY(sbl_coordinates_extend(job->labels, rows, false, &labels));
  SBL_TRY(sbl_coordinates_extend(job->list, part->count - rows, false, &part->block));
  part->block.values[1] = labels.values[0];
  return SBL_OK;
}

static void store(void *context, const sbl_chunk *part) {
  (void)context;
  uint32_t *rows = part->block.indices[0];
  uint32_t *columns = part->block.indices[1];
  double *values = part->block.values[0];
  double *labels = part->block.values[1];
  uint32_t row = (uint32_t)part->notes[ROWS] - 1;
  for (const sbl_word *entry = part->words; entry < part->words + part->count * STRIDE;
       entry += STRIDE)
    if (entry[0].index == LABEL) {
      *labels++ = entry[1].value;
      row++;
    } else {
      *rows++ = row;
      *columns++ = (uint32_t)entry[0].index;
      *values++ = entry[1].value;
    }
}

sbl_status sbl_read_libsvm(sbl_scanner *scanner, sbl_libsvm_options *options, sbl_coordinates *list,
                           sbl_coordinates *labels) {
  reading job = {*options, list, labels};
  list->index_count = 2;
  list->value_count = labels->value_count = 1;
  SBL_TRY(sbl_read_chunks(scanner, (sbl_chunk_reader){&job, parse, commit, store}));
  if (labels->count == 0) return sbl_bad_input(scanner, 0, "the file has no rows");
  if (options->base < 0) options->base = !job.has_zero;
  uint64_t needed = list->count ? list->largest[1] + 1 - options->base : 0;
  if (options->columns && needed > options->columns)
    return sbl_bad_input(
        scanner, 0, "index %lu is past the %lu columns, since a 0 shows that they count from 0",
        list->largest[1], options->columns);
  options->columns = sbl_max(options->columns, needed);
#pragma omp parallel for schedule(static)
  for (size_t b = 0; b < list->block_count; b++)
    for (size_t i = 0; i < list->blocks[b].count; i++)
      ((uint32_t *)list->blocks[b].indices[1])[i] -= (uint32_t)options->base;
  return SBL_OK;
}
