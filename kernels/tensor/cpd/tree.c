// Building a dimension tree. A group's tuples are numbered in BLCO's order, which keeps their rows
// near each other in every mode, and makes the tree the same for any number of threads.
#include "tensor/cpd/tree.h"

#include "core/cancel.h"
#include "core/integers.h"
#include "core/threads.h"
#include "parallel/atomics.h"
#include "sparse/assemble.h"
#include "sparse/sparse.h"

size_t sbl_tuple_codes(const sbl_tensor *tensor, sbl_mode_group group, uint64_t batch,
                       uint64_t *codes) {
  uint64_t first = batch * SBL_TUPLE_BATCH;
  uint64_t count = sbl_min(SBL_TUPLE_BATCH, tensor->blco.count - first);
  uint64_t indices[SBL_TUPLE_BATCH];
  sbl_tensor_indices(tensor, group.first, first, first + count, 0, codes);
  for (int member = 1, at = 0; member < group.count; member++) {
    at += sbl_bit_width(tensor->dims[sbl_group_mode(tensor, group, member - 1)] - 1);
    sbl_tensor_indices(tensor, sbl_group_mode(tensor, group, member), first, first + count, 0,
                       indices);
#pragma omp simd
    for (uint64_t i = 0; i < count; i++)
      codes[i] |= indices[i] << at;
  }
  return count;
}

enum { FEW_TUPLES = 1 << 12 };

// A hash table of a group's tuples, with linear probing.
typedef struct {
  const sbl_tensor *tensor;
  sbl_mode_group group;
  struct slot {
    uint64_t code; // plus 1, so that 0 is free
    uint64_t row;
  } * slots;
  uint64_t mask, count, most;
} tuple_set;

// The tuple's slot, or the free one that it would take.
static inline struct slot *find_slot(const tuple_set *set, uint64_t code) {
  for (uint64_t at = sbl_mix(code + 1);; at++) {
    struct slot *slot = &set->slots[at & set->mask];
    uint64_t held = sbl_load(&slot->code);
    if (held == code + 1 || !held) return slot;
  }
}

// A tuple is counted before it goes in, so the table never fills.
static void add_tuple(tuple_set *set, uint64_t code) {
  for (struct slot *slot; sbl_load(&(slot = find_slot(set, code))->code) != code + 1;) {
    if (__atomic_add_fetch(&set->count, 1, __ATOMIC_RELAXED) > set->mask) return;
    if (!sbl_replace(&slot->code, 0, code + 1))
      __atomic_sub_fetch(&set->count, 1, __ATOMIC_RELAXED);
  }
}

static uint64_t batches_of(const sbl_tensor *tensor) {
  return sbl_divide_up(tensor->blco.count, SBL_TUPLE_BATCH);
}

static sbl_status collect_tuples(tuple_set *set, sbl_pool *pool) {
  set->mask = sbl_low_bits(sbl_bit_width(sbl_max(set->most, FEW_TUPLES) + SBL_MAX_THREADS));
  SBL_TRY(SBL_NEW(pool, set->slots, set->mask + 1));
#pragma omp parallel for schedule(static)
  for (uint64_t batch = 0; batch < batches_of(set->tensor); batch++) {
    uint64_t codes[SBL_TUPLE_BATCH];
    if (sbl_cancelled() || sbl_load(&set->count) > set->mask) continue;
    for (size_t i = 0, count = sbl_tuple_codes(set->tensor, set->group, batch, codes); i < count;
         i++)
      add_tuple(set, codes[i]);
  }
  if (set->count > set->most)
    return sbl_fail(SBL_UNSUPPORTED, "the tensor's indices suit no dimension tree");
  return sbl_cancel_status();
}

static void split_code(const sbl_tensor *tuples, int members, uint64_t code, uint32_t **indices,
                       uint64_t place) {
  for (int member = 0; member < members; member++) {
    int bits = sbl_bit_width(tuples->dims[member] - 1);
    indices[member][place] = (uint32_t)(code & ((1ULL << bits) - 1));
    code >>= bits;
  }
}

// `pool` takes over the tensor's memory. With no values, they are ones.
static sbl_status build_tensor(sbl_pool *pool, sbl_tensor *tensor, int order, uint32_t **indices,
                               double *values, uint64_t count) {
  sbl_coordinates list = {0};
  tensor->blco.order = order;
  sbl_status status = sbl_coordinates_borrow(&list, count, order, indices, values);
  if (status == SBL_OK) status = sbl_tensor_build(tensor, &list);
  if (status == SBL_OK) sbl_move(pool, &tensor->pool, tensor->blco.keys);
  sbl_coordinates_free(&list);
  sbl_pool_free(&tensor->pool);
  return status;
}

