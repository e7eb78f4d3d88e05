// gzip, through zlib: libarchive 3.6 would pass a file whose checksum is wrong.
#include "core/cancel.h"
#include "core/integers.h"
#include "formats/source.h"

#include <zlib.h>

enum { GZIP_ONLY = 16 };

typedef struct {
  sbl_source source;
  z_stream state;
  bool is_between_members; // several may follow each other, and zeros may pad the last
  char packed[SBL_PACKED_BLOCK];
} gzip;

static sbl_status read_some(sbl_source *source, char *buffer, size_t capacity, size_t *length) {
  gzip *own = (gzip *)source;
  z_stream *state = &own->state;
  state->next_out = (Bytef *)buffer;
  state->avail_out = (uInt)sbl_min(capacity, 1 << 24);
  for (*length = 0; *length == 0; *length = (size_t)((char *)state->next_out - buffer)) {
    size_t added = state->avail_in;
    if (!added) {
      SBL_TRY(sbl_source_read(source->below, own->packed, sizeof own->packed, &added));
      state->next_in = (Bytef *)own->packed;
      state->avail_in = (uInt)added;
    }
    for (; own->is_between_members && state->avail_in && !*state->next_in; state->avail_in--)
      state->next_in++;
    if (own->is_between_members && !added) return SBL_OK;
    if (own->is_between_members && !state->avail_in) continue;
    int result = inflate(state, Z_NO_FLUSH);
    if (result == Z_MEM_ERROR) return sbl_fail(SBL_OOM, "out of memory in zlib");
    if (result != Z_OK && result != Z_STREAM_END)
      return SBL_DAMAGED(source, state->msg ? state->msg : "the gzip data ends too soon");
    own->is_between_members = result == Z_STREAM_END;
    if (own->is_between_members) inflateReset(state);
  }
  return SBL_OK;
}

static void close_gzip(sbl_source *source) {
  inflateEnd(&((gzip *)source)->state);
}

sbl_status sbl_open_gzip(sbl_pool *pool, sbl_source **top) {
  gzip *own = NULL;
  SBL_TRY(SBL_NEW(pool, own, 1));
  own->source = (sbl_source){read_some, close_gzip, *top, (*top)->path};
  *top = &own->source;
  return inflateInit2(&own->state, MAX_WBITS + GZIP_ONLY) == Z_OK
             ? SBL_OK
             : sbl_fail(SBL_OOM, "out of memory in zlib");
}
