#include "formats/stream.h"

#include "core/cancel.h"
#include "core/integers.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CANCEL_CHECK_MILLISECONDS = 100, BYTES_BETWEEN_POLLS = 64 << 20, MAX_LAYERS = 4 };

typedef struct {
  sbl_source source;
  int descriptor;
  bool is_regular;
} file;

static sbl_status system_error(const char *path) {
  return sbl_fail(SBL_IO, "%s: %s", path, strerror(errno));
}

static sbl_status read_file(sbl_source *source, char *buffer, size_t capacity, size_t *length) {
  const file *own = (file *)source;
  for (;;) {
    SBL_TRY(sbl_cancel_status());
    struct pollfd waiting = {.fd = own->descriptor, .events = POLLIN};
    if (!own->is_regular && poll(&waiting, 1, CANCEL_CHECK_MILLISECONDS) <= 0) continue;
    ssize_t got = read(own->descriptor, buffer, sbl_min(capacity, BYTES_BETWEEN_POLLS));
    *length = got > 0 ? (size_t)got : 0;
    if (got >= 0) return SBL_OK;
    if (errno != EINTR && errno != EAGAIN) return system_error(source->path);
  }
}

static void close_file(sbl_source *source) {
  close(((file *)source)->descriptor);
}

static sbl_status open_file(sbl_stream *stream, const char *path) {
  file *own = NULL;
  struct stat facts;
  *stream = (sbl_stream){.path = path};
  snprintf(stream->name, sizeof stream->name, "%s", basename(path));
  SBL_TRY(SBL_NEW(&stream->pool, own, 1));
  // Without O_NONBLOCK, a pipe whose writer is silent could not be interrupted.
  *own = (file){{read_file, close_file, NULL, path}, open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
  if (own->descriptor < 0) return system_error(path);
  stream->top = &own->source;
  if (fstat(own->descriptor, &facts) != 0) return system_error(path);
  if (S_ISDIR(facts.st_mode)) return sbl_fail(SBL_INPUT, "%s: this is a folder, not a file", path);
  own->is_regular = S_ISREG(facts.st_mode);
  stream->size = stream->file_size = own->is_regular ? (uint64_t)facts.st_size : 0;
  return SBL_OK;
}

sbl_status sbl_source_read(sbl_source *source, char *buffer, size_t capacity, size_t *length) {
  *length = sbl_min(capacity, source->head_length - source->head_used);
  if (*length) memcpy(buffer, source->head + source->head_used, *length);
  source->head_used += *length;
  while (*length < capacity && !source->ended) {
    size_t more = 0;
    SBL_TRY(sbl_cancel_status());
    SBL_TRY(source->read(source, buffer + *length, capacity - *length, &more));
    *length += more;
    source->ended = more == 0;
  }
  return SBL_OK;
}

bool sbl_stream_starts(const sbl_stream *stream, const char *magic) {
  return strncmp(stream->top->head, magic, strlen(magic)) == 0;
}

typedef enum { PLAIN, GZIP, COMPRESSED, ARCHIVE } packing;

static packing packing_of(const sbl_stream *stream) {
  static const struct {
    const char *magic;
    packing kind;
  } known[] = {{"\x1f\x8b", GZIP},
               {"\xfd\x37zXZ", COMPRESSED},
               {"\x28\xb5\x2f\xfd", COMPRESSED},
               {"\x50\x2a\x4d\x18", COMPRESSED},
               {"PK\3\4", ARCHIVE},
               {"PK\5\6", ARCHIVE}};
  const char *head = stream->top->head;
  for (size_t i = 0; i < SBL_COUNT(known); i++)
    if (sbl_stream_starts(stream, known[i].magic)) return known[i].kind;
  if (sbl_stream_starts(stream, "BZh") && head[3] >= '1' && head[3] <= '9') return COMPRESSED;
  return strncmp(head + 257, "ustar", 5) == 0 && memchr(head, 0, 257) ? ARCHIVE : PLAIN;
}

static void drop_packing_extensions(char *name) {
  static const char *const endings[] = {".gz",  ".bz2", ".xz",   ".zst", ".zip",
                                        ".tgz", ".txz", ".tbz2", ".npz", ".tar"};
  for (size_t i = 0; i < SBL_COUNT(endings); i++)
    if (sbl_has_extension(name, endings[i])) *strrchr(name, '.') = '\0';
}

// `takes_first` may be set for a second try: see sbl_member_choice.
static sbl_status open_layers(sbl_stream *stream, const char *path, bool takes_all,
                              bool *takes_first) {
  SBL_TRY(open_file(stream, path));
  bool is_pipe = !stream->file_size;
  bool is_in_archive = false;
  for (int layers = 0;; layers++) {
    sbl_source *top = stream->top;
    size_t length = 0;
    SBL_TRY(sbl_source_read(top, top->head, sizeof top->head, &length));
    top->head_length = length;
    packing kind = packing_of(stream);
    drop_packing_extensions(stream->name);
    if (kind == PLAIN && takes_all)
      return sbl_fail(SBL_INPUT, "%s: this is not a zip archive", path);
    if (kind == PLAIN) return SBL_OK;
    if (layers == MAX_LAYERS || (kind == ARCHIVE && is_in_archive))
      return sbl_fail(SBL_INPUT, "%s: it holds another archive; unpack it", path);
    stream->size = 0;
    if (kind != ARCHIVE) {
      SBL_TRY((kind == GZIP ? sbl_open_gzip : sbl_open_compressed)(&stream->pool, &stream->top));
      continue;
    }
    sbl_member_choice choice = {.takes_first = *takes_first || is_pipe,
                                .takes_all = takes_all,
                                .is_regular_file = !is_pipe && !top->below};
    snprintf(choice.name, sizeof choice.name, "%s", stream->name);
    SBL_TRY(sbl_open_archive(&stream->pool, &stream->top, &choice));
    if (takes_all) return SBL_OK;
    memcpy(stream->name, choice.name, sizeof choice.name);
    is_in_archive = true;
    *takes_first = choice.takes_first && !is_pipe;
  }
}

sbl_status sbl_stream_open(sbl_stream *stream, const char *path) {
  bool takes_first = false;
  SBL_TRY(open_layers(stream, path, false, &takes_first));
  if (!takes_first) return SBL_OK;
  sbl_stream_close(stream);
  return open_layers(stream, path, false, &takes_first);
}

sbl_status sbl_stream_open_members(sbl_stream *stream, const char *path) {
  return open_layers(stream, path, true, &(bool){false});
}

// Readers allocate by `size`, so a claim counts only if the file is large enough to bear it out.
sbl_status sbl_stream_next_member(sbl_stream *stream) {
  uint64_t claimed = 0;
  SBL_TRY(sbl_archive_next(stream->top, stream->name, &claimed));
  stream->size = claimed <= stream->file_size ? claimed : 0;
  stream->ended = false;
  return SBL_OK;
}

void sbl_stream_close(sbl_stream *stream) {
  for (; stream->top; stream->top = stream->top->below)
    stream->top->close(stream->top);
  sbl_pool_free(&stream->pool);
}

sbl_status sbl_stream_read(sbl_stream *stream, char *buffer, size_t capacity, size_t *length) {
  SBL_TRY(sbl_source_read(stream->top, buffer, capacity, length));
  stream->ended = stream->top->ended && stream->top->head_used == stream->top->head_length;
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