static sbl_status number_tuples(const tuple_set *set, sbl_pool *pool, sbl_pool *scratch,
                                sbl_tensor *tuples) {
  int members = set->group.count;
  uint32_t *indices[SBL_MAX_ORDER];
  *tuples = (sbl_tensor){.dtype = set->tensor->dtype, .device = set->tensor->device};
  for (int member = 0; member <= members; member++) {
    SBL_TRY(SBL_NEW(scratch, indices[member], set->count));
    tuples->dims[member] = member < members
                               ? set->tensor->dims[sbl_group_mode(set->tensor, set->group, member)]
                               : set->count;
  }
  for (uint64_t at = 0, place = 0; at <= set->mask; at++)
    if (set->slots[at].code) split_code(tuples, members, set->slots[at].code - 1, indices, place++);
  sbl_tensor sorted = *tuples;
  SBL_TRY(build_tensor(scratch, &sorted, members, indices, NULL, set->count));
#pragma omp parallel for schedule(static)
  for (uint64_t batch = 0; batch < batches_of(&sorted); batch++) {
    uint64_t codes[SBL_TUPLE_BATCH];
    size_t count = sbl_tuple_codes(&sorted, (sbl_mode_group){0, members}, batch, codes);
    for (uint64_t i = 0, row = batch * SBL_TUPLE_BATCH; i < count; i++, row++) {
      split_code(tuples, members, codes[i], indices, row);
      find_slot(set, codes[i])->row = indices[members][row] = (uint32_t)row;
    }
  }
  return build_tensor(pool, tuples, members + 1, indices, NULL, set->count);
}

// Each entry's index in the group's mode of the root. A single mode has no set, and keeps its own.
static void find_rows(const tuple_set *set, uint32_t *rows) {
#pragma omp parallel for schedule(static)
  for (uint64_t batch = 0; batch < batches_of(set->tensor); batch++) {
    const tuple_set own = *set;
    uint64_t codes[SBL_TUPLE_BATCH];
    size_t count = sbl_cancelled() ? 0 : sbl_tuple_codes(own.tensor, own.group, batch, codes);
    for (size_t i = 0; i < count; i++)
      rows[batch * SBL_TUPLE_BATCH + i] =
          (uint32_t)(own.slots ? find_slot(&own, codes[i])->row : codes[i]);
  }
}

static sbl_status build_matrices(sbl_tree *tree, sbl_pool *scratch, uint32_t **indices,
                                 sbl_storage values) {
  const sbl_tensor *root = &tree->root;
  sbl_assembly plan = {(uint32_t)root->dims[0], (uint32_t)root->dims[1], .with_values = true};
  sbl_storage *made = tree->matrices;
  sbl_coordinates list = {0};
  sbl_status status = sbl_coordinates_borrow(&list, values.entries, 2, indices, values.values);
  if (status == SBL_OK) status = sbl_assemble(scratch, plan, &list, &made[0]);
  sbl_coordinates_free(&list);
  SBL_TRY(status);
  SBL_TRY(sbl_finish_csr(scratch, root->dtype, &made[0]));
  SBL_TRY(sbl_storage_on(scratch, made[0], root->device, &made[0]));
  SBL_TRY(sbl_transpose(scratch, made[0], &made[1]));
  for (int g = 0; g < 2; g++)
    sbl_move_storage(&tree->form.pool, scratch, &made[g]);
  return SBL_OK;
}

typedef struct {
  const sbl_tensor *tensor;
  const sbl_tree_plan *plan;
} request;

static sbl_status build_tree(void *form, const void *context, sbl_pool *scratch) {
  sbl_tree *tree = form;
  const sbl_tensor *tensor = ((const request *)context)->tensor;
  const sbl_tree_plan *plan = ((const request *)context)->plan;
  uint32_t *rows[SBL_MAX_ORDER];
  tree->root = (sbl_tensor){.dtype = tensor->dtype, .device = tensor->device};
  for (int g = 0; g < plan->group_count; g++) {
    tuple_set set = {tensor, plan->groups[g], .most = 2 * plan->tuples[g]};
    if (set.group.count > 1) {
      SBL_TRY(collect_tuples(&set, scratch));
      SBL_TRY(number_tuples(&set, &tree->form.pool, scratch, &tree->tuples[g]));
    }
    tree->root.dims[g] = set.slots ? set.count : tensor->dims[set.group.first];
    SBL_TRY(SBL_NEW_UNWRITTEN(scratch, SBL_CPU, rows[g], tensor->blco.count));
    find_rows(&set, rows[g]);
    SBL_TRY(sbl_cancel_status());
  }
  sbl_storage values;
  SBL_TRY(sbl_storage_astype(scratch, sbl_tensor_values(tensor), SBL_F64, &values));
  if (plan->group_count == 2) return build_matrices(tree, scratch, rows, values);
  return build_tensor(&tree->form.pool, &tree->root, plan->group_count, rows, values.values,
                      tensor->blco.count);
}

sbl_status sbl_tree_for(sbl_pool *pool, sbl_tensor *tensor, const sbl_tree_plan *plan,
                        const sbl_tree **tree) {
  static const sbl_form_type type = {sizeof(sbl_tree), build_tree};
  sbl_form_key key = {{0}};
  for (int g = 0; g < plan->group_count; g++)
    key.words[0] |= 1U << plan->groups[g].first;
  return sbl_form_for(pool, &tensor->forms, &type, key, &(request){tensor, plan}, tree);
}
