// Choosing k of n places, with every choice as likely, is done by halves: how many fall in the
// first half is hypergeometric. So the places come out in order, in parallel, and with no memory.
#include "sparse/generate.h"

#include "core/cancel.h"
#include "core/integers.h"
#include "core/random.h"
#include "sparse/parts.h"

enum { FEW = 48, TASK_ENTRIES = 1 << 14 };

typedef struct {
  double left, right, drawn; // the sizes of the halves, and the number chosen from both
  uint64_t least, most;      // that the left half can get
} halves;

// Walks from the likeliest count upwards and then downwards, adding the counts' relative chances
// until they pass `enough`. Gives the total, and the count at which it stopped.
static double walk_chances(halves h, uint64_t mode, double enough, uint64_t *count) {
  const double negligible = 1e-17;
  double total = 1;
  double chance = 1;
  *count = mode;
  for (uint64_t k = mode; total <= enough && k < h.most && chance > negligible; *count = ++k) {
    double x = (double)k;
    chance *= (h.left - x) * (h.drawn - x) / ((x + 1) * (h.right - h.drawn + x + 1));
    total += chance;
  }
  chance = 1;
  for (uint64_t k = mode; total <= enough && k > h.least && chance > negligible; *count = --k) {
    double x = (double)k;
    chance *= x * (h.right - h.drawn + x) / ((h.left - x + 1) * (h.drawn - x + 1));
    total += chance;
  }
  return total;
}

static uint64_t chosen_on_left(uint64_t left, uint64_t right, uint64_t drawn,
                               sbl_random_bits bits) {
  halves h = {(double)left, (double)right, (double)drawn, drawn > right ? drawn - right : 0,
              sbl_min(drawn, left)};
  uint64_t mode =
      sbl_clamp((uint64_t)((h.drawn + 1) * (h.left + 1) / (h.left + h.right + 2)), h.least, h.most);
  uint64_t count = 0;
  double total = walk_chances(h, mode, INFINITY, &count);
  walk_chances(h, mode, total * sbl_random_unit(bits, 53), &count);
  return count;
}

typedef struct {
  uint64_t seed, row;
} drawing;

// Floyd's method, with each number put in its place as it is drawn.
static void choose_few(drawing from, uint64_t first, uint64_t end, uint64_t count,
                       uint32_t *chosen) {
  for (uint64_t i = 0; i < count; i++) {
    uint64_t newest = end - count + i;
    sbl_random_bits bits = sbl_random(from.seed, SBL_STREAM_COLUMNS, from.row << 32 | newest, 0);
    uint32_t number = (uint32_t)(first + sbl_random_below(bits, newest + 1 - first));
    uint64_t at = 0;
    for (uint64_t k = 0; k < i; k++)
      at += chosen[k] < number;
    if (at < i && chosen[at] == number) {
      chosen[i] = (uint32_t)newest;
      continue;
    }
    for (uint64_t k = i; k > at; k--)
      chosen[k] = chosen[k - 1];
    chosen[at] = number;
  }
}

// `count` of the numbers `first` up to `end`, in order. Each cut point is the key of one draw.
static void choose(drawing from, uint64_t first, uint64_t end, uint64_t count, uint32_t *chosen) {
  if (count <= FEW || sbl_cancelled()) {
    if (count <= FEW) choose_few(from, first, end, count, chosen);
    return;
  }
  uint64_t cut = first + (end - first) / 2;
  uint64_t left =
      chosen_on_left(cut - first, end - cut, count,
                     sbl_random(from.seed, SBL_STREAM_COLUMNS, from.row << 32 | cut, 1));
  if (count > TASK_ENTRIES) {
#pragma omp task
    choose(from, first, cut, left, chosen);
  } else {
    choose(from, first, cut, left, chosen);
  }
  choose(from, cut, end, count - left, chosen + left);
}

// Shares `count` entries, the first of which is `entry`, among the rows `first` up to `end`.
static void share_uniformly(const sbl_storage *csr, uint64_t seed, uint64_t first, uint64_t end,
                            uint64_t entry, uint64_t count) {
  if (count == 0 || end - first == 1 || sbl_cancelled()) {
    for (uint64_t row = first; row < end; row++)
      sbl_set_offset(csr, row + 1, entry + count);
    return;
  }
  uint64_t cut = first + (end - first) / 2;
  uint64_t left = chosen_on_left((cut - first) * csr->columns, (end - cut) * csr->columns, count,
                                 sbl_random(seed, SBL_STREAM_ROWS, cut, 0));
  if (end - first > TASK_ENTRIES) {
#pragma omp task
    share_uniformly(csr, seed, first, cut, entry, left);
  } else {
    share_uniformly(csr, seed, first, cut, entry, left);
  }
  share_uniformly(csr, seed, cut, end, entry + left, count - left);
}

