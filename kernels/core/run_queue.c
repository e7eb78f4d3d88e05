#include "core/run_queue.h"

#include "core/threads.h"

#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// The files stay open, since opening one costs ten times what reading it does.
static struct {
  DIR *folder;
  nlink_t links; // which count the threads
  int count, ids[SBL_WATCHED_THREADS], files[SBL_WATCHED_THREADS];
} watched;

static void find_threads(nlink_t links) {
  while (watched.count > 0)
    close(watched.files[--watched.count]);
  watched.links = links;
  rewinddir(watched.folder);
  for (const struct dirent *entry = readdir(watched.folder);
       entry && watched.count < SBL_WATCHED_THREADS; entry = readdir(watched.folder)) {
    char path[32];
    int id = (int)strtol(entry->d_name, NULL, 10);
    snprintf(path, sizeof path, "%d/schedstat", id);
    int file = id ? openat(dirfd(watched.folder), path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) continue;
    watched.ids[watched.count] = id;
    watched.files[watched.count++] = file;
  }
}

// False if a thread has ended.
static bool read_threads(sbl_waits *waits) {
  waits->count = 0;
  for (int i = 0; i < watched.count; i++) {
    char text[96] = ""; // the time running, the time waiting, and the count of turns
    char *waiting = NULL;
    if (pread(watched.files[i], text, sizeof text - 1, 0) <= 0) continue;
    strtoull(text, &waiting, 10);
    waits->threads[waits->count].id = watched.ids[i];
    waits->threads[waits->count++].nanoseconds = strtoull(waiting, NULL, 10);
  }
  return waits->count == watched.count;
}

void sbl_read_waits(sbl_waits *waits) {
  struct stat facts;
  waits->count = 0;
  waits->oversubscriptions = sbl_oversubscriptions();
  if (!watched.folder) watched.folder = opendir("/proc/self/task");
  if (!watched.folder || fstat(dirfd(watched.folder), &facts) != 0) return;
  if (facts.st_nlink == watched.links && read_threads(waits)) return;
  find_threads(facts.st_nlink);
  read_threads(waits);
}

double sbl_longest_wait(const sbl_waits *earlier) {
  sbl_waits now;
  sbl_read_waits(&now);
  double longest = 0;
  for (int i = 0; now.oversubscriptions == earlier->oversubscriptions && i < now.count; i++) {
    uint64_t before = earlier->count < SBL_WATCHED_THREADS ? 0 : now.threads[i].nanoseconds;
    for (int k = 0; k < earlier->count; k++)
      if (earlier->threads[k].id == now.threads[i].id) before = earlier->threads[k].nanoseconds;
    longest = fmax(longest, (double)(now.threads[i].nanoseconds - before) * 1e-9);
  }
  return longest;
}
