// One layer of an input: the file itself, or what unpacks the layer below it.
#pragma once

#include "core/memory.h"

enum { SBL_HEAD_BYTES = 512, SBL_PACKED_BLOCK = 1 << 17, SBL_MAX_NAME = 256 };

typedef struct sbl_source {
  // Gives some bytes, or none at the end, which it reaches only if all below it is whole.
  sbl_status (*read)(struct sbl_source *source, char *buffer, size_t capacity, size_t *length);
  void (*close)(struct sbl_source *source);
  struct sbl_source *below;
  const char *path;
  bool ended;
  char head[SBL_HEAD_BYTES]; // its first bytes, read ahead to tell what they are
  size_t head_length, head_used;
} sbl_source;

// Fills the buffer, unless the source ends first.
sbl_status sbl_source_read(sbl_source *source, char *buffer, size_t capacity, size_t *length);

// Each of these puts a layer on `*top`, which must be closed even after a failure.

sbl_status sbl_open_gzip(sbl_pool *pool, sbl_source **top);
// bzip2, xz or zstd.
sbl_status sbl_open_compressed(sbl_pool *pool, sbl_source **top);

typedef struct {
  char name[SBL_MAX_NAME]; // the archive's, and then the member's
  // Take the first data file, and fail at its end if there was a choice. Otherwise the member that
  // is named after the archive is sought, and if there is only one other, this is set for a second
  // try.
  bool takes_first;
  bool takes_all;       // it opens before the first member; see sbl_archive_next
  bool is_regular_file; // and not a pipe, or what another layer unpacks
} sbl_member_choice;

// tar or zip.
sbl_status sbl_open_archive(sbl_pool *pool, sbl_source **top, sbl_member_choice *choice);

// Moves an archive that was opened with `takes_all` to its next data file. After the last, the name
// is empty. `bytes` is the size that the archive claims for it, or 0.
sbl_status sbl_archive_next(sbl_source *archive, char name[SBL_MAX_NAME], uint64_t *bytes);

#define SBL_DAMAGED(source, cause)                                                                 \
  sbl_fail(SBL_INPUT, "%s: the file is damaged or cut short (%s); fetch it again", (source)->path, \
           cause)
