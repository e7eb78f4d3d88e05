// Little-endian 64-bit words: the order, the dimensions, the count, each mode's indices from 0, and
// then the values. It has no magic number, so only its length can show that a file is one.
#include "core/integers.h"
#include "formats/tensor_file.h"

enum { BLOCK_ENTRIES = 1 << 16 };

#define REFUSE(stream, format, ...)                                                     \
  sbl_fail(SBL_INPUT, "%s: this is not a whole binary tensor: " format, (stream)->path, \
           ##__VA_ARGS__)

static sbl_status read_words(sbl_stream *stream, void *words, size_t count) {
  size_t length = 0;
  SBL_TRY(sbl_stream_read(stream, words, 8 * count, &length));
  return length == 8 * count ? SBL_OK : REFUSE(stream, "the file ends too soon");
}

static sbl_status read_header(sbl_stream *stream, sbl_tensor_shape *shape, uint64_t *count) {
  uint64_t order = 0;
  SBL_TRY(read_words(stream, &order, 1));
  if (order < 2 || order > SBL_MAX_INDICES)
    return REFUSE(stream, "its order would be %lu, and the limits are 2 and 8", order);
  shape->order = (int)order;
  SBL_TRY(read_words(stream, shape->dims, order));
  SBL_TRY(read_words(stream, count, 1));
  for (int mode = 0; mode < shape->order; mode++)
    if (shape->dims[mode] < 1 || shape->dims[mode] > INT32_MAX)
      return REFUSE(stream, "mode %d has length %lu, and the limits are 1 and 2^31 - 1", mode + 1,
                    shape->dims[mode]);
  double bytes = 8 * ((double)order + 2 + (double)*count * ((double)order + 1));
  if (stream->size && bytes != (double)stream->size)
    return REFUSE(stream, "%lu entries need %.0f bytes, but it has %lu", *count, bytes,
                  stream->size);
  return stream->size ? sbl_memory_check(SBL_CPU, *count * 32) : SBL_OK;
}

static sbl_status read_indices(sbl_stream *stream, const sbl_tensor_shape *shape, int mode,
                               const sbl_entry_block *block, uint64_t *words) {
  SBL_TRY(read_words(stream, words, block->count));
  for (size_t i = 0; i < block->count; i++) {
    if (words[i] >= shape->dims[mode])
      return REFUSE(stream, "mode %d has the index %lu, from 0, but the length %lu", mode + 1,
                    words[i], shape->dims[mode]);
    ((uint32_t *)block->indices[mode])[i] = (uint32_t)words[i];
  }
  return SBL_OK;
}

// The list grows as the first mode is read, so a pipe that promises too much costs what it holds.
sbl_status sbl_read_tensor_binary(sbl_stream *stream, sbl_tensor_shape *shape,
                                  sbl_coordinates *list) {
  uint64_t count = 0;
  uint64_t *words = NULL;
  SBL_TRY(read_header(stream, shape, &count));
  SBL_TRY(SBL_NEW(&list->pool, words, sbl_min(count, BLOCK_ENTRIES)));
  list->index_count = shape->order;
  list->value_count = 1;
  while (list->count < count) {
    sbl_entry_block block;
    SBL_TRY(
        sbl_coordinates_extend(list, sbl_min(count - list->count, BLOCK_ENTRIES), false, &block));
    SBL_TRY(read_indices(stream, shape, 0, &block, words));
  }
  for (int mode = 1; mode < shape->order; mode++)
    for (size_t b = 0; b < list->block_count; b++)
      SBL_TRY(read_indices(stream, shape, mode, &list->blocks[b], words));
  for (size_t b = 0; b < list->block_count; b++)
    SBL_TRY(read_words(stream, list->blocks[b].values[0], list->blocks[b].count));
  size_t more = 0;
  SBL_TRY(sbl_stream_read(stream, &(char){0}, 1, &more));
  return more ? REFUSE(stream, "bytes follow its %lu entries", count) : SBL_OK;
}
