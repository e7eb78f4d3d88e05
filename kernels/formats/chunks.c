// Each thread takes the next chunk of text, parses it while others read, then waits for its turn to
// commit. Chunks commit in order, so line numbers, the first error and the order of the entries
// are the same for any number of threads.
#include "formats/chunks.h"

#include "core/integers.h"

#include <pthread.h>
#include <string.h>

typedef struct {
  sbl_scanner *scanner;
  sbl_chunk_reader reader;
  pthread_mutex_t read_lock, commit_lock;
  pthread_cond_t committed;
  uint64_t chunks_taken, chunks_committed;
  _Atomic sbl_status status;
} reading;

typedef struct {
  uint64_t number;
  bool too_long;
} turn;

sbl_status sbl_chunk_grow(sbl_chunk *part, size_t stride) {
  if (part->count < part->capacity) return SBL_OK;
  size_t capacity = sbl_max(2 * part->capacity, part->length / 12 + 1);
  SBL_TRY(sbl_enlarge(&part->pool, &part->words, part->count * stride * sizeof *part->words,
                      capacity * stride * sizeof *part->words));
  part->capacity = capacity;
  return SBL_OK;
}

sbl_text sbl_chunk_line(const char **at) {
  sbl_text line = {*at, *at};
  while (!sbl_is_line_end(*line.end))
    line.end++;
  *at = line.end + 1 + (line.end[0] == '\r' && line.end[1] == '\n');
  return line;
}

static sbl_status commit(reading *job, sbl_chunk *part, bool too_long) {
  sbl_scanner *scanner = job->scanner;
  if (too_long) return sbl_bad_input(scanner, scanner->line, SBL_LINE_TOO_LONG);
  SBL_TRY(job->reader.commit(job->reader.context, part));
  scanner->line += part->lines;
  return part->is_bad ? sbl_bad_input(scanner, scanner->line, "%s", part->cause.text) : SBL_OK;
}

// Returns false when there is nothing more to do.
static bool take_chunk(reading *job, sbl_chunk *part, turn *own) {
  pthread_mutex_lock(&job->read_lock);
  bool more = job->status == SBL_OK && !sbl_scanner_finished(job->scanner);
  sbl_status status = SBL_OK;
  if (more && !part->text)
    status = SBL_NEW(&part->pool, part->text, job->scanner->capacity + SBL_CHUNK_PADDING);
  if (more && status == SBL_OK)
    status = sbl_scanner_take_chunk(job->scanner, part->text, &part->length, &own->too_long);
  if (more && status == SBL_OK) own->number = job->chunks_taken++;
  sbl_keep_failure(&job->status, status);
  pthread_mutex_unlock(&job->read_lock);
  return more && status == SBL_OK;
}

static void read_chunks(reading *job) {
  sbl_chunk part = {0};
  turn own = {0};
  while (take_chunk(job, &part, &own)) {
    part.count = part.lines = 0;
    sbl_keep_failure(&job->status, job->reader.parse(job->reader.context, &part));
    pthread_mutex_lock(&job->commit_lock);
    while (job->chunks_committed != own.number)
      pthread_cond_wait(&job->committed, &job->commit_lock);
    if (job->status == SBL_OK) sbl_keep_failure(&job->status, commit(job, &part, own.too_long));
    job->chunks_committed++;
    pthread_cond_broadcast(&job->committed);
    pthread_mutex_unlock(&job->commit_lock);
    if (job->status == SBL_OK) job->reader.store(job->reader.context, &part);
  }
  sbl_pool_free(&part.pool);
}

sbl_status sbl_read_chunks(sbl_scanner *scanner, sbl_chunk_reader reader) {
  reading job = {.scanner = scanner,
                 .reader = reader,
                 .read_lock = PTHREAD_MUTEX_INITIALIZER,
                 .commit_lock = PTHREAD_MUTEX_INITIALIZER,
                 .committed = PTHREAD_COND_INITIALIZER};
#pragma omp parallel if (!scanner->stream.ended)
  read_chunks(&job);
  return job.status;
}
