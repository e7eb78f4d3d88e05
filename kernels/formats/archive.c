// bzip2, xz, zstd, tar and zip, through libarchive. It is opened on first use, since loading it
// would double sbl's start-up. A layer does one of these jobs, so that each is read to its own end.
#include "core/cancel.h"
#include "core/integers.h"
#include "core/library.h"
#include "formats/source.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

// clang-format off
#define CALLS(X) \
  X(read_new) X(read_free) X(read_open) X(read_next_header) X(read_data) \
  X(read_support_filter_bzip2) X(read_support_filter_xz) X(read_support_filter_zstd) \
  X(read_support_format_raw) X(read_support_format_empty) X(read_support_format_tar) \
  X(read_support_format_zip_streamable) X(error_string) X(filter_bytes) X(entry_pathname) \
  X(read_support_format_zip_seekable) X(read_open_filename) X(entry_size) X(entry_filetype)
// clang-format on

static struct {
#define FIELD(name) __typeof__(archive_##name) *name;
  CALLS(FIELD)
} library;

enum { TAR_BLOCK = 512, ZIP_ENDING = 22 };

typedef struct {
  sbl_source source;
  struct archive *archive;
  sbl_status failure; // of the layer below, which libarchive knows only as an error
  uint64_t fed;
  bool is_compressed, is_empty;
  size_t kept;
  char packed[TAR_BLOCK + SBL_PACKED_BLOCK]; // the last block's end, and then this one
  // Of a tar or a zip:
  char own_name[SBL_MAX_NAME], members[512];
  int data_files, named_files;
  uint64_t member_bytes;
  bool took_named, takes_all, seeks;
} unpacker;

static bool is_zero(const char *bytes, size_t length) {
  return !bytes[0] && memcmp(bytes, bytes + 1, length - 1) == 0;
}

static la_ssize_t feed(struct archive *archive, void *context, const void **block) {
  unpacker *own = context;
  size_t length = 0;
  char *fresh = own->packed + TAR_BLOCK;
  (void)archive;
  memmove(own->packed, own->packed + own->kept, TAR_BLOCK);
  own->kept = 0;
  if (own->failure == SBL_OK)
    own->failure = sbl_source_read(own->source.below, fresh, SBL_PACKED_BLOCK, &length);
  if (own->failure != SBL_OK) return -1;
  own->kept = length;
  own->fed += length;
  *block = fresh;
  return (la_ssize_t)length;
}

static bool starts_as_zip(const sbl_source *source) {
  return !memcmp(source->head, "PK\3\4", 4) || !memcmp(source->head, "PK\5\6", 4);
}

// Reads the rest of the layer below. libarchive would pass a tar or a zip that lacks its ending.
static bool finds_ending(unpacker *own) {
  bool is_zip = starts_as_zip(own->source.below);
  bool has_directory_end = false;
  do
    has_directory_end |=
        is_zip && memmem(own->packed, TAR_BLOCK + own->kept - ZIP_ENDING + 4, "PK\5\6", 4);
  while (feed(NULL, own, &(const void *){0}) > 0);
  return is_zip ? has_directory_end : own->fed % TAR_BLOCK == 0 && is_zero(own->packed, TAR_BLOCK);
}

static sbl_status damaged(const unpacker *own) {
  const char *cause = library.error_string(own->archive);
  if (own->failure != SBL_OK) return own->failure;
  if (cause && strcasestr(cause, "passphrase"))
    return sbl_fail(SBL_INPUT, "%s: the archive is encrypted; unpack it", own->source.path);
  return SBL_DAMAGED(&own->source, cause ? cause : "it ends too soon");
}

