#include "formats/stream.h"

#include "core/cancel.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CANCEL_CHECK_MILLISECONDS = 100 };

static sbl_status system_error(const sbl_stream *stream) {
  return sbl_fail(SBL_IO, "%s: %s", stream->path, strerror(errno));
}

sbl_status sbl_stream_open(sbl_stream *stream, const char *path) {
  // Without O_NONBLOCK, a pipe whose writer is silent could not be interrupted.
  *stream = (sbl_stream){.path = path, .descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
  if (stream->descriptor < 0) return system_error(stream);
  stream->is_open = true;
  struct stat facts;
  if (fstat(stream->descriptor, &facts) != 0) return system_error(stream);
  if (S_ISDIR(facts.st_mode)) return sbl_fail(SBL_INPUT, "%s: this is a folder, not a file", path);
  if (S_ISREG(facts.st_mode)) stream->size = (uint64_t)facts.st_size;
  return SBL_OK;
}

void sbl_stream_close(sbl_stream *stream) {
  if (stream->is_open) close(stream->descriptor);
  stream->is_open = false;
}

sbl_status sbl_stream_read(sbl_stream *stream, char *buffer, size_t capacity, size_t *length) {
  *length = 0;
  while (*length < capacity && !stream->ended) {
    SBL_TRY(sbl_cancel_status());
    struct pollfd waiting = {.fd = stream->descriptor, .events = POLLIN};
    if (!stream->size && poll(&waiting, 1, CANCEL_CHECK_MILLISECONDS) <= 0) continue;
    ssize_t got = read(stream->descriptor, buffer + *length, capacity - *length);
    if (got < 0 && errno != EINTR && errno != EAGAIN) return system_error(stream);
    if (got > 0) *length += (size_t)got;
    stream->ended = got == 0;
  }
  return SBL_OK;
}

bool sbl_has_extension(const char *path, const char *extension) {
  const char *dot = strrchr(path, '.');
  return dot && strcasecmp(dot, extension) == 0;
}

sbl_status sbl_name_the_file(const char *path, sbl_status status, bool was_read) {
  bool is_the_content = was_read && (status == SBL_ARGUMENT || status == SBL_INPUT);
  if (!is_the_content && status != SBL_OOM) return status;
  return sbl_fail(is_the_content ? SBL_INPUT : status, "%s: %s", path, sbl_message());
}
