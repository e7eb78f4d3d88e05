#include "formats/compressed_lines.h"

#include "formats/words.h"

static const char *const section_names[] = {"offset", "index", "value"};

sbl_status sbl_ends_within(const sbl_matrix_file *file, sbl_section section, uint64_t place) {
  return sbl_bad_input(&file->scanner, 0, "the file is cut short: it ends before %s number %lu",
                       section_names[section], place + 1);
}

// The buffer grows with what has been read, and not with what the header promises.
static sbl_status read_offsets(sbl_matrix_file *file, const sbl_compressed_lines *format,
                               uint64_t lines, uint64_t **offsets) {
  uint64_t before = format->base;
  uint64_t last = format->base + format->entries;
  for (uint64_t line = 0, room = 0; line <= lines; line++) {
    sbl_word offset = {.index = last};
    if (line == room) {
      room = 2 * room + 64;
      SBL_TRY(sbl_enlarge(&file->scanner.pool, offsets, line * sizeof last, room * sizeof last));
    }
    if (line < lines || !format->lacks_last_offset)
      SBL_TRY(format->read(format->context, SBL_OFFSETS, line, &offset));
    if (offset.index < before || offset.index > last || (line == 0 && offset.index != before) ||
        (line == lines && offset.index != last))
      return sbl_bad_input(&file->scanner, file->scanner.line,
                           "offset number %lu is %lu, but the offsets must rise from %lu to %lu, "
                           "for the %lu entries that are declared",
                           line + 1, offset.index, format->base, last, format->entries);
    before = offset.index;
    (*offsets)[line] = before - format->base;
  }
  return SBL_OK;
}

static sbl_status read_values(sbl_matrix_file *file, const sbl_compressed_lines *format) {
  const sbl_coordinates *list = &file->entries;
  uint64_t place = 0;
  for (size_t b = 0; b < list->block_count; b++)
    for (size_t i = 0; i < list->blocks[b].count; i++) {
      sbl_word number;
      SBL_TRY(format->read(format->context, SBL_VALUES, place++, &number));
      SBL_TRY(sbl_check_weight(file, number.value));
      if (list->value_count) list->blocks[b].values[0][i] = number.value;
    }
  return SBL_OK;
}

sbl_status sbl_read_compressed_lines(sbl_matrix_file *file, sbl_compressed_lines format) {
  uint64_t lines = format.by_columns ? file->columns : file->rows;
  uint64_t width = format.by_columns ? file->rows : file->columns;
  uint64_t *offsets = NULL;
  SBL_TRY(read_offsets(file, &format, lines, &offsets));
  sbl_begin_entries(file, format.has_values);
  for (uint64_t line = 0; line < lines; line++)
    for (uint64_t e = offsets[line]; e < offsets[line + 1]; e++) {
      sbl_word number;
      SBL_TRY(format.read(format.context, SBL_INDICES, e, &number));
      uint64_t index = number.index - format.base;
      if (index >= width)
        return sbl_bad_input(&file->scanner, file->scanner.line,
                             "index %ld is not one of the %lu that count from %lu",
                             (int64_t)number.index, width, format.base);
      SBL_TRY(format.by_columns ? sbl_add_entry(file, index, line, 0)
                                : sbl_add_entry(file, line, index, 0));
    }
  return format.has_values ? read_values(file, &format) : SBL_OK;
}

static sbl_status read_word(void *file, sbl_section section, uint64_t place, sbl_word *number) {
  sbl_text word;
  SBL_TRY(sbl_word_of_any_line(&((sbl_matrix_file *)file)->scanner, &word));
  if (!word.begin) return sbl_ends_within(file, section, place);
  return section == SBL_VALUES
             ? sbl_read_value(file, word, ' ', &number->value)
             : sbl_read_whole(file, word, section_names[section], 0, INT64_MAX, &number->index);
}

sbl_status sbl_read_compressed_words(sbl_matrix_file *file, sbl_compressed_lines format) {
  sbl_text word;
  format.read = read_word;
  format.context = file;
  SBL_TRY(sbl_read_compressed_lines(file, format));
  SBL_TRY(sbl_word_of_any_line(&file->scanner, &word));
  if (!word.begin) return SBL_OK;
  return sbl_bad_input(&file->scanner, file->scanner.line,
                       "'%s' follows the %lu entries that are declared",
                       sbl_text_excerpt(word).text, format.entries);
}
