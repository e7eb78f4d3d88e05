// The bytes of an input, unpacked if need be, and read once from front to back, so that pipes work.
#pragma once

#include "formats/source.h"

typedef struct {
  const char *path;
  sbl_pool pool;
  sbl_source *top;
  char name[SBL_MAX_NAME]; // of what it holds: the file's without .gz, say, or the member's
  bool ended;
  uint64_t size;      // 0 when it is not known beforehand
  uint64_t file_size; // 0 for a pipe
} sbl_stream;

// The caller closes it come what may.
sbl_status sbl_stream_open(sbl_stream *stream, const char *path);
// The same for an archive whose members are all wanted. Each call of sbl_stream_next_member moves
// to one, and sets `name` to its path. After the last, `name` is empty.
sbl_status sbl_stream_open_members(sbl_stream *stream, const char *path);
sbl_status sbl_stream_next_member(sbl_stream *stream);
void sbl_stream_close(sbl_stream *stream);

// Whether its content starts so.
bool sbl_stream_starts(const sbl_stream *stream, const char *magic);

// Whether the name ends so, in any letter case.
bool sbl_has_extension(const char *path, const char *extension);

// Fills the buffer, unless the input ends first.
sbl_status sbl_stream_read(sbl_stream *stream, char *buffer, size_t capacity, size_t *length);

// Puts the path before a message that lacks it: one of `oom`, or of a failure after the file
// `was_read`, which makes it an input error.
sbl_status sbl_name_the_file(const char *path, sbl_status status, bool was_read);
