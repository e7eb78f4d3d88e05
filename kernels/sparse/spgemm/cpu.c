// SpGEMM on OpenMP, row by row (Gustavson, 1978). `dense` finds a column's slot in an array (the
// sparse accumulator of Gilbert, Moler and Schreiber, 1992), and `hash` in a table of the row's own
// size (Nagasaka et al., 2018).
#include "core/cancel.h"
#include "core/integers.h"
#include "core/simd.h"
#include "core/threads.h"
#include "sparse/spgemm/loops.h"
#include "sparse/spgemm/spgemm.h"

SBL_SIMD_TABLE(sbl_spgemm_loops, sbl_spgemm_loop_tables);

// `most` is the most columns that a row can have.
static sbl_status make_room(sbl_pool *pool, const sbl_spgemm_args *on, bool hashes, uint64_t most,
                            sbl_accumulator *room) {
  SBL_TRY(SBL_NEW(pool, room->marks, hashes ? 2 * sbl_table_buckets(most) : on->b.columns));
  if (!on->out.offsets) return SBL_OK;
  if (!hashes) SBL_TRY(SBL_NEW(pool, room->bitmap, on->b.columns / 64 + 1));
  SBL_TRY(SBL_NEW(pool, room->columns, most + SBL_SLOT_PADDING));
  SBL_TRY(SBL_NEW(pool, room->sums, most + SBL_SLOT_PADDING));
  SBL_TRY(SBL_NEW(pool, room->keys, most));
  return SBL_NEW(pool, room->spare_keys, most);
}

static sbl_status for_rows(const sbl_spgemm_job *job, sbl_spgemm_loop *loop, bool hashes,
                           uint64_t most) {
  enum { CHUNK_PRODUCTS = 1 << 18 };
  const uint64_t rows = job->on.a.rows;
  const uint64_t chunk =
      sbl_clamp(rows / (job->products / CHUNK_PRODUCTS + 1), 1, rows / 16 / sbl_threads() + 1);
  _Atomic sbl_status status = SBL_OK;
#pragma omp parallel num_threads((int)sbl_clamp(rows, 1, sbl_threads()))
  {
    sbl_pool pool = {0};
    sbl_accumulator room = {.base = 1, .has_few_new = job->products > 8 * job->on.out.entries};
    sbl_keep_failure(&status, make_room(&pool, &job->on, hashes, most, &room));
#pragma omp for schedule(dynamic) nowait
    for (uint64_t first = 0; first < rows; first += chunk)
      if (status == SBL_OK) loop(&job->on, &room, first, sbl_min(first + chunk, rows));
    sbl_pool_free(&pool);
  }
  return status == SBL_OK ? sbl_cancel_status() : status;
}

static sbl_status multiply(sbl_spgemm_job *job, bool hashes) {
  const sbl_spgemm_loops *loops =
      sbl_spgemm_loop_tables[sbl_simd_level()][job->on.a.dtype == SBL_F64];
  uint64_t most = 0;
  SBL_TRY(sbl_spgemm_count_products(job, &most));
  job->on.lengths = job->on.products;
  SBL_TRY(for_rows(job, loops->count[hashes], hashes, sbl_min(most, job->on.b.columns)));
  SBL_TRY(sbl_spgemm_make_output(job, &most));
  return for_rows(job, loops->fill[hashes], hashes, most);
}

sbl_status sbl_spgemm_dense(void *job) {
  return multiply(job, false);
}

sbl_status sbl_spgemm_hash(void *job) {
  return multiply(job, true);
}