static bool is_data_file(const char *path) {
  static const char *const beginnings[] = {".", "readme", "meta.", "thumbs.db", "desktop.ini"};
  static const char *const papers[] = {"license", "licence", "copying", "citation"};
  const char *name = basename(path);
  const char *dot = strrchr(name, '.');
  for (size_t i = 0; i < SBL_COUNT(beginnings); i++)
    if (strncasecmp(name, beginnings[i], strlen(beginnings[i])) == 0) return false;
  for (size_t i = 0; i < SBL_COUNT(papers); i++) {
    const char *rest = name + strnlen(name, strlen(papers[i]));
    if (strncasecmp(name, papers[i], strlen(papers[i])) == 0 &&
        (!*rest || (!dot && *rest == '-') || (rest == dot && strcasestr(".txt.cff.bib.rst", dot))))
      return false;
  }
  return !strstr(path, "__MACOSX/") &&
         !(dot && (!strcasecmp(dot, ".md") || !strcasecmp(dot, ".pdf")));
}

// NAME or NAME.EXTENSION in the archive NAME. SuiteSparse's NAME/NAME.mtx counts in a renamed one
// too, as does KONECT's out.NAME. An array of a .npz is no more wanted for its name.
static bool is_named_after(const char *path, const char *archive_name) {
  const char *name = basename(path);
  const char *dot = strrchr(name, '.');
  size_t stem = dot ? (size_t)(dot - name) : strlen(name);
  if (dot && !strcmp(dot, ".npy")) return false;
  if (!strncmp(name, "out.", 4) && name - path > 1 && strlen(name) > 7) return true;
  if (!strcmp(name, archive_name) ||
      (stem == strlen(archive_name) && !strncmp(name, archive_name, stem)))
    return true;
  return dot && !strcmp(dot, ".mtx") && (size_t)(name - path) == stem + 1 &&
         !strncmp(path, name, stem);
}

// Moves to the next data file, and gives its path, or NULL after the last.
static sbl_status next_member(unpacker *own, const char **path) {
  for (*path = NULL; !*path;) {
    struct archive_entry *entry = NULL;
    SBL_TRY(sbl_cancel_status());
    locale_t utf8 =
        newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL); // or a name with an accent is an error
    locale_t usual = uselocale(utf8);
    int result = library.read_next_header(own->archive, &entry);
    if (result == ARCHIVE_OK && library.entry_filetype(entry) == AE_IFREG) {
      *path = library.entry_pathname(entry);
      own->member_bytes = (uint64_t)library.entry_size(entry);
    }
    uselocale(usual);
    if (utf8) freelocale(utf8);
    if (result != ARCHIVE_OK) return result == ARCHIVE_EOF ? SBL_OK : damaged(own);
    if (*path && (!strcmp(*path, "[Content_Types].xml") || !strcmp(*path, "mimetype")))
      return sbl_fail(SBL_INPUT, "%s: this is a spreadsheet or another document; save it as CSV",
                      own->source.path);
    if (*path && !is_data_file(*path)) *path = NULL;
  }
  size_t used = strlen(own->members);
  snprintf(own->members + used, sizeof own->members - used, "%s%s", used ? ", " : "", *path);
  own->data_files++;
  own->named_files += is_named_after(*path, own->own_name);
  return SBL_OK;
}

static sbl_status read_to_end(unpacker *own) {
  for (const char *path = ""; path && !own->is_compressed && !own->is_empty;)
    SBL_TRY(next_member(own, &path));
  if (own->seeks) return SBL_OK; // it began with the ending
  uint64_t used = (uint64_t)library.filter_bytes(own->archive, -1);
  bool has_ending = finds_ending(own);
  SBL_TRY(own->failure);
  if (own->is_compressed)
    return used == own->fed ? SBL_OK : SBL_DAMAGED(&own->source, "other bytes follow its data");
  if (!has_ending) return SBL_DAMAGED(&own->source, "the archive has no ending");
  if (own->takes_all || own->data_files == 1 || (own->took_named && own->named_files == 1))
    return SBL_OK;
  if (!own->data_files)
    return sbl_fail(SBL_INPUT, "%s: the archive holds no data file", own->source.path);
  return sbl_fail(SBL_INPUT, "%s: unpack the one that you mean of these %d members: %s",
                  own->source.path, own->data_files, own->members);
}