// Each row in turn takes its share of what is left.
static void share_by_power_law(const sbl_storage *csr, uint64_t seed) {
  uint64_t rows = csr->rows;
  uint64_t stride = sbl_spreading_stride(rows);
  double weight_left = 0;
  for (uint64_t rank = rows; rank > 0; rank--)
    weight_left += 1 / (double)rank;
  uint64_t row = sbl_random_below(sbl_random(seed, SBL_STREAM_ROWS, 0, 1), rows);
  uint64_t left = csr->entries;
  for (uint64_t rank = 1; left > 0 && !sbl_cancelled(); rank++, row = (row + stride) % rows) {
    double share = fmin(1 / (double)rank / fabs(weight_left), 1) * (double)left;
    double rounded = share + sbl_random_unit(sbl_random(seed, SBL_STREAM_ROWS, rank, 1), 53);
    uint64_t room_later = (rows - rank) * csr->columns;
    uint64_t length = sbl_clamp((uint64_t)rounded, left > room_later ? left - room_later : 0,
                                sbl_min(left, csr->columns));
    sbl_set_offset(csr, row + 1, length);
    left -= length;
    weight_left -= 1 / (double)rank;
  }
  for (row = 0; row < rows; row++)
    sbl_set_offset(csr, row + 1, sbl_offset(csr, row) + sbl_offset(csr, row + 1));
}

static sbl_status make_csr(sbl_pool *pool, sbl_sparse_recipe recipe, const sbl_storage *like,
                           sbl_storage *csr) {
  uint64_t rows = like->rows;
  uint64_t entries = sbl_min((uint64_t)round(recipe.density * (double)rows * (double)like->columns),
                             like->entries);
  SBL_TRY(sbl_csr_new(pool, like, rows, like->columns, entries, csr));
  if (entries == 0) return SBL_OK;
  if (recipe.powerlaw) share_by_power_law(csr, recipe.seed);
#pragma omp parallel
#pragma omp single
  if (!recipe.powerlaw) share_uniformly(csr, recipe.seed, 0, rows, 0, entries);
  SBL_TRY(sbl_cancel_status());
#pragma omp parallel for schedule(dynamic, sbl_clamp(rows / 1024, 1, 1024))
  for (uint64_t row = 0; row < rows; row++)
    choose((drawing){recipe.seed, row}, 0, csr->columns,
           sbl_offset(csr, row + 1) - sbl_offset(csr, row), csr->indices + sbl_offset(csr, row));
  return SBL_OK;
}

static sbl_status make_row_sparse(sbl_pool *pool, sbl_sparse_recipe recipe, const sbl_storage *like,
                                  sbl_storage *result) {
  if (recipe.powerlaw)
    return sbl_fail(SBL_ARGUMENT, "\"powerlaw\" is for csr: the rows of row_sparse are all full");
  uint64_t lines = (uint64_t)round(recipe.density * (double)like->rows);
  SBL_TRY(sbl_row_sparse_zeros(pool, like, NULL, lines, result));
  SBL_TRY(SBL_NEW(pool, result->indices, lines));
#pragma omp parallel
#pragma omp single
  choose((drawing){recipe.seed, UINT32_MAX}, 0, like->rows, lines, result->indices);
  return SBL_OK;
}

sbl_status sbl_sparse_random(sbl_pool *pool, sbl_sparse_recipe recipe, sbl_storage *result) {
  SBL_TRY(sbl_check_sparse_form(recipe.shape, recipe.dtype));
  sbl_storage like = sbl_dense_view(recipe.shape, recipe.dtype, SBL_CPU, NULL);
  switch (recipe.stype) {
    case SBL_CSR: SBL_TRY(make_csr(pool, recipe, &like, result)); break;
    case SBL_ROW_SPARSE: SBL_TRY(make_row_sparse(pool, recipe, &like, result)); break;
    case SBL_DENSE: return sbl_fail(SBL_ARGUMENT, "sbl.random makes a dense array");
  }
  int precision = recipe.dtype == SBL_F32 ? 24 : 53;
  void *values = result->values;
#pragma omp parallel for schedule(static)
  for (uint64_t e = 0; e < result->entries; e++)
    if (!sbl_cancelled())
      sbl_set_real(
          values, recipe.dtype, e,
          1 - sbl_random_unit(sbl_random(recipe.seed, SBL_STREAM_VALUES, e, 0), precision));
  return sbl_cancel_status();
}
