// The table of kernels, and all that they have in common.
#include "core/cancel.h"
#include "core/clock.h"
#include "core/kernel_table.h"
#include "core/threads.h"
#include "cuda/stopwatch.h"
#include "sparse/product_plan.h"

#include <string.h>

typedef struct sbl_product_kernel {
  const char *name;
  sbl_device device;
  bool only_for_vectors;
  sbl_product_prepare *prepare; // may be NULL
  sbl_product_run *run;
} kernel;

// clang-format off
static const kernel kernels[] = {
  {"rows",     SBL_CPU,  false, NULL,                            sbl_product_cpu_rows},
  {"balanced", SBL_CPU,  false, sbl_product_prepare_cpu_pieces,  sbl_product_cpu_balanced},
  {"tiled",    SBL_CPU,  true,  sbl_product_prepare_tiles,       sbl_product_cpu_tiled},
  {"diagonals", SBL_CPU, true,  sbl_product_prepare_diagonals,   sbl_product_cpu_diagonals},
  {"rows",     SBL_CUDA, false, sbl_product_prepare_cuda_rows,   sbl_product_cuda},
  {"balanced", SBL_CUDA, false, sbl_product_prepare_cuda_pieces, sbl_product_cuda},
  {"cusparse", SBL_CUDA, false, sbl_product_prepare_cusparse,    sbl_product_cusparse},
};
// clang-format on

const char *const *sbl_product_kernel_names(void) {
  static const char *names[SBL_COUNT(kernels) + 3];
  return sbl_list_kernels(SBL_KERNEL_TABLE(kernels), names);
}

static const kernel *find_kernel(const char *name, sbl_device device, bool for_vectors) {
  const kernel *found = sbl_find_kernel(SBL_KERNEL_TABLE(kernels), name, device);
  return found && (for_vectors || !found->only_for_vectors) ? found : NULL;
}

bool sbl_product_has_kernel(const char *name, sbl_device device, bool for_vectors) {
  const kernel *found = find_kernel(name, device, for_vectors);
  if (found && found->run == sbl_product_cusparse) return sbl_cusparse_open() != SBL_UNSUPPORTED;
  return found || sbl_is_common_kernel(name);
}

sbl_status sbl_product_cut_path(sbl_product_plan *plan, uint64_t grain) {
  sbl_product_args *args = &plan->args;
  sbl_device device = args->a.device;
  size_t carry_bytes = args->width * sbl_dtype_bytes(args->a.dtype);
  uint64_t most_pieces = (sbl_storage_bytes(&args->a) / 16 + (1 << 19)) / carry_bytes + 1;
  uint64_t length = sbl_path_length(&args->a);
  args->path = (sbl_work){length, sbl_max(grain, sbl_divide_up(length, most_pieces))};
  uint64_t pieces = sbl_piece_count(args->path);
  SBL_TRY(SBL_NEW_ON(&plan->pool, device, args->first_rows, pieces + 1));
  SBL_TRY(sbl_allocate(&plan->pool, device, pieces, carry_bytes, &args->carries));
  args->work = (sbl_work){pieces + 1, device == SBL_CPU ? 512 : 1};
  return product_find_rows(device, *args);
}

sbl_status sbl_product_add_carries(const sbl_product_plan *plan) {
  sbl_product_args args = plan->args;
  uint64_t pieces = sbl_piece_count(args.path);
  args.work = sbl_each(args.a.device, pieces * args.width);
  return pieces > 1 ? product_add_carries(args.a.device, args) : SBL_OK;
}

static size_t plan_bytes(const sbl_cache *cache) {
  return ((const sbl_product_plan *)cache)->pool.bytes;
}

static void release_plan(sbl_cache *cache) {
  sbl_product_plan *plan = (sbl_product_plan *)cache;
  sbl_cusparse_product_free(&plan->cusparse);
  sbl_pool pool = plan->pool; // the plan itself is in it
  sbl_pool_free(&pool);
}

