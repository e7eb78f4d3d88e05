// For a loop over entries that needs their rows. A loop over each row would mispredict its end, so
// the first entry of each row is marked instead, and a running maximum gives the others their rows.
#pragma once

#include "array/storage.h"

#include <stdint.h>
#include <string.h>

// Marks `count` entries from `first`, which lies in `row` or starts a later one.
static inline void sbl_mark_rows(const sbl_storage csr, uint32_t row, uint64_t first,
                                 uint64_t count, uint32_t *marks) {
  memset(marks, 0, count * sizeof *marks);
  for (; sbl_offset(&csr, row + 1) < first + count; row++)
    marks[sbl_offset(&csr, row + 1) - first] = row + 1;
}
