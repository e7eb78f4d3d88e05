#include "parallel/sort.h"

#include "core/cancel.h"
#include "core/integers.h"
#include "core/threads.h"

#include <omp.h>
#include <string.h>

enum {
  MAX_DIGIT_BITS = 11,
  MAX_DIGITS = 1 << MAX_DIGIT_BITS,
  ITEMS_PER_PART = 1 << 15,
  FEW_ITEMS = 64
};

typedef size_t histogram[MAX_DIGITS];

static size_t count_parts(size_t count) {
  if (omp_in_parallel()) return 1;
  return sbl_clamp(count / ITEMS_PER_PART, 1, sbl_min(sbl_threads(), SBL_MAX_THREADS));
}

static void count_digits(const uint64_t *keys, size_t begin, size_t end, int shift, size_t digits,
                         size_t *counts) {
  memset(counts, 0, digits * sizeof *counts);
  for (size_t i = begin; i < end; i++)
    counts[keys[i] >> shift & (digits - 1)]++;
}

static void move_items(sbl_sortable items, size_t begin, size_t end, int shift, size_t digits,
                       size_t *next) {
  for (size_t i = begin; i < end; i++) {
    uint64_t key = items.keys[i];
    size_t to = next[key >> shift & (digits - 1)]++;
    items.spare_keys[to] = key;
    if (items.values) items.spare_values[to] = items.values[i];
  }
}

static void sort_by_digit(sbl_sortable *items, int shift, size_t digits, histogram *counts,
                          size_t parts) {
  size_t count = items->count;
  if (parts == 1) { // even a region of one thread would take longer than a short sort
    count_digits(items->keys, 0, count, shift, digits, counts[0]);
  } else {
#pragma omp parallel for
    for (size_t part = 0; part < parts; part++)
      count_digits(items->keys, sbl_share_start(count, part, parts),
                   sbl_share_start(count, part + 1, parts), shift, digits, counts[part]);
  }

  size_t position = 0;
  for (size_t digit = 0; digit < digits; digit++)
    for (size_t part = 0; part < parts; part++) {
      size_t with_digit = counts[part][digit];
      counts[part][digit] = position;
      position += with_digit;
    }

  if (parts == 1) {
    move_items(*items, 0, count, shift, digits, counts[0]);
  } else {
#pragma omp parallel for
    for (size_t part = 0; part < parts; part++)
      move_items(*items, sbl_share_start(count, part, parts),
                 sbl_share_start(count, part + 1, parts), shift, digits, counts[part]);
  }
  sbl_sortable_swap(items);
}

sbl_status sbl_sortable_new(sbl_pool *pool, sbl_device device, size_t count, bool with_values,
                            sbl_sortable *items) {
  *items = (sbl_sortable){.count = count};
  SBL_TRY(SBL_NEW_UNWRITTEN(pool, device, items->keys, count));
  SBL_TRY(SBL_NEW_UNWRITTEN(pool, device, items->spare_keys, count));
  if (with_values) SBL_TRY(SBL_NEW_UNWRITTEN(pool, device, items->values, count));
  if (with_values) SBL_TRY(SBL_NEW_UNWRITTEN(pool, device, items->spare_values, count));
  items->capacity = count;
  return SBL_OK;
}

sbl_status sbl_sortable_resize(sbl_sortable *items, sbl_pool *pool, size_t count,
                               bool with_values) {
  items->count = count;
  if (items->keys && count <= items->capacity) return SBL_OK;
  size_t capacity = items->keys ? count + count / 4 : count;
  sbl_release(pool, items->keys);
  sbl_release(pool, items->spare_keys);
  sbl_release(pool, items->values);
  sbl_release(pool, items->spare_values);
  SBL_TRY(sbl_sortable_new(pool, SBL_CPU, capacity, with_values, items));
  items->count = count;
  return SBL_OK;
}

static void insertion_sort(const sbl_sortable *items, uint64_t mask) {
  for (size_t i = 1; i < items->count; i++) {
    uint64_t key = items->keys[i];
    double value = items->values ? items->values[i] : 0;
    size_t at = i;
    for (; at > 0 && (items->keys[at - 1] & mask) > (key & mask); at--) {
      items->keys[at] = items->keys[at - 1];
      if (items->values) items->values[at] = items->values[at - 1];
    }
    items->keys[at] = key;
    if (items->values) items->values[at] = value;
  }
}

sbl_status sbl_radix_sort(sbl_sortable *items, int first_bit, int bits) {
  if (bits == 0) return SBL_OK;
  if (items->count <= FEW_ITEMS) {
    insertion_sort(items, UINT64_MAX >> (64 - bits) << first_bit);
    return SBL_OK;
  }
  histogram single;
  histogram *counts = &single;
  sbl_pool pool = {0};
  size_t parts = count_parts(items->count);
  if (parts > 1) SBL_TRY(SBL_NEW(&pool, counts, parts));

  int passes = (int)sbl_divide_up(bits, sbl_min(MAX_DIGIT_BITS, sbl_bit_width(items->count)));
  for (int pass = 0; pass < passes && !sbl_cancelled(); pass++) {
    int low = bits * pass / passes;
    int high = bits * (pass + 1) / passes;
    sort_by_digit(items, first_bit + low, (size_t)1 << (high - low), counts, parts);
  }
  sbl_pool_free(&pool);
  return sbl_cancel_status();
}