static sbl_status make_plan(const kernel *chosen, sbl_product_operands operands,
                            sbl_cache **cache) {
  sbl_cache_drop(cache);
  double start = sbl_now();
  sbl_pool pool = {0};
  sbl_product_plan *plan = NULL;
  SBL_TRY(SBL_NEW(&pool, plan, 1));
  *plan = (sbl_product_plan){.cache = {plan_bytes, release_plan},
                             .pool = pool,
                             .kernel = chosen,
                             .threads = sbl_threads(),
                             .args = {.a = operands.a,
                                      .width = operands.b.columns,
                                      .b = operands.b.values,
                                      .out = operands.out.values}};
  *cache = &plan->cache;
  sbl_pool scratch = {0};
  sbl_status status = chosen->prepare ? chosen->prepare(plan, operands, &scratch) : SBL_OK;
  sbl_pool_free(&scratch);
  if (status == SBL_OK) status = sbl_cancel_status();
  if (status == SBL_OK && chosen->device != SBL_CPU) status = sbl_synchronize();
  plan->seconds = sbl_now() - start;
  if (status != SBL_OK) sbl_cache_drop(cache);
  return status;
}

sbl_status sbl_multiply(sbl_storage a, sbl_storage b, sbl_storage out) {
  if (out.entries == 0) return SBL_OK;
  const kernel *balanced = find_kernel("balanced", a.device, true);
  sbl_cache *plan = NULL;
  int team = sbl_threads();
  sbl_set_threads(sbl_team_for(sbl_path_length(&a) * b.columns));
  sbl_status status = make_plan(balanced, (sbl_product_operands){a, b, out}, &plan);
  if (status == SBL_OK) status = balanced->run((sbl_product_plan *)plan);
  sbl_set_threads(team);
  sbl_cache_drop(&plan);
  return status;
}

// A tile holds whole rows, so there must be enough of them to share out.
static const char *choose_kernel(const sbl_storage *a, uint64_t width) {
  if (a->device != SBL_CPU || width != 1) return "balanced";
  if (sbl_diagonals_pay(a)) return "diagonals";
  if (!sbl_tiles_pay(a, a->dtype)) return "balanced";
  uint64_t share = a->entries / 2 / sbl_threads();
  for (uint64_t at = 0; at < a->entries; at += sbl_max(share / 2, 1)) {
    uint64_t row = sbl_place_at(a, at).line;
    if (sbl_offset(a, row + 1) - sbl_offset(a, row) > share) return "balanced";
  }
  return "tiled";
}

static sbl_status time_kernel(const kernel *chosen, sbl_product_operands operands,
                              sbl_cache **cache, sbl_product_result *result) {
  if (chosen->run == sbl_product_cusparse) SBL_TRY(sbl_cusparse_open()); // no part of the set-up
  sbl_product_plan *plan = (sbl_product_plan *)*cache;
  if (!plan || plan->kernel != chosen || plan->args.width != operands.b.columns ||
      plan->threads != sbl_threads())
    SBL_TRY(make_plan(chosen, operands, cache));
  plan = (sbl_product_plan *)*cache;
  plan->args.b = operands.b.values;
  plan->args.out = operands.out.values;
  result->setup_seconds = plan->seconds;

  sbl_stopwatch watch = {.device = chosen->device};
  if (chosen->device == SBL_CPU) sbl_wake_threads();
  SBL_TRY(sbl_stopwatch_lap(&watch, NULL));
  SBL_TRY(chosen->run(plan));
  SBL_TRY(sbl_stopwatch_lap(&watch, &result->seconds));
  return sbl_stopwatch_settle(&watch);
}

sbl_status sbl_measure_product(sbl_product_operands operands, sbl_cache **cache, const char *name,
                               bool verify, sbl_product_result *result) {
  sbl_device device = operands.a.device;
  uint64_t width = operands.b.columns;
  if (strcmp(name, "auto") == 0) name = choose_kernel(&operands.a, width);
  bool is_reference = strcmp(name, "reference") == 0;
  const kernel *chosen = find_kernel(name, device, width == 1);
  if (!chosen && !is_reference)
    return sbl_fail(SBL_UNSUPPORTED, "there is no %s kernel \"%s\" on %s",
                    width == 1 ? "SpMV" : "SpMM", name, sbl_device_names[device]);
  *result = (sbl_product_result){.kernel_used = name, .device = chosen ? device : SBL_CPU};
  if (operands.out.entries == 0) return SBL_OK;

  sbl_pool pool = {0};
  int team = sbl_threads();
  sbl_set_threads(sbl_team_for(sbl_path_length(&operands.a) * width));
  sbl_status status = chosen ? time_kernel(chosen, operands, cache, result)
                             : sbl_product_reference(&pool, operands, &result->seconds);
  sbl_set_threads(team);
  sbl_pool_free(&pool);
  if (status == SBL_OK && verify) status = sbl_product_verify(&pool, operands, result);
  sbl_pool_free(&pool);
  return status;
}
