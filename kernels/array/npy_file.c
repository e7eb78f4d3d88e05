#include "array/npy_file.h"

#include "array/dense.h"
#include "formats/npy.h"

#include <stdio.h>
#include <string.h>

static sbl_dtype dtype_for(sbl_npy_header header) {
  if (header.kind == 'f') return header.item_bytes == 8 ? SBL_F64 : SBL_F32;
  return header.item_bytes + (header.kind == 'u') > 4 ? SBL_I64 : SBL_I32;
}

static double half_value(uint64_t bits) {
  int exponent = (int)(bits >> 10 & 31);
  double fraction = (double)(bits & 1023);
  double magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                     : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                    : ldexp(fraction, -24);
  return bits >> 15 ? -magnitude : magnitude;
}

// In place, from the last item, since none becomes shorter. False if one is past the range of i64.
static bool convert_items(sbl_npy_header header, const sbl_storage *a) {
  size_t bytes = sbl_dtype_bytes(a->dtype);
  int unused_bits = 64 - 8 * header.item_bytes;
  for (uint64_t i = a->entries; i-- > 0;) {
    uint64_t bits = 0;
    memcpy(&bits, (char *)a->values + i * header.item_bytes, header.item_bytes);
    if (header.big_endian) bits = __builtin_bswap64(bits) >> unused_bits;
    if (header.kind == 'u' && bits > INT64_MAX) return false;
    if (header.kind == 'i') bits = (uint64_t)((int64_t)(bits << unused_bits) >> unused_bits);
    if (header.kind == 'f' && header.item_bytes == 2)
      sbl_set_real(a->values, a->dtype, i, half_value(bits));
    else
      memcpy((char *)a->values + i * bytes, &bits, bytes);
  }
  return true;
}

// Where the size is not known, a header that promises too much then costs only what follows it.
static sbl_status read_first_part(sbl_pool *pool, sbl_stream *stream, double promised, char **bytes,
                                  size_t *length) {
  for (size_t room = 1 << 20; !stream->size && !stream->ended && 4 * (double)room < promised;
       room *= 2) {
    size_t more = 0;
    SBL_TRY(sbl_enlarge(pool, bytes, *length, room));
    SBL_TRY(sbl_stream_read(stream, *bytes + *length, room - *length, &more));
    *length += more;
  }
  if (!*bytes || !stream->ended) return SBL_OK;
  return sbl_fail(SBL_INPUT, "%s: the header declares %.0f bytes of data, but the file has fewer",
                  stream->path, promised);
}

sbl_status sbl_read_npy(sbl_pool *pool, sbl_stream *stream, sbl_storage *result) {
  sbl_npy_header header;
  SBL_TRY(sbl_npy_read_header(stream, &header));
  bool by_columns = header.fortran_order && header.dimensions == 2;
  sbl_shape stored = {header.dimensions == 2 ? 2 : 1, header.extents[by_columns],
                      header.extents[!by_columns]};
  char *first = NULL;
  size_t length = 0;
  size_t more = 0;
  SBL_TRY(read_first_part(pool, stream,
                          (double)stored.rows * (double)stored.columns * header.item_bytes, &first,
                          &length));
  SBL_TRY(sbl_dense_new(pool, stored, dtype_for(header), SBL_CPU, result));
  size_t wanted = result->entries * header.item_bytes;
  if (length) memcpy(result->values, first, length);
  sbl_release(pool, first);
  if (wanted)
    SBL_TRY(sbl_stream_read(stream, (char *)result->values + length, wanted - length, &more));
  length += more;
  SBL_TRY(sbl_stream_read(stream, &(char){0}, 1, &more));
  if (length < wanted || more)
    return sbl_fail(SBL_INPUT, "%s: the header declares %zu bytes of data, but the file has %s",
                    stream->path, wanted, more ? "more" : "fewer");
  if ((header.big_endian || header.kind == 'u' || header.item_bytes < 4) &&
      !convert_items(header, result))
    return sbl_fail(SBL_INPUT, "%s: an unsigned integer is past the limit of 2^63 - 1",
                    stream->path);
  return by_columns ? sbl_dense_transpose(pool, *result, result) : SBL_OK;
}

sbl_npy_start sbl_npy_start_for(const sbl_storage *a) {
  char type[8];
  char shape[48];
  snprintf(type, sizeof type, "<%c%zu",
           a->dtype == SBL_U8         ? 'u'
           : sbl_is_integer(a->dtype) ? 'i'
                                      : 'f',
           sbl_dtype_bytes(a->dtype));
  snprintf(shape, sizeof shape, a->dimensions == 2 ? "%lu, %lu" : "%lu,", a->rows, a->columns);
  return sbl_npy_start_of(type, shape);
}

sbl_status sbl_write_npy(sbl_pool *pool, sbl_storage a, const char *path) {
  if (a.stype != SBL_DENSE)
    return sbl_fail(
        SBL_ARGUMENT,
        "a .npy file holds a dense array: save it as .mtx, or convert it with tostype(\"dense\")");
  SBL_TRY(sbl_storage_on(pool, a, SBL_CPU, &a));
  sbl_npy_start start = sbl_npy_start_for(&a);
  sbl_output output;
  SBL_TRY(sbl_output_open(&output, path));
  sbl_status status = sbl_output_write(&output, start.bytes, sizeof start.bytes);
  if (status == SBL_OK) status = sbl_output_write(&output, a.values, sbl_values_bytes(&a));
  return sbl_output_close(&output, status);
}
