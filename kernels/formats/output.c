#include "formats/output.h"

#include "core/cancel.h"
#include "core/integers.h"
#include "core/memory.h"
#include "core/threads.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <omp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BYTES_BETWEEN_POLLS = 16 << 20, BYTES_BETWEEN_SYNCS = 64 << 20, CHUNK_ITEMS = 1 << 14 };

static sbl_status outcome(const sbl_output *output, int error) {
  return error ? sbl_fail(SBL_IO, "cannot write %s: %s", output->path, strerror(error)) : SBL_OK;
}

// Its writer holds a lock on a part, so one that can be locked was left by a killed process.
static void remove_abandoned_parts(const char *target) {
  char pattern[2 * PATH_MAX + 32];
  char *end = pattern;
  for (const char *letter = target; *letter; *end++ = *letter++)
    if (strchr("*?[\\", *letter)) *end++ = '\\';
  stpcpy(end, ".????????.part");
  glob_t found;
  if (glob(pattern, GLOB_NOSORT, NULL, &found) != 0) return;
  for (size_t i = 0; i < found.gl_pathc; i++) {
    int part = open(found.gl_pathv[i], O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (part < 0) continue;
    if (flock(part, LOCK_EX | LOCK_NB) == 0) unlink(found.gl_pathv[i]);
    close(part);
  }
  globfree(&found);
}

static void open_part(sbl_output *output, mode_t mode) {
  char folder[PATH_MAX];
  memcpy(folder, output->target, sizeof folder);
  output->descriptor = open(dirname(folder), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
  output->is_nameless = output->descriptor >= 0;
  if (output->is_nameless) return;
  remove_abandoned_parts(output->target);
  output->descriptor = open(output->beside, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (output->descriptor >= 0) flock(output->descriptor, LOCK_EX | LOCK_NB);
}

// A link cannot replace a file, so the part gets a name of its own first.
static int put_in_place(const sbl_output *output) {
  char nameless[32];
  snprintf(nameless, sizeof nameless, "/proc/self/fd/%d", output->descriptor);
  if (fsync(output->descriptor) != 0) return errno;
  if (output->is_nameless &&
      linkat(AT_FDCWD, nameless, AT_FDCWD, output->beside, AT_SYMLINK_FOLLOW) != 0)
    return errno;
  return rename(output->beside, output->target) != 0 ? errno : 0;
}

sbl_status sbl_output_open(sbl_output *output, const char *path) {
  *output = (sbl_output){.path = path};
  struct stat facts;
  bool exists = stat(path, &facts) == 0;
  if (strlen(path) >= PATH_MAX) return outcome(output, ENAMETOOLONG);
  if (exists && !S_ISREG(facts.st_mode)) {
    output->descriptor = open(path, O_WRONLY | O_CLOEXEC);
  } else {
    if (!realpath(path, output->target)) // so that a link stays a link
      snprintf(output->target, sizeof output->target, "%s", path);
    // A process's id would not do: on a shared disk, another machine's may have the same.
    unsigned token = 0;
    if (getentropy(&token, sizeof token) != 0) return outcome(output, errno);
    snprintf(output->beside, sizeof output->beside, "%s.%08x.part", output->target, token);
    open_part(output, exists ? facts.st_mode & 0777 : 0666);
    if (exists && output->descriptor >= 0)
      fchmod(output->descriptor, facts.st_mode & 0777); // which the umask has cut
  }
  return outcome(output, output->descriptor < 0 ? errno : 0);
}

sbl_status sbl_output_close(sbl_output *output, sbl_status status) {
  bool replaces = output->beside[0];
  if (status == SBL_OK && replaces) status = outcome(output, put_in_place(output));
  if (close(output->descriptor) != 0 && status == SBL_OK) status = outcome(output, errno);
  if (status != SBL_OK && replaces) unlink(output->beside);
  return status;
}

int sbl_write_all(int descriptor, const char *bytes, size_t length) {
  for (size_t done = 0; done < length;) {
    ssize_t written = write(descriptor, bytes + done, length - done);
    if (written >= 0)
      done += (size_t)written;
    else if (errno != EINTR)
      return errno;
  }
  return 0;
}

// A sync cannot be interrupted, so none is left with much to do.
static int write_and_sync(sbl_output *output, const char *bytes, size_t length) {
  int error = sbl_write_all(output->descriptor, bytes, length);
  output->unsynced_bytes += length;
  if (error || !output->beside[0] || output->unsynced_bytes < BYTES_BETWEEN_SYNCS) return error;
  output->unsynced_bytes = 0;
  return fdatasync(output->descriptor) != 0 ? errno : 0;
}

// A short write ignores Ctrl-C, so that a script can still save its results after one.
sbl_status sbl_output_write(sbl_output *output, const void *bytes, size_t length) {
  for (size_t done = 0; done < length; done += BYTES_BETWEEN_POLLS) {
    if (done) SBL_TRY(sbl_cancel_status());
    SBL_TRY(outcome(output, write_and_sync(output, (const char *)bytes + done,
                                           sbl_min(length - done, BYTES_BETWEEN_POLLS))));
  }
  return SBL_OK;
}

sbl_status sbl_output_print(sbl_output *output, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int written = vdprintf(output->descriptor, format, arguments);
  va_end(arguments);
  return outcome(output, written < 0 ? errno : 0);
}

sbl_status sbl_output_items(sbl_output *output, uint64_t count, size_t item_bytes,
                            sbl_item_printer *print, const void *context) {
  uint64_t chunks = sbl_divide_up(count, CHUNK_ITEMS);
  int threads = (int)sbl_clamp(chunks, 1, sbl_threads());
  size_t chunk_bytes = sbl_min(count, CHUNK_ITEMS) * item_bytes;
  sbl_pool pool = {0};
  char *texts = NULL;
  SBL_TRY(SBL_NEW(&pool, texts, chunk_bytes * threads));
  _Atomic sbl_status status = SBL_OK;
#pragma omp parallel for ordered schedule(static, 1) num_threads(threads)
  for (uint64_t chunk = 0; chunk < chunks; chunk++) {
    if (status != SBL_OK || sbl_cancelled()) continue;
    char *text = texts + chunk_bytes * omp_get_thread_num();
    char *end =
        print(context, chunk * CHUNK_ITEMS, sbl_min((chunk + 1) * CHUNK_ITEMS, count), text);
#pragma omp ordered
    if (status == SBL_OK)
      sbl_keep_failure(&status, sbl_output_write(output, text, (size_t)(end - text)));
  }
  sbl_pool_free(&pool);
  return status == SBL_OK ? sbl_cancel_status() : status;
}
