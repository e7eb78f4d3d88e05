// Choosing a dimension tree, from an estimate of the tuples in each group of modes.
#include "core/cancel.h"
#include "core/integers.h"
#include "core/machine.h"
#include "parallel/atomics.h"
#include "tensor/cpd/tree.h"

enum { BUCKETS = 1024 };

// With more tuples for each entry than this, a tree shares too little to pay.
static const double USEFUL_SHARE = 0.5;
static const double LEAST_GAIN = 1.15;

typedef struct {
  sbl_form form;
  uint64_t tuples[SBL_MAX_ORDER][SBL_MAX_ORDER]; // by first mode and count; 0 rules the group out
} census;

// The least hash in a bucket is about 1 over its distinct values (Giroire, 2009). This is within a
// tenth, or too high by at most BUCKETS.
static double estimate_tuples(const sbl_tensor *tensor, sbl_mode_group group) {
  uint64_t least[BUCKETS];
  for (int b = 0; b < BUCKETS; b++)
    least[b] = UINT64_MAX;
  uint64_t batches = sbl_divide_up(tensor->blco.count, SBL_TUPLE_BATCH);
#pragma omp parallel for schedule(static) reduction(min : least)
  for (uint64_t batch = 0; batch < batches; batch++) {
    uint64_t codes[SBL_TUPLE_BATCH];
    size_t count = sbl_cancelled() ? 0 : sbl_tuple_codes(tensor, group, batch, codes);
    for (size_t i = 0; i < count; i++) {
      uint64_t hash = sbl_mix(codes[i] + 1);
      if (hash < least[hash % BUCKETS]) least[hash % BUCKETS] = hash;
    }
  }
  double sum = 0;
  for (int b = 0; b < BUCKETS; b++)
    sum += (double)least[b] * 0x1p-64;
  return BUCKETS * (double)BUCKETS / sum;
}

// A group has at least the tuples of any part of it, so most of the large ones need no estimate.
static uint64_t count_tuples(const census *known, const sbl_tensor *tensor, sbl_mode_group group) {
  double entries = (double)tensor->blco.count;
  double places = 1;
  int bits = 0;
  for (int member = 0; member < group.count; member++) {
    uint64_t length = tensor->dims[sbl_group_mode(tensor, group, member)];
    places *= (double)length;
    bits += sbl_bit_width(length - 1);
  }
  if (group.count == 1) return (uint64_t)places;
  if (bits > SBL_TUPLE_BITS) return 0;
  for (int member = 0; member < 2 && group.count > 2; member++) {
    uint64_t of_part = known->tuples[sbl_group_mode(tensor, group, member)][group.count - 1];
    if (!of_part || (double)of_part > USEFUL_SHARE * entries) return 0;
  }
  if (places > entries / 128) places = fmin(places, estimate_tuples(tensor, group));
  places = fmin(places, entries);
  return places < INT32_MAX / 2 ? (uint64_t)places : 0;
}

static sbl_status take_census(void *form, const void *context, sbl_pool *scratch) {
  (void)scratch;
  census *found = form;
  const sbl_tensor *tensor = context;
  for (int count = 1; count < tensor->blco.order; count++)
    for (int first = 0; first < tensor->blco.order; first++)
      found->tuples[first][count] = count_tuples(found, tensor, (sbl_mode_group){first, count});
  return sbl_cancel_status();
}

// A group starts at each mode whose bit is set. False if one of them is ruled out.
static bool plan_groups(const census *known, int order, unsigned starts, sbl_tree_plan *plan) {
  *plan = (sbl_tree_plan){0};
  for (int first = 0; first < order; first++) {
    if (!(starts >> first & 1)) continue;
    int count = 1;
    while (!(starts >> (first + count) % order & 1))
      count++;
    uint64_t tuples = known->tuples[first][count];
    if (!tuples) return false;
    plan->groups[plan->group_count] = (sbl_mode_group){first, count};
    plan->tuples[plan->group_count++] = tuples;
  }
  return true;
}

// In visits to a cached row. An iteration makes a pass for each mode of each of the tree's tensors,
// and an SpMM adds in registers. A group's rows cost more once they leave the cache.
static double work_of(const sbl_tree_plan *plan, uint64_t entries, size_t row_bytes) {
  int groups = plan->group_count;
  double work = (double)entries * (groups == 2 ? 3 : groups * groups);
  for (int g = 0; g < groups; g++) {
    int members = plan->groups[g].count;
    if (members == 1) continue;
    double missed =
        fmin((double)(plan->tuples[g] * row_bytes) / (double)sbl_machine_last_cache(), 1);
    work += (double)plan->tuples[g] * (members + 1) * (members + 1 + 4 * missed);
    work += (double)entries * (groups == 2 ? 3 : 2 * groups) * missed;
  }
  return work;
}

static size_t bytes_of(const sbl_tree_plan *plan, const sbl_tensor *tensor, size_t row_bytes) {
  enum { ENTRY_BYTES = 64, TUPLE_BYTES = 128 }; // while it is built
  size_t bytes = tensor->blco.count * ENTRY_BYTES;
  for (int g = 0; g < plan->group_count; g++)
    if (plan->groups[g].count > 1) bytes += plan->tuples[g] * sbl_max(row_bytes, TUPLE_BYTES);
  return bytes;
}

sbl_status sbl_plan_tree(sbl_pool *pool, sbl_tensor *tensor, size_t row_bytes, bool is_required,
                         sbl_tree_plan *plan) {
  static const sbl_form_type type = {sizeof(census), take_census};
  const census *known = NULL;
  SBL_TRY(sbl_form_for(pool, &tensor->forms, &type, (sbl_form_key){{0}}, tensor, &known));
  int order = tensor->blco.order;
  size_t room = is_required ? SIZE_MAX : sbl_memory_room(tensor->device) / 2;
  double least = is_required ? INFINITY : (double)tensor->blco.count * order * order / LEAST_GAIN;
  *plan = (sbl_tree_plan){0};
  for (unsigned starts = 0; starts < (1U << order) - 1; starts++) {
    sbl_tree_plan other;
    if (__builtin_popcount(starts) < 2 || !plan_groups(known, order, starts, &other)) continue;
    double work = work_of(&other, tensor->blco.count, row_bytes);
    if (work >= least || bytes_of(&other, tensor, row_bytes) > room) continue;
    least = work;
    *plan = other;
  }
  return SBL_OK;
}
