// SpGEMM's launches.
#include "core/integers.h"
#include "cuda/launch.h"
#include "sparse/parts.h"
#include "sparse/product/product.h"
#include "sparse/spgemm/spgemm.h"

enum { THREADS, WARPS, BLOCKS, TIERS };

typedef struct {
  CUfunction kernels[TIERS];
  uint32_t grids[TIERS];
} launches;

static sbl_status find_kernels(sbl_dtype dtype, launches *found) {
  static const char *const names[] = {"spgemm_threads", "spgemm_warps", "spgemm_blocks"};
  for (int tier = 0; tier < TIERS; tier++) {
    SBL_TRY(sbl_cuda_find("spgemm", names[tier], sbl_dtype_names[dtype], &found->kernels[tier]));
    SBL_TRY(sbl_cuda_resident_blocks(found->kernels[tier], SBL_SPGEMM_BLOCK, &found->grids[tier]));
  }
  return SBL_OK;
}

static sbl_status launch_all(const launches *planned, const sbl_spgemm_args *on) {
  for (int tier = 0; tier < TIERS; tier++)
    SBL_TRY(sbl_cuda_launch(planned->kernels[tier], planned->grids[tier], SBL_SPGEMM_BLOCK, on));
  return SBL_OK;
}

// Finding a kernel loads its code, which a timing should not pay for.
sbl_status sbl_spgemm_prepare_cuda(void *job) {
  static const char *const helpers[][2] = {{"spgemm", "spgemm_count_products"},
                                           {"fold", "fold_rows"},
                                           {"scan", "scan_totals"},
                                           {"scan", "scan_tiles"},
                                           {"sparse", "sparse_move_offsets"}};
  CUfunction unused = NULL;
  for (size_t i = 0; i < SBL_COUNT(helpers); i++)
    SBL_TRY(sbl_cuda_find(helpers[i][0], helpers[i][1], NULL, &unused));
  return find_kernels(((sbl_spgemm_job *)job)->on.a.dtype, &(launches){0});
}

static sbl_status multiply(sbl_spgemm_job *job, uint64_t most_for_a_warp) {
  sbl_spgemm_args *on = &job->on;
  sbl_pool *scratch = job->base.scratch;
  launches planned;
  uint64_t most = 0;
  SBL_TRY(find_kernels(on->a.dtype, &planned));
  SBL_TRY(sbl_spgemm_count_products(job, &most));
  on->most_for_a_warp = most_for_a_warp;
  planned.grids[THREADS] = (uint32_t)sbl_divide_up(on->a.rows, SBL_SPGEMM_BLOCK);
  planned.grids[WARPS] = (uint32_t)sbl_min(planned.grids[WARPS],
                                           sbl_divide_up(on->a.rows, SBL_SPGEMM_BLOCK / SBL_WARP));
  if (most <= most_for_a_warp) planned.grids[BLOCKS] = 0;
  SBL_TRY(SBL_NEW_ON(scratch, SBL_CUDA, on->lengths, on->a.rows + 1));
  SBL_TRY(SBL_NEW_ON(scratch, SBL_CUDA, on->listed, on->a.rows));
  SBL_TRY(sbl_allocate_zeroed(scratch, SBL_CUDA, SBL_TICKETS, sizeof *on->tickets, &on->tickets));
  SBL_TRY(launch_all(&planned, on));
  SBL_TRY(sbl_spgemm_make_output(job, &most));

  // The blocks' sums take at most a quarter as much as the result, or 8 MiB.
  on->sums_a_block = sbl_clamp(most, 1, SBL_WINDOW_COLUMNS);
  planned.grids[BLOCKS] = (uint32_t)sbl_min(
      planned.grids[BLOCKS], sbl_max(on->out.entries / 4, 1 << 20) / on->sums_a_block);
  SBL_TRY(SBL_NEW_ON(scratch, SBL_CUDA, on->sums, planned.grids[BLOCKS] * on->sums_a_block));
  return launch_all(&planned, on);
}

sbl_status sbl_spgemm_binned(void *job) {
  return multiply(job, SBL_WARP_PRODUCTS);
}

sbl_status sbl_spgemm_bitmap(void *job) {
  return multiply(job, 0);
}

sbl_status sbl_spgemm_cusparse(void *context) {
  sbl_spgemm_job *job = context;
  sbl_spgemm_args *on = &job->on;
  if (!on->a.entries || !on->b.entries)
    return sbl_csr_new(job->base.pool, &on->a, on->a.rows, on->b.columns, 0, &on->out);
  sbl_cusparse_matrix a;
  sbl_cusparse_matrix b;
  sbl_cusparse_matrix made;
  SBL_TRY(sbl_cusparse_view(job->base.scratch, on->a, &a));
  SBL_TRY(sbl_cusparse_view(job->base.scratch, on->b, &b));
  SBL_TRY(sbl_cusparse_spgemm(job->base.pool, job->base.scratch, &a, &b, &made));
  on->out = on->a;
  on->out.columns = made.columns;
  on->out.entries = made.entries;
  on->out.offsets = made.offsets;
  on->out.indices = made.indices;
  on->out.values = made.values;
  return SBL_OK;
}
