// Which kernel suits a matrix on the CPU, going by a sample of it.
#include "core/integers.h"
#include "core/threads.h"
#include "sparse/product/plan.h"

enum { MOST_SAMPLES = 256, ROWS_A_SAMPLE = 128 };

// Whether most of a sample of the rows pass a test. A row's chance goes by its share of the work.
static bool most_rows(const sbl_storage *a, bool (*passes)(const sbl_storage *a, uint64_t row)) {
  const uint64_t samples = a->entries ? sbl_clamp(a->rows / ROWS_A_SAMPLE, 16, MOST_SAMPLES) : 0;
  uint64_t passed = 0;
  for (uint64_t nth = 0; nth < samples; nth++) {
    // Steps of the golden ratio fall in step with no grid's rows.
    double share = (uint32_t)(nth * 0x9e3779b9) * 0x1p-32;
    uint64_t diagonal = (uint64_t)(share * (double)sbl_merge_path_length(a));
    passed += passes(a, sbl_merge_path_search(a, diagonal).line);
  }
  return passed > samples / 2;
}

static bool is_in_diagonals(const sbl_storage *a, uint64_t row) {
  return sbl_count_diagonals(a, row / SBL_BAND_ROWS) > 0;
}

static bool is_short_and_unlike_the_next(const sbl_storage *a, uint64_t row) {
  enum { LONGEST = 32 };
  return row + 1 < a->rows && sbl_row_length(a, row) <= LONGEST &&
         sbl_row_length(a, row) != sbl_row_length(a, row + 1);
}

// A loop over csr then mispredicts the end of most rows, unless they are few enough to be learnt.
static bool is_ragged(const sbl_storage *a) {
  enum { MOST_LEARNT_ROWS = 1 << 14 };
  return a->rows > MOST_LEARNT_ROWS && most_rows(a, is_short_and_unlike_the_next);
}

// A tile holds whole rows, so there must be enough of them to share out.
static bool has_huge_row(const sbl_storage *a) {
  uint64_t share = a->entries / 2 / sbl_threads();
  for (uint64_t at = 0; at < a->entries; at += sbl_max(share / 2, 1))
    if (sbl_row_length(a, sbl_merge_path_search(a, at).line) > share) return true;
  return false;
}

static bool has_only_short_rows(const sbl_storage *a) {
  for (uint64_t row = 0; row < a->rows; row++)
    if (sbl_row_length(a, row) >= SBL_NARROW_TERMS) return false;
  return true;
}

// `sell` reads its padding too, so it is ahead of `tiled` only while that comes from the cache.
const char *sbl_product_choose_on_cpu(const sbl_storage *a, uint64_t width) {
  enum { MOST_CACHED_ENTRIES = 1 << 21 };
  if (width != 1) return "balanced";
  if (most_rows(a, is_in_diagonals)) return "diagonals";
  if (!sbl_tiles_pay(a, a->dtype)) {
    if (!is_ragged(a)) return "balanced";
    if (a->entries <= MOST_CACHED_ENTRIES && has_only_short_rows(a)) return "sell";
  }
  return has_huge_row(a) ? "balanced" : "tiled";
}

const char *sbl_product_choose_same_bits(const sbl_storage *a) {
  if (!has_only_short_rows(a)) return "balanced";
  return most_rows(a, is_in_diagonals) ? "diagonals" : is_ragged(a) ? "sell" : "balanced";
}
