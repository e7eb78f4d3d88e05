// Gustavson's algorithm (1978): a row of the result is the sum of the rows of `b` that a row of `a`
// names. A first pass counts each row's entries, so the result is allocated at its exact size, and
// a second fills it. The kernels differ in the accumulator that joins the products of one column.
#include "sparse/spgemm/spgemm.h"

#include "array/fold.h"
#include "core/integers.h"
#include "core/size.h"
#include "core/threads.h"
#include "sparse/parts.h"
#include "sparse/product/product.h"

static sbl_status fold_counts(const sbl_storage *a, uint64_t *by_row, sbl_fold fold,
                              uint64_t *result) {
  sbl_storage counts = sbl_dense_view(sbl_vector_shape(a->rows), SBL_I64, a->device, by_row);
  sbl_scalar found = {0};
  if (a->rows) SBL_TRY(sbl_array_fold(&counts, fold, &found));
  *result = (uint64_t)found.integer;
  return SBL_OK;
}

static sbl_status count_products(sbl_spgemm_args *on, bool takes_longest, uint64_t *total) {
  on->takes_longest = takes_longest;
  on->work = (sbl_work){on->a.rows, on->a.device == SBL_CPU ? 2048 : 1};
  SBL_TRY(spgemm_count_products(on->a.device, *on));
  return fold_counts(&on->a, on->products, SBL_FOLD_SUM, total);
}

static sbl_status check_room(const sbl_storage *a, uint64_t entries, const char *how_exact) {
  uint64_t entry_bytes = sizeof *a->indices + sbl_dtype_bytes(a->dtype);
  if (sbl_memory_check(a->device, sbl_min(entries, SIZE_MAX / 16) * entry_bytes) == SBL_OK)
    return SBL_OK;
  return sbl_fail(SBL_OOM, "%s; the product has %s%lu entries", sbl_message(), how_exact, entries);
}

// Counting a result that is far too large could take hours, so a quick lower bound comes first.
sbl_status sbl_spgemm_count_products(sbl_spgemm_job *job, uint64_t *most_in_a_row) {
  sbl_spgemm_args *on = &job->on;
  SBL_TRY(SBL_NEW_UNWRITTEN(job->base.scratch, on->a.device, on->products, on->a.rows + 1));
  SBL_TRY(count_products(on, false, &job->products));
  if (job->products > sbl_memory_room(on->a.device) / 12) {
    uint64_t least = 0;
    SBL_TRY(count_products(on, true, &least));
    SBL_TRY(check_room(&on->a, least, "at least "));
    SBL_TRY(count_products(on, false, &job->products));
  }
  return most_in_a_row ? fold_counts(&on->a, on->products, SBL_FOLD_MAX, most_in_a_row) : SBL_OK;
}

sbl_status sbl_spgemm_make_output(sbl_spgemm_job *job, uint64_t *longest_row) {
  sbl_spgemm_args *on = &job->on;
  uint64_t entries = 0;
  SBL_TRY(fold_counts(&on->a, on->lengths, SBL_FOLD_MAX, longest_row));
  if (job->products > sbl_memory_room(on->a.device) / 12) {
    SBL_TRY(fold_counts(&on->a, on->lengths, SBL_FOLD_SUM, &entries));
    SBL_TRY(check_room(&on->a, entries, ""));
  }
  sbl_move(job->base.pool, job->base.scratch, on->lengths);
  return sbl_csr_with_lengths(job->base.pool, &on->a, on->a.rows, on->b.columns, on->lengths,
                              &on->out);
}

// clang-format off
static const sbl_kernel kernels[] = {
  {"auto",      SBL_CPU,    ""},
  {"auto",      SBL_CUDA,   ""},
  {"reference", SBL_SERIAL, "", NULL, sbl_spgemm_reference},
  {"dense",     SBL_CPU,    "", NULL, sbl_spgemm_dense},
  {"hash",      SBL_CPU,    "", NULL, sbl_spgemm_hash},
  {"binned",    SBL_CUDA,   "", sbl_spgemm_prepare_cuda, sbl_spgemm_binned},
  {"bitmap",    SBL_CUDA,   "", sbl_spgemm_prepare_cuda, sbl_spgemm_bitmap},
  {"cusparse",  SBL_CUDA,   "", NULL, sbl_spgemm_cusparse, sbl_has_cusparse},
  {0}};
// clang-format on

// As if the rows of `b` were all of one length.
static uint64_t likely_products(const sbl_spgemm_args *on) {
  return (uint64_t)fmin(
      (double)on->a.entries * (double)on->b.entries / (double)sbl_max(on->b.rows, 1), 1e18);
}

static sbl_cost cost(const void *context) {
  const sbl_spgemm_job *job = context;
  const sbl_spgemm_args *on = &job->on;
  return (sbl_cost){
      8 * (likely_products(on) + sbl_merge_path_length(&on->a)), 2 * (double)job->products,
      sbl_storage_bytes(&on->a) + sbl_storage_bytes(&on->b) + sbl_storage_bytes(&on->out)};
}

// `dense` has a word for each column and thread, which must be small beside the work.
static sbl_status choose(void *context) {
  sbl_spgemm_job *job = context;
  bool is_wide = job->on.b.columns * sbl_threads() > likely_products(&job->on) / 2 + (1 << 14);
  job->base.kernel = sbl_find_kernel(&sbl_spgemm,
                                     job->base.device == SBL_CUDA ? "binned"
                                     : is_wide                    ? "hash"
                                                                  : "dense",
                                     job->base.device);
  return SBL_OK;
}

static sbl_status finish(void *context) {
  sbl_spgemm_job *job = context;
  if (!job->products) SBL_TRY(sbl_spgemm_count_products(job, NULL));
  return sbl_storage_on(job->base.pool, job->on.out, job->base.device, &job->on.out);
}

static const sbl_named_field option_table[] = {{0}};

static const sbl_named_field result_table[] = {
    {"output", SBL_PLACE(sbl_spgemm_job, on.out), SBL_ARRAY},
    {SBL_FIELD_OF(sbl_spgemm_job, products), SBL_INTEGER},
    {"flops", SBL_PLACE(sbl_job, rate), SBL_NUMBER},
    SBL_TRAFFIC_RESULTS,
    {0}};

const sbl_operation sbl_spgemm = {.name = "spgemm",
                                  .title = "SpGEMM",
                                  .options = option_table,
                                  .results = result_table,
                                  .kernels = kernels,
                                  .cost = cost,
                                  .choose = choose,
                                  .finish = finish,
                                  .verify = sbl_spgemm_verify};

sbl_status sbl_multiply_csr_by_csr(sbl_pool *pool, sbl_storage a, sbl_storage b,
                                   sbl_storage *result) {
  sbl_spgemm_job job = {{&sbl_spgemm, .device = a.device, .pool = pool, .scratch = pool},
                        {.a = a, .b = b}};
  int team = sbl_threads();
  sbl_set_threads(sbl_team_for(cost(&job).terms));
  choose(&job);
  sbl_status status = job.base.kernel->run(&job);
  sbl_set_threads(team);
  *result = job.on.out;
  return status;
}
