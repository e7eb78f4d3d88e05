// Looking at an array from the host: its largest elements and its distribution.
#include "array/array.h"

#include "core/cancel.h"

typedef struct {
  const void *elements;
  sbl_dtype dtype;
  uint64_t *indices; // a heap whose root is the lowest ranked of those kept
} ranking;

static bool ranks_below(const ranking *top, uint64_t i, uint64_t j) {
  sbl_scalar a = sbl_element(top->elements, top->dtype, i);
  sbl_scalar b = sbl_element(top->elements, top->dtype, j);
  if (sbl_is_integer(top->dtype)) return a.integer == b.integer ? i > j : a.integer < b.integer;
  if (isnan(a.real) != isnan(b.real)) return isnan(a.real);
  return a.real == b.real || isnan(a.real) ? i > j : a.real < b.real;
}

// Puts `index` at `slot` of a heap of `size`, or below it.
static void sift_down(const ranking *top, uint64_t size, uint64_t slot, uint64_t index) {
  uint64_t *heap = top->indices;
  for (uint64_t child = 2 * slot + 1; child < size; child = 2 * slot + 1) {
    if (child + 1 < size && ranks_below(top, heap[child + 1], heap[child])) child++;
    if (!ranks_below(top, heap[child], index)) break;
    heap[slot] = heap[child];
    slot = child;
  }
  heap[slot] = index;
}

sbl_status sbl_storage_top(sbl_pool *pool, sbl_storage a, uint64_t count, uint64_t **entries) {
  SBL_TRY(sbl_storage_on(pool, a, SBL_CPU, &a));
  ranking top = {.elements = a.values, .dtype = a.dtype};
  SBL_TRY(SBL_NEW(pool, top.indices, count));
  *entries = top.indices;
  if (count == 0) return SBL_OK;

  for (uint64_t i = count; i-- > 0;)
    sift_down(&top, count, i, i);
  for (uint64_t i = count; i < a.entries && !sbl_cancelled(); i++)
    if (ranks_below(&top, top.indices[0], i)) sift_down(&top, count, 0, i);
  for (uint64_t size = count - 1; size > 0 && !sbl_cancelled(); size--) {
    uint64_t last = top.indices[size];
    top.indices[size] = top.indices[0];
    sift_down(&top, size, 0, last);
  }
  return sbl_cancel_status();
}

static size_t find_bin(const double *starts, size_t bins, double value) {
  size_t first = 0;
  while (bins > 1) {
    size_t half = bins / 2;
    if (starts[first + half] <= value) first += half;
    bins -= half;
  }
  return first;
}

sbl_status sbl_count_bins(sbl_pool *pool, sbl_storage a, const double *starts, size_t bins,
                          uint64_t *counts) {
  counts[find_bin(starts, bins, 0)] += a.rows * a.columns - a.entries;
  SBL_TRY(sbl_storage_on(pool, sbl_values_view(&a), SBL_CPU, &a));
  for (uint64_t i = 0; i < a.entries && !sbl_cancelled(); i++)
    counts[find_bin(starts, bins, sbl_element_real(a.values, a.dtype, i))]++;
  return sbl_cancel_status();
}
