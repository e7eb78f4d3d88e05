// SpGEMM's launches.
#include "core/integers.h"
#include "cuda/launch.h"
#include "sparse/parts.h"
#include "sparse/product/product.h"
#include "sparse/spgemm/spgemm.h"

static sbl_status find_kernels(sbl_dtype dtype, CUfunction *by_warps, CUfunction *by_blocks) {
  SBL_TRY(sbl_cuda_find("spgemm", "spgemm_warps", sbl_dtype_names[dtype], by_warps));
  return sbl_cuda_find("spgemm", "spgemm_blocks", sbl_dtype_names[dtype], by_blocks);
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
  return find_kernels(((sbl_spgemm_job *)job)->on.a.dtype, &unused, &unused);
}

static sbl_status multiply(sbl_spgemm_job *job, uint64_t most_for_a_warp) {
  sbl_spgemm_args *on = &job->on;
  sbl_pool *scratch = job->base.scratch;
  CUfunction by_warps = NULL;
  CUfunction by_blocks = NULL;
  uint64_t most = 0;
  uint32_t blocks = 0;
  uint32_t warp_blocks = (uint32_t)sbl_divide_up(on->a.rows, SBL_SPGEMM_BLOCK / SBL_WARP);
  SBL_TRY(find_kernels(on->a.dtype, &by_warps, &by_blocks));
  SBL_TRY(sbl_spgemm_count_products(job, &most));
  on->most_for_a_warp = most_for_a_warp;
  SBL_TRY(SBL_NEW_ON(scratch, SBL_CUDA, on->lengths, on->a.rows + 1));
  if (most > most_for_a_warp) {
    SBL_TRY(sbl_cuda_resident_blocks(by_blocks, SBL_SPGEMM_BLOCK, &blocks));
    SBL_TRY(SBL_NEW_ON(scratch, SBL_CUDA, on->listed, on->a.rows));
    SBL_TRY(sbl_allocate_zeroed(scratch, SBL_CUDA, 3, sizeof *on->tickets, &on->tickets));
  }
  SBL_TRY(sbl_cuda_launch(by_warps, warp_blocks, SBL_SPGEMM_BLOCK, on));
  SBL_TRY(sbl_cuda_launch(by_blocks, blocks, SBL_SPGEMM_BLOCK, on));
  SBL_TRY(sbl_spgemm_make_output(job, &most));

  // The blocks' sums take at most a quarter as much as the result, or 8 MiB.
  on->sums_a_block = sbl_clamp(most, 1, SBL_WINDOW_COLUMNS);
  blocks = (uint32_t)sbl_min(blocks, sbl_max(on->out.entries / 4, 1 << 20) / on->sums_a_block);
  SBL_TRY(SBL_NEW_ON(scratch, SBL_CUDA, on->sums, blocks * on->sums_a_block));
  SBL_TRY(sbl_cuda_launch(by_warps, warp_blocks, SBL_SPGEMM_BLOCK, on));
  return sbl_cuda_launch(by_blocks, blocks, SBL_SPGEMM_BLOCK, on);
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
