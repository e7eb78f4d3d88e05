// Each thread takes the next chunk of text, parses it while others read, then waits for its turn to
// commit. Chunks commit in order, so line numbers, the first error and the order of the entries
// are the same for any number of threads.
#include "formats/rows.h"

#include "core/integers.h"

#include <pthread.h>

typedef struct {
  sbl_scanner *scanner;
  const sbl_row_layout *layout;
  sbl_coordinates *list;
  pthread_mutex_t read_lock, commit_lock;
  pthread_cond_t committed;
  uint64_t chunks_taken, chunks_committed;
  _Atomic sbl_status status;
} reading;

typedef struct {
  sbl_pool pool;
  char *text;
  size_t length;
  bool too_long;
  uint64_t number;
  sbl_entry *entries;
  size_t count, capacity;
  uint64_t lines; // those before the bad one, if there is one
  bool is_bad;
  sbl_cause cause;
} chunk;

static sbl_status grow_entries(chunk *part) {
  sbl_entry *larger = NULL;
  size_t capacity = sbl_max(2 * part->capacity, part->length / 12 + 1);
  SBL_TRY(SBL_NEW(&part->pool, larger, capacity));
  for (size_t i = 0; i < part->count; i++)
    larger[i] = part->entries[i];
  sbl_release(&part->pool, part->entries);
  part->entries = larger;
  part->capacity = capacity;
  return SBL_OK;
}

// Stops at a bad line, or at the row after `max_rows`.
static sbl_status parse_chunk(chunk *part, const sbl_row_layout *layout, uint64_t max_rows) {
  const char *at = part->text;
  const char *end = at + part->length;
  part->count = part->lines = 0;
  part->is_bad = false;
  while (at < end) {
    if (part->count == part->capacity) SBL_TRY(grow_entries(part));
    size_t plain = sbl_parse_plain_rows(layout, &at, end, part->entries + part->count,
                                        sbl_min(part->capacity, max_rows) - part->count);
    part->count += plain;
    part->lines += plain;
    if (plain) continue;

    sbl_text line = {at, at};
    while (!sbl_is_line_end(*line.end))
      line.end++;
    if (sbl_classify_line(line) == SBL_LINE_CONTENT) {
      if (part->count == max_rows) break;
      part->is_bad = !sbl_parse_row(layout, line, &part->entries[part->count], &part->cause);
      if (part->is_bad) break;
      part->count++;
    }
    part->lines++;
    at = line.end + 1 + (line.end[0] == '\r' && line.end[1] == '\n');
  }
  return SBL_OK;
}

static void find_largest(const sbl_entry *entries, size_t count, uint64_t *largest) {
  uint64_t row = 0;
  uint64_t column = 0;
  for (size_t i = 0; i < count; i++) {
    row = sbl_max(row, entries[i].indices[0]);
    column = sbl_max(column, entries[i].indices[1]);
  }
  largest[0] = row;
  largest[1] = column;
}

static sbl_status reserve(sbl_coordinates *list, size_t count, const uint64_t *largest,
                          sbl_entry_block *block) {
  for (int side = 0; side < SBL_INDICES; side++)
    list->largest[side] = sbl_max(list->largest[side], largest[side]);
  return sbl_coordinates_extend(list, count, (largest[0] | largest[1]) > UINT32_MAX, block);
}

static void store_entries(const sbl_entry *entries, sbl_entry_block block) {
  for (size_t i = 0; i < block.count; i++) {
    for (int side = 0; side < SBL_INDICES; side++)
      if (block.wide)
        ((uint64_t *)block.indices[side])[i] = entries[i].indices[side];
      else
        ((uint32_t *)block.indices[side])[i] = (uint32_t)entries[i].indices[side];
    for (int value = 0; value < SBL_MAX_VALUES; value++)
      if (block.values[value]) block.values[value][i] = entries[i].values[value];
  }
}

sbl_status sbl_append_entry(sbl_coordinates *list, sbl_entry entry) {
  sbl_entry_block block;
  SBL_TRY(reserve(list, 1, entry.indices, &block));
  store_entries(&entry, block);
  return SBL_OK;
}

static sbl_status commit(reading *job, chunk *part, const uint64_t *largest,
                         sbl_entry_block *block) {
  sbl_scanner *scanner = job->scanner;
  uint64_t room = job->layout->max_rows - job->list->count;
  if (part->count > room) {
    SBL_TRY(parse_chunk(part, job->layout, room));
    return sbl_bad_input(scanner, scanner->line + part->lines,
                         "there are more entries than the %lu declared", job->layout->max_rows);
  }
  if (part->too_long) return sbl_bad_input(scanner, scanner->line, SBL_LINE_TOO_LONG);
  if (part->is_bad)
    return sbl_bad_input(scanner, scanner->line + part->lines, "%s", part->cause.text);
  scanner->line += part->lines;
  return reserve(job->list, part->count, largest, block);
}

// Returns false when there is nothing more to do.
static bool take_chunk(reading *job, chunk *part) {
  pthread_mutex_lock(&job->read_lock);
  bool more = job->status == SBL_OK && !sbl_scanner_finished(job->scanner);
  sbl_status status = SBL_OK;
  if (more && !part->text)
    status = SBL_NEW(&part->pool, part->text, job->scanner->capacity + SBL_CHUNK_PADDING);
  if (more && status == SBL_OK)
    status = sbl_scanner_take_chunk(job->scanner, part->text, &part->length, &part->too_long);
  if (more && status == SBL_OK) part->number = job->chunks_taken++;
  sbl_keep_failure(&job->status, status);
  pthread_mutex_unlock(&job->read_lock);
  return more && status == SBL_OK;
}

static void read_chunks(reading *job) {
  chunk part = {0};
  while (take_chunk(job, &part)) {
    uint64_t largest[SBL_INDICES];
    sbl_keep_failure(&job->status, parse_chunk(&part, job->layout, UINT64_MAX));
    find_largest(part.entries, part.count, largest);

    sbl_entry_block block = {0};
    pthread_mutex_lock(&job->commit_lock);
    while (job->chunks_committed != part.number)
      pthread_cond_wait(&job->committed, &job->commit_lock);
    if (job->status == SBL_OK) sbl_keep_failure(&job->status, commit(job, &part, largest, &block));
    job->chunks_committed++;
    pthread_cond_broadcast(&job->committed);
    pthread_mutex_unlock(&job->commit_lock);
    if (job->status == SBL_OK) store_entries(part.entries, block);
  }
  sbl_pool_free(&part.pool);
}

sbl_status sbl_read_rows(sbl_scanner *scanner, const sbl_row_layout *layout,
                         sbl_coordinates *list) {
  reading job = {.scanner = scanner,
                 .layout = layout,
                 .list = list,
                 .read_lock = PTHREAD_MUTEX_INITIALIZER,
                 .commit_lock = PTHREAD_MUTEX_INITIALIZER,
                 .committed = PTHREAD_COND_INITIALIZER};
#pragma omp parallel if (!scanner->stream.ended)
  read_chunks(&job);
  return job.status;
}
