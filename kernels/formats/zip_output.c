#include "formats/zip_output.h"

#include "core/integers.h"
#include "core/library.h"

#include <archive.h>
#include <archive_entry.h>

// clang-format off
#define CALLS(X) \
  X(write_new) X(write_free) X(write_set_format_zip) X(write_zip_set_compression_store) \
  X(write_set_bytes_per_block) X(write_open) X(write_header) X(write_data) X(write_close) \
  X(entry_new) X(entry_free) X(entry_set_pathname) X(entry_set_mode) X(entry_set_size)
// clang-format on

static struct {
#define FIELD(name) __typeof__(archive_##name) *name;
  CALLS(FIELD)
} library;

enum { LONGEST_WRITE = 1 << 24 };

typedef struct {
  sbl_output output;
  sbl_status failure; // which libarchive knows only as an error
} writing;

static la_ssize_t write_bytes(struct archive *archive, void *context, const void *bytes,
                              size_t length) {
  writing *job = context;
  (void)archive;
  if (job->failure == SBL_OK) job->failure = sbl_output_write(&job->output, bytes, length);
  return job->failure == SBL_OK ? (la_ssize_t)length : -1;
}

static bool write_member(struct archive *archive, const sbl_zip_member *member) {
  struct archive_entry *entry = library.entry_new();
  if (!entry) return false;
  library.entry_set_pathname(entry, member->name);
  library.entry_set_mode(entry, AE_IFREG | 0644);
  library.entry_set_size(entry, (la_int64_t)(member->lengths[0] + member->lengths[1]));
  bool is_written = library.write_header(archive, entry) == ARCHIVE_OK;
  library.entry_free(entry);
  for (int i = 0; i < 2; i++)
    for (size_t at = 0; is_written && at < member->lengths[i]; at += LONGEST_WRITE)
      is_written = library.write_data(archive, (const char *)member->pieces[i] + at,
                                      sbl_min(member->lengths[i] - at, LONGEST_WRITE)) > 0;
  return is_written;
}

sbl_status sbl_write_zip(const char *path, const sbl_zip_member *members, int count) {
#define SYMBOL(name) {"archive_" #name, &library.name, false},
  static const sbl_symbol symbols[] = {CALLS(SYMBOL)};
  if (!library.entry_set_size &&
      sbl_library_open("libarchive.so.13", symbols, SBL_COUNT(symbols)) != SBL_OK)
    return sbl_fail(SBL_IO, "%s: writing it needs libarchive: %s", path, sbl_message());
  writing job = {0};
  SBL_TRY(sbl_output_open(&job.output, path));
  struct archive *archive = library.write_new();
  bool is_written = archive && library.write_set_format_zip(archive) == ARCHIVE_OK &&
                    library.write_zip_set_compression_store(archive) == ARCHIVE_OK &&
                    library.write_set_bytes_per_block(archive, 0) == ARCHIVE_OK &&
                    library.write_open(archive, &job, NULL, write_bytes, NULL) == ARCHIVE_OK;
  for (int i = 0; i < count && is_written; i++)
    is_written = write_member(archive, &members[i]);
  is_written = is_written && library.write_close(archive) == ARCHIVE_OK;
  library.write_free(archive);
  if (!is_written && job.failure == SBL_OK)
    job.failure = sbl_fail(SBL_IO, "%s: libarchive could not write it", path);
  return sbl_output_close(&job.output, job.failure);
}