static sbl_status read_some(sbl_source *source, char *buffer, size_t capacity, size_t *length) {
  unpacker *own = (unpacker *)source;
  la_ssize_t got =
      own->is_empty ? 0 : library.read_data(own->archive, buffer, sbl_min(capacity, 1 << 22));
  if (got < 0) return damaged(own);
  *length = (size_t)got;
  return got || own->takes_all ? SBL_OK : read_to_end(own);
}

static void close_unpacker(sbl_source *source) {
  library.read_free(((unpacker *)source)->archive);
}

static sbl_status add_layer(sbl_pool *pool, sbl_source **top) {
#define SYMBOL(name) {"archive_" #name, &library.name, false},
  static const sbl_symbol symbols[] = {CALLS(SYMBOL)};
  if (!library.entry_filetype &&
      sbl_library_open("libarchive.so.13", symbols, SBL_COUNT(symbols)) != SBL_OK)
    return sbl_fail(SBL_IO, "%s: unpacking it needs libarchive: %s", (*top)->path, sbl_message());
  unpacker *own = NULL;
  SBL_TRY(SBL_NEW(pool, own, 1));
  own->source = (sbl_source){read_some, close_unpacker, *top, (*top)->path};
  own->archive = library.read_new();
  *top = &own->source;
  return own->archive ? SBL_OK : sbl_fail(SBL_OOM, "out of memory in libarchive");
}

static sbl_status start_stream(unpacker *own) {
  int result = library.read_open(own->archive, own, NULL, feed, NULL);
  return result == ARCHIVE_OK ? SBL_OK : damaged(own);
}

// A zip's directory has the members' lengths. In a stream, libarchive searches each for its end.
static sbl_status start_from_directory(unpacker *own) {
  own->seeks = true;
  library.read_support_format_zip_seekable(own->archive);
  int result = library.read_open_filename(own->archive, own->source.path, SBL_PACKED_BLOCK);
  return result == ARCHIVE_OK ? SBL_OK : damaged(own);
}

sbl_status sbl_open_compressed(sbl_pool *pool, sbl_source **top) {
  SBL_TRY(add_layer(pool, top));
  unpacker *own = (unpacker *)*top;
  own->is_compressed = true;
  library.read_support_filter_bzip2(own->archive);
  library.read_support_filter_xz(own->archive);
  library.read_support_filter_zstd(own->archive);
  library.read_support_format_raw(own->archive);
  library.read_support_format_empty(own->archive);
  SBL_TRY(start_stream(own));
  int result = library.read_next_header(own->archive, &(struct archive_entry *){0});
  own->is_empty = result == ARCHIVE_EOF;
  return result == ARCHIVE_OK || own->is_empty ? SBL_OK : damaged(own);
}

sbl_status sbl_open_archive(sbl_pool *pool, sbl_source **top, sbl_member_choice *choice) {
  SBL_TRY(add_layer(pool, top));
  unpacker *own = (unpacker *)*top;
  const char *path = NULL;
  own->takes_all = choice->takes_all;
  if (own->takes_all && choice->is_regular_file && starts_as_zip(own->source.below))
    return start_from_directory(own);
  library.read_support_format_tar(own->archive);
  library.read_support_format_zip_streamable(own->archive);
  SBL_TRY(start_stream(own));
  if (own->takes_all) return SBL_OK;
  memcpy(own->own_name, choice->name, sizeof own->own_name);
  do
    SBL_TRY(next_member(own, &path));
  while (path && !own->named_files && !choice->takes_first);
  own->took_named = own->named_files;
  own->is_empty = !path;
  if (path) {
    snprintf(choice->name, sizeof choice->name, "%s", basename(path));
    return SBL_OK;
  }
  own->source.ended = choice->takes_first = true;
  return read_to_end(own);
}

sbl_status sbl_archive_next(sbl_source *archive, char name[SBL_MAX_NAME], uint64_t *bytes) {
  unpacker *own = (unpacker *)archive;
  const char *path = NULL;
  SBL_TRY(next_member(own, &path));
  snprintf(name, SBL_MAX_NAME, "%s", path ? path : "");
  *bytes = own->member_bytes;
  archive->ended = own->is_empty = !path;
  return path ? SBL_OK : read_to_end(own);
}
