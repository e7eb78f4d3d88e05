// The product's launches.
#include "core/integers.h"
#include "sparse/convert_steps.h"
#include "sparse/product/plan.h"

enum { PACK_BYTES = 16, LEAST_SPMM_PIECE = 32, MOST_SPMM_PIECE = 256, WANTED_THREADS = 1 << 19 };

static unsigned power_of_two_from(uint64_t value) {
  return 1U << sbl_bit_width(sbl_max(value, 1) - 1);
}

static sbl_status find_kernel(sbl_product_plan *plan, const char *name) {
  return sbl_cuda_find("product", name, sbl_dtype_names[plan->args.a.dtype], &plan->function);
}

// Every dense array starts a buffer of its own, so its rows are aligned if their length is.
static sbl_status plan_spmm(sbl_product_plan *plan) {
  uint64_t row_bytes = plan->args.width * sbl_dtype_bytes(plan->args.a.dtype);
  bool is_packed = row_bytes % PACK_BYTES == 0;
  uint64_t packs = is_packed ? row_bytes / PACK_BYTES : plan->args.width;
  if (packs > INT32_MAX) return sbl_fail(SBL_ARGUMENT, "SpMM is limited to 2^31 - 1 columns");
  plan->args.lanes =
      packs < SBL_WARP ? power_of_two_from(packs) : (unsigned)sbl_round_up(packs, SBL_WARP);
  return find_kernel(plan, is_packed ? "spmm_packed" : "spmm_single");
}

sbl_status sbl_product_build_cuda_rows(sbl_product_plan *plan, sbl_product_operands operands,
                                       sbl_pool *scratch) {
  (void)scratch;
  plan->args.work.items = operands.a.rows;
  if (plan->args.width > 1) return plan_spmm(plan);
  plan->args.lanes = power_of_two_from(sbl_min(operands.a.entries / operands.a.rows / 2, SBL_WARP));
  return find_kernel(plan, "spmv_rows");
}

sbl_status sbl_product_build_cuda_pieces(sbl_product_plan *plan, sbl_product_operands operands,
                                         sbl_pool *scratch) {
  (void)scratch;
  sbl_product_args *args = &plan->args;
  uint64_t grain = SBL_BLOCK_STEPS;
  args->lanes = SBL_PRODUCT_BLOCK;
  SBL_TRY(args->width == 1 ? find_kernel(plan, "spmv_balanced") : plan_spmm(plan));
  if (args->width > 1)
    grain = sbl_clamp(sbl_path_length(&operands.a) / (WANTED_THREADS / args->lanes + 1),
                      LEAST_SPMM_PIECE, MOST_SPMM_PIECE);
  SBL_TRY(sbl_product_cut_path(plan, grain));
  args->work.items = sbl_piece_count(args->path);
  CUfunction unused = NULL; // finding it loads its code, which a timing should not pay for
  return sbl_cuda_find("product", "product_add_carries", NULL, &unused);
}

sbl_status sbl_product_cuda(void *job) {
  const sbl_product_plan *plan = sbl_plan_of(job);
  const sbl_product_args *args = &plan->args;
  uint64_t blocks = sbl_divide_up(args->work.items * args->lanes, SBL_PRODUCT_BLOCK);
  if (blocks > SBL_MAX_GRID) return sbl_fail(SBL_UNSUPPORTED, "the product exceeds one launch");
  SBL_TRY(sbl_cuda_launch(plan->function, (uint32_t)blocks, SBL_PRODUCT_BLOCK, args));
  return args->first_rows ? sbl_product_add_carries(plan) : SBL_OK;
}

static void free_cusparse(void *product) {
  sbl_cusparse_product_free(product);
}

// cuSPARSE wants the offsets and the indices of one width.
sbl_status sbl_plan_cusparse(sbl_pool *pool, sbl_product_operands operands,
                             sbl_cusparse_product *product) {
  const sbl_storage *a = &operands.a;
  if (a->entries == 0) return SBL_OK;
  SBL_TRY(sbl_defer(pool, free_cusparse, product));
  sbl_cusparse_matrix matrix = {a->rows,    a->columns, a->entries, a->offsets,
                                a->indices, a->values,  a->wide,    a->dtype == SBL_F64};
  if (a->wide) {
    sbl_indices_args widening = {.work = sbl_each(SBL_CUDA, a->entries), .from = a->indices};
    SBL_TRY(SBL_NEW_ON(pool, SBL_CUDA, widening.wide, a->entries));
    SBL_TRY(sparse_copy_indices(SBL_CUDA, widening));
    matrix.indices = widening.wide;
  }
  return sbl_cusparse_product_prepare(product, &matrix, operands.b.columns, operands.b.values,
                                      operands.out.values, pool);
}

sbl_status sbl_product_build_cusparse(sbl_product_plan *plan, sbl_product_operands operands,
                                      sbl_pool *scratch) {
  (void)scratch;
  return sbl_plan_cusparse(&plan->form.pool, operands, &plan->cusparse);
}

sbl_status sbl_product_cusparse(void *job) {
  const sbl_product_plan *plan = sbl_plan_of(job);
  const sbl_product_args *args = &plan->args;
  if (args->a.entries == 0)
    return sbl_zero(args->out, SBL_CUDA,
                    args->a.rows * args->width * sbl_dtype_bytes(args->a.dtype));
  return sbl_cusparse_multiply(&plan->cusparse, (void *)args->b, args->out);
}
