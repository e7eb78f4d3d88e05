// The oracle: each row's products are listed, sorted by column and added, serially and in f64.
#include "array/verify.h"
#include "core/cancel.h"
#include "parallel/sort.h"
#include "sparse/parts.h"
#include "sparse/spgemm/spgemm.h"

typedef struct {
  sbl_storage a, b;
  sbl_pool *pool;
  sbl_sortable terms; // of the row at hand; a key is a column
} expansion;

static sbl_status begin(const sbl_spgemm_job *job, expansion *rows) {
  *rows = (expansion){.pool = job->base.scratch};
  SBL_TRY(sbl_storage_on(rows->pool, job->on.a, SBL_CPU, &rows->a));
  return sbl_storage_on(rows->pool, job->on.b, SBL_CPU, &rows->b);
}

static sbl_status expand_row(expansion *rows, uint64_t row) {
  const sbl_storage *a = &rows->a;
  const sbl_storage *b = &rows->b;
  uint64_t count = 0;
  for (uint64_t e = sbl_offset(a, row); e < sbl_offset(a, row + 1); e++)
    count += sbl_offset(b, a->indices[e] + 1UL) - sbl_offset(b, a->indices[e]);
  SBL_TRY(sbl_sortable_resize(&rows->terms, rows->pool, count, true));
  count = 0;
  for (uint64_t e = sbl_offset(a, row); e < sbl_offset(a, row + 1); e++)
    for (uint64_t f = sbl_offset(b, a->indices[e]); f < sbl_offset(b, a->indices[e] + 1UL); f++) {
      rows->terms.keys[count] = b->indices[f];
      rows->terms.values[count++] =
          sbl_real(a->values, a->dtype, e) * sbl_real(b->values, b->dtype, f);
    }
  SBL_TRY(sbl_radix_sort(&rows->terms, 0, 31));
  return sbl_cancel_status();
}

typedef struct {
  uint64_t column, first, end; // its terms
  double sum, magnitude;
} entry;

// `found` starts as zeros.
static bool next_entry(const sbl_sortable *terms, entry *found) {
  if (found->end == terms->count) return false;
  *found = (entry){terms->keys[found->end], found->end, found->end};
  for (; found->end < terms->count && terms->keys[found->end] == found->column; found->end++) {
    found->sum += terms->values[found->end];
    found->magnitude += fabs(terms->values[found->end]);
  }
  return true;
}

sbl_status sbl_spgemm_reference(void *context) {
  sbl_spgemm_job *job = context;
  sbl_storage *out = &job->on.out;
  expansion rows;
  uint64_t *lengths = NULL;
  SBL_TRY(sbl_spgemm_count_products(job, NULL));
  SBL_TRY(begin(job, &rows));
  SBL_TRY(SBL_NEW(job->base.pool, lengths, rows.a.rows + 1));
  for (uint64_t row = 0; row < rows.a.rows; row++) {
    SBL_TRY(expand_row(&rows, row));
    for (entry found = {0}; next_entry(&rows.terms, &found);)
      lengths[row]++;
  }
  SBL_TRY(sbl_csr_with_lengths(job->base.pool, &rows.a, rows.a.rows, rows.b.columns, lengths, out));
  for (uint64_t row = 0, e = 0; row < rows.a.rows; row++) {
    SBL_TRY(expand_row(&rows, row));
    for (entry found = {0}; next_entry(&rows.terms, &found); e++) {
      out->indices[e] = (uint32_t)found.column;
      sbl_set_real(out->values, out->dtype, e, found.sum);
    }
  }
  return SBL_OK;
}

sbl_status sbl_spgemm_verify(void *context) {
  sbl_spgemm_job *job = context;
  expansion rows;
  sbl_storage out;
  SBL_TRY(begin(job, &rows));
  SBL_TRY(sbl_storage_on(rows.pool, job->on.out, SBL_CPU, &out));
  for (uint64_t row = 0; row < out.rows; row++) {
    SBL_TRY(expand_row(&rows, row));
    uint64_t e = sbl_offset(&out, row);
    uint64_t end = sbl_offset(&out, row + 1);
    bool agrees = true;
    for (entry found = {0}; agrees && next_entry(&rows.terms, &found); e++) {
      agrees = e < end && out.indices[e] == found.column;
      if (agrees)
        SBL_TRY(sbl_verify_element(
            job->base.kernel_used, &out, e, row, found.column,
            (sbl_exact_sum){found.sum, found.magnitude, found.end - found.first + 2},
            &job->base.error));
    }
    if (!agrees || e != end)
      return sbl_fail(SBL_VERIFY, "kernel %s has other columns in row %lu than the reference",
                      job->base.kernel_used, row + 1);
  }
  return SBL_OK;
}
