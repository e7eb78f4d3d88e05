// Large buffers are mapped directly, so that they start on a huge page, go back to the system when
// freed, and are first touched by many threads, which spreads them over the memory nodes.
#include "core/host_memory.h"

#include "core/cancel.h"
#include "core/integers.h"
#include "core/machine.h"

#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

bool sbl_huge_pages = true;

static bool is_mapped(size_t bytes) {
#ifdef __SANITIZE_ADDRESS__
  return bytes >= (size_t)1 << 30; // the sanitizer guards only what comes from malloc
#else
  return bytes >= HUGE_PAGE;
#endif
}

static char *map_aligned(size_t bytes, size_t page) {
  size_t length = sbl_round_up(bytes, page);
  char *raw =
      mmap(NULL, length + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (raw == MAP_FAILED) return NULL;
  size_t lead = sbl_round_up((uintptr_t)raw, HUGE_PAGE) - (uintptr_t)raw;
  if (lead) munmap(raw, lead);
  munmap(raw + lead + length, HUGE_PAGE - lead);
  madvise(raw + lead, length, sbl_huge_pages ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  return raw + lead;
}

static void touch_pages(char *memory, size_t bytes, size_t page) {
#pragma omp parallel for schedule(static)
  for (size_t at = 0; at < bytes; at += page)
    if (!sbl_cancelled()) memory[at] = 0;
}

static sbl_status allocate(size_t bytes, void **address) {
  if (is_mapped(bytes)) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    *address = map_aligned(bytes, page);
    if (*address && !omp_in_parallel()) touch_pages(*address, bytes, page);
  } else if (posix_memalign(address, CACHE_LINE, bytes) == 0) {
    memset(*address, 0, bytes);
  } else {
    *address = NULL;
  }
  return *address ? SBL_OK : SBL_OOM;
}

static void release(void *address, size_t bytes) {
  if (is_mapped(bytes))
    munmap(address, bytes);
  else
    free(address);
}

static sbl_status copy(void *to, sbl_device to_device, const void *from, sbl_device from_device,
                       size_t bytes) {
  (void)to_device, (void)from_device;
#pragma omp parallel for schedule(static) if (bytes > HUGE_PAGE)
  for (size_t at = 0; at < bytes; at += HUGE_PAGE)
    memcpy((char *)to + at, (const char *)from + at, sbl_min(HUGE_PAGE, bytes - at));
  return SBL_OK;
}

static sbl_status zero(void *address, size_t bytes) {
#pragma omp parallel for schedule(static) if (bytes > HUGE_PAGE)
  for (size_t at = 0; at < bytes; at += HUGE_PAGE)
    memset((char *)address + at, 0, sbl_min(HUGE_PAGE, bytes - at));
  return SBL_OK;
}

static sbl_backend backend = {
    .label = "cpu", .allocate = allocate, .release = release, .copy = copy, .zero = zero};

static void measure_capacity(void) {
  backend.capacity = sbl_machine_memory();
}

const sbl_backend *sbl_host_backend(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, measure_capacity);
  return &backend;
}
