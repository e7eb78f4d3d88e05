// After the magic and two bytes of version come the header's length and the header, which is a
// Python dictionary with the keys descr, fortran_order and shape.
#include "formats/npy.h"

#include "formats/fields.h"
#include "formats/scanner.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof magic - 1, MAX_HEADER = 1 << 16 };

#define REFUSE(stream, format, ...) \
  sbl_fail(SBL_INPUT, "%s: " format, (stream)->path, ##__VA_ARGS__)

static const char *skip_spaces(const char *at) {
  return at + strspn(at, " \t\n");
}

// What follows the key's colon, or an empty string.
static const char *find_value(const char *dictionary, const char *key) {
  const char *at = strstr(dictionary, key);
  if (!at || !at[strlen(key)]) return "";
  at = skip_spaces(at + strlen(key) + 1);
  return *at == ':' ? skip_spaces(at + 1) : "";
}

static sbl_status read_type(const sbl_stream *stream, const char *at, sbl_npy_header *header) {
  static const char *const known[] = {"b1", "i1", "i2", "i4", "i8", "u1",
                                      "u2", "u4", "u8", "f2", "f4", "f8"};
  for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
    if (strlen(at) < 5 || !strchr("<>|=", at[1]) || strncmp(at + 2, known[i], 2) != 0 ||
        at[4] != at[0])
      continue;
    header->big_endian = at[1] == '>';
    header->kind = at[2];
    header->item_bytes = at[3] - '0';
    return SBL_OK;
  }
  return REFUSE(stream,
                "its type is %s; sbl reads floats, integers and booleans, and no complex numbers, "
                "text, records or objects",
                sbl_text_excerpt((sbl_text){at, at + strcspn(at, ",")}).text);
}

static sbl_status read_shape(const sbl_stream *stream, const char *at, sbl_npy_header *header) {
  if (*at != '(') return REFUSE(stream, "the header gives no shape");
  for (at = skip_spaces(at + 1); *at != ')'; at = skip_spaces(at + (*at == ','))) {
    char *end = NULL;
    errno = 0;
    int64_t extent = strtol(at, &end, 10);
    if (!sbl_is_digit(*at) || errno) return REFUSE(stream, "the header's shape is damaged");
    if (header->dimensions == 2)
      return REFUSE(stream, "it has more than the limit of 2 dimensions");
    header->extents[header->dimensions++] = (uint64_t)extent;
    at = skip_spaces(end + (*end == 'L')); // as Python 2 wrote it
  }
  return SBL_OK;
}

static sbl_status read_dictionary(sbl_stream *stream, char *text, uint64_t *data_start) {
  unsigned char start[MAGIC_BYTES + 6] = {0};
  size_t length = 0;
  SBL_TRY(sbl_stream_read(stream, (char *)start, MAGIC_BYTES + 4, &length));
  if (length < MAGIC_BYTES || memcmp(start, magic, MAGIC_BYTES) != 0) {
    size_t more = 0;
    memcpy(text, start, length);
    SBL_TRY(sbl_stream_read(stream, text + length, 1024, &more));
    const char *cause = sbl_not_plain_text((sbl_text){text, text + length + more});
    return REFUSE(stream, "this is not a .npy file, and its name does not end in .mtx%s%s",
                  cause ? ": " : "", cause ? cause : "");
  }
  int version = start[MAGIC_BYTES];
  if (length == MAGIC_BYTES + 4 && (version < 1 || version > 3))
    return REFUSE(stream, "version %d of the .npy format is unknown", version);
  if (version > 1) SBL_TRY(sbl_stream_read(stream, (char *)start + MAGIC_BYTES + 4, 2, &length));
  uint32_t bytes = 0;
  memcpy(&bytes, start + MAGIC_BYTES + 2, sizeof bytes);
  if (bytes >= MAX_HEADER) return REFUSE(stream, "the header is past the limit of 64 KiB");
  SBL_TRY(sbl_stream_read(stream, text, bytes, &length));
  text[length] = '\0';
  *data_start = MAGIC_BYTES + (version > 1 ? 6 : 4) + bytes;
  return length && length == bytes ? SBL_OK : REFUSE(stream, "the file ends within its header");
}

sbl_status sbl_npy_read_header(sbl_stream *stream, sbl_npy_header *header) {
  char text[MAX_HEADER];
  uint64_t data_start = 0;
  *header = (sbl_npy_header){.extents = {1, 1}};
  SBL_TRY(read_dictionary(stream, text, &data_start));
  SBL_TRY(read_type(stream, find_value(text, "descr"), header));
  SBL_TRY(read_shape(stream, find_value(text, "shape"), header));
  const char *order = find_value(text, "fortran_order");
  header->fortran_order = strncmp(order, "True", 4) == 0;
  if (!header->fortran_order && strncmp(order, "False", 5) != 0)
    return REFUSE(stream, "the header gives no fortran_order");
  double bytes = (double)header->extents[0] * (double)header->extents[1] * header->item_bytes;
  if (!stream->size || bytes == (double)(stream->size - data_start)) return SBL_OK;
  return REFUSE(stream, "the header declares %.0f bytes of data, but the file has %lu", bytes,
                stream->size - data_start);
}

sbl_npy_start sbl_npy_start_of(const char *type, const char *shape) {
  sbl_npy_start start;
  int length = snprintf(start.bytes, sizeof start.bytes,
                        "%s%c%c%c%c{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", magic,
                        1, 0, (int)sizeof start.bytes - MAGIC_BYTES - 4, 0, type, shape);
  memset(start.bytes + length, ' ', sizeof start.bytes - (size_t)length);
  start.bytes[sizeof start.bytes - 1] = '\n';
  return start;
}
