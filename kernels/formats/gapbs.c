// gapbs's serialized graphs, little-endian: a byte that says `directed`, the edges and the vertices
// in 64 bits, 64-bit offsets, and 32-bit targets. In a .wsg, a 32-bit weight follows each target. A
// directed graph then has the same for its in-edges.
#include "core/integers.h"
#include "formats/compressed_lines.h"
#include "formats/readers.h"

#include <string.h>

enum { BLOCK = 1 << 16, HEADER_BYTES = 17 };

typedef struct {
  sbl_matrix_file *file;
  bool is_weighted;
  char *block;
  size_t length, used;
  int32_t *weights;
  uint64_t weight_room;
} reading;

// Blocks start after the header, so none splits a number.
static sbl_status take(reading *job, sbl_section section, uint64_t place, void *to, size_t bytes) {
  if (job->used == job->length) {
    job->used = 0;
    SBL_TRY(sbl_stream_read(&job->file->scanner.stream, job->block, BLOCK, &job->length));
  }
  if (job->length - job->used < bytes) return sbl_ends_within(job->file, section, place);
  memcpy(to, job->block + job->used, bytes);
  job->used += bytes;
  return SBL_OK;
}

static sbl_status read_number(void *context, sbl_section section, uint64_t place,
                              sbl_word *number) {
  reading *job = context;
  *number = (sbl_word){0};
  if (section == SBL_VALUES) {
    number->value = job->weights[place];
    return SBL_OK;
  }
  SBL_TRY(take(job, section, place, number, section == SBL_OFFSETS ? 8 : 4));
  if (section == SBL_OFFSETS || !job->is_weighted) return SBL_OK;
  if (place == job->weight_room) {
    job->weight_room = 2 * place + 64;
    SBL_TRY(sbl_enlarge(&job->file->scanner.pool, &job->weights, place * 4, job->weight_room * 4));
  }
  return take(job, SBL_VALUES, place, &job->weights[place], 4);
}

sbl_status sbl_read_gapbs(sbl_matrix_file *file) {
  sbl_scanner *scanner = &file->scanner;
  reading job = {file, sbl_has_extension(scanner->stream.name, ".wsg")};
  char header[HEADER_BYTES] = {0};
  uint64_t edges = 0;
  uint64_t vertices = 0;
  size_t length = 0;
  SBL_TRY(sbl_stream_read(&scanner->stream, header, sizeof header, &length));
  if (length < sizeof header || header[0] & ~1)
    return sbl_bad_input(scanner, 0, "it does not start as a serialized graph does");
  memcpy(&edges, header + 1, sizeof edges);
  memcpy(&vertices, header + 9, sizeof vertices);
  SBL_TRY(sbl_declare_sizes(file, vertices, vertices, edges, 0));
  SBL_TRY(SBL_NEW(&scanner->pool, job.block, BLOCK));
  SBL_TRY(sbl_read_compressed_lines(file, (sbl_compressed_lines){.entries = edges,
                                                                 .has_values = job.is_weighted,
                                                                 .read = read_number,
                                                                 .context = &job}));
  uint64_t rest = job.length - job.used;
  for (; !scanner->stream.ended; rest += length)
    SBL_TRY(sbl_stream_read(&scanner->stream, job.block, BLOCK, &length));
  uint64_t wanted = header[0] ? 8 * (vertices + 1) + edges * (job.is_weighted ? 8 : 4) : 0;
  if (rest != wanted)
    return sbl_bad_input(scanner, 0,
                         "%lu bytes follow the out-edges, where %lu should; a file with weights "
                         "is named .wsg",
                         rest, wanted);
  file->first_id = 0;
  file->is_two_way = !header[0] && !file->balance;
  return SBL_OK;
}
