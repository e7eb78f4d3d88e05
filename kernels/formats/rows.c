#include "formats/rows.h"

#include "core/integers.h"

typedef struct {
  const sbl_row_layout *layout;
  sbl_coordinates *list;
} reading;

static size_t entry_words(const sbl_row_layout *layout) {
  return (size_t)layout->index_count + layout->value_count;
}

// Stops at a bad line, or at the row after `max_rows`.
static sbl_status parse_rows(sbl_chunk *part, const sbl_row_layout *layout, uint64_t max_rows) {
  const char *at = part->text;
  const char *end = at + part->length;
  size_t stride = entry_words(layout);
  while (at < end) {
    SBL_TRY(sbl_chunk_grow(part, stride));
    sbl_word *next = part->words + part->count * stride;
    size_t plain = sbl_parse_plain_rows(layout, &at, end, next,
                                        sbl_min(part->capacity, max_rows) - part->count);
    part->count += plain;
    part->lines += plain;
    if (plain) continue;

    sbl_text line = sbl_chunk_line(&at);
    if (sbl_classify_line(line) == SBL_LINE_CONTENT) {
      part->is_bad = part->count == max_rows
                         ? !SBL_REFUSE(&part->cause, "there are more entries than the %lu declared",
                                       layout->max_rows)
                         : !sbl_parse_row(layout, line, next, &part->cause);
      if (part->is_bad) break;
      part->count++;
    }
    part->lines++;
  }
  return SBL_OK;
}

// A chunk's notes are its largest indices.
static void find_largest(const sbl_row_layout *layout, sbl_chunk *part) {
  size_t stride = entry_words(layout);
  for (int side = 0; side < layout->index_count; side++) {
    uint64_t largest = 0;
    for (size_t i = 0; i < part->count; i++)
      largest = sbl_max(largest, part->words[i * stride + side].index);
    part->notes[side] = largest;
  }
}

static sbl_status parse(void *context, sbl_chunk *part) {
  const reading *job = context;
  SBL_TRY(parse_rows(part, job->layout, UINT64_MAX));
  find_largest(job->layout, part);
  return SBL_OK;
}

static sbl_status reserve(const reading *job, sbl_chunk *part) {
  sbl_coordinates *list = job->list;
  bool wide = false;
  list->index_count = job->layout->index_count;
  list->value_count = job->layout->value_count;
  for (int side = 0; side < list->index_count; side++) {
    list->largest[side] = sbl_max(list->largest[side], part->notes[side]);
    wide |= part->notes[side] > UINT32_MAX;
  }
  return sbl_coordinates_extend(list, part->count, wide, &part->block);
}

static sbl_status commit(void *context, sbl_chunk *part) {
  const reading *job = context;
  uint64_t room = job->layout->max_rows - job->list->count;
  if (part->count > room) { // only now is it known which line is one too many
    part->count = part->lines = 0;
    SBL_TRY(parse_rows(part, job->layout, room));
  }
  return part->is_bad ? SBL_OK : reserve(job, part);
}

static void store(void *context, const sbl_chunk *part) {
  const sbl_row_layout *layout = ((const reading *)context)->layout;
  const sbl_entry_block block = part->block;
  size_t stride = entry_words(layout);
  const sbl_word *words = part->words;
  for (int side = 0; side < layout->index_count; side++, words++)
    for (size_t i = 0; i < block.count; i++)
      if (block.wide)
        ((uint64_t *)block.indices[side])[i] = words[i * stride].index;
      else
        ((uint32_t *)block.indices[side])[i] = (uint32_t)words[i * stride].index;
  for (int value = 0; value < layout->value_count; value++, words++)
    for (size_t i = 0; i < block.count; i++)
      block.values[value][i] = words[i * stride].value;
}

sbl_status sbl_append_entry(sbl_coordinates *list, const sbl_row_layout *layout, sbl_entry entry) {
  reading job = {layout, list};
  sbl_chunk part = {.words = entry.words, .count = 1};
  find_largest(layout, &part);
  SBL_TRY(reserve(&job, &part));
  store(&job, &part);
  return SBL_OK;
}

sbl_status sbl_read_rows(sbl_scanner *scanner, const sbl_row_layout *layout,
                         sbl_coordinates *list) {
  reading job = {layout, list};
  return sbl_read_chunks(scanner, (sbl_chunk_reader){&job, parse, commit, store});
}
