// From one storage type to another.
#include "array/dense.h"
#include "parallel/scan.h"
#include "sparse/parts.h"

static sbl_status to_dense(sbl_pool *pool, sbl_storage a, sbl_storage *result) {
  SBL_TRY(sbl_dense_zeros(pool, sbl_shape_of(&a), a.dtype, a.device, result));
  return sbl_scatter(SBL_REPLACE, a, *result);
}

static sbl_status to_csr(sbl_pool *pool, sbl_storage a, sbl_storage *result) {
  SBL_TRY(sbl_filter(pool, (sbl_filter_args){.from = a, .drops_zeros = true}, result));
  if (!sbl_lists_rows(&a)) return SBL_OK;
  return sbl_spread_rows(pool, *result, a.indices, a.rows, result);
}

static sbl_status to_row_sparse(sbl_pool *pool, sbl_storage a, sbl_storage *result) {
  sbl_mark_args args = {.work = sbl_entry_work(&a), .from = a};
  uint64_t lines = 0;
  SBL_TRY(sbl_allocate_zeroed(pool, a.device, a.lines + 1, sizeof *args.marks, &args.marks));
  SBL_TRY(sparse_mark_lines(a.device, args));
  SBL_TRY(sbl_scan(pool, a.device, args.marks, a.lines + 1, &lines));
  SBL_TRY(SBL_NEW_ON(pool, a.device, args.ids, lines));
  args.work = sbl_each(a.device, a.lines);
  SBL_TRY(sparse_list_marked(a.device, args));
  sbl_release(pool, args.marks);
  SBL_TRY(sbl_row_sparse_zeros(pool, &a, args.ids, lines, result));
  return sbl_scatter(SBL_REPLACE, a, *result);
}

sbl_status sbl_tostype(sbl_pool *pool, sbl_storage a, sbl_stype stype, sbl_storage *result) {
  *result = a;
  if (stype == a.stype) return SBL_OK;
  if (stype != SBL_DENSE) SBL_TRY(sbl_check_sparse_form(sbl_shape_of(&a), a.dtype));
  switch (stype) {
    case SBL_DENSE: return to_dense(pool, a, result);
    case SBL_CSR: return to_csr(pool, a, result);
    case SBL_ROW_SPARSE: return to_row_sparse(pool, a, result);
  }
  __builtin_unreachable();
}

sbl_status sbl_prune(sbl_pool *pool, sbl_storage a, sbl_storage *result) {
  switch (a.stype) {
    case SBL_CSR: return to_csr(pool, a, result);
    case SBL_ROW_SPARSE: return to_row_sparse(pool, a, result);
    case SBL_DENSE: break;
  }
  return sbl_fail(SBL_ARGUMENT, "prune is for sparse arrays; tostype drops a dense one's zeros");
}
