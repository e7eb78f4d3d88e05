// Defragmentation by merging blocks in place, after CompactGpu (Springer and Masuhara, ISMM 2019).
// The objects of source blocks move into the free slots of target blocks, and the sources are
// freed.
//
// CompactGpu merges one source into a fixed number of targets, and repeats. Here the fullest blocks
// that can hold the whole class stay, so one round packs it, with the fewest moves. The host plans
// from the masks alone, and the device rewrites references and moves objects.
#include "heap/defragment.h"

#include "core/cancel.h"
#include "core/integers.h"
#include "heap/defragment_steps.h"

SBL_DEFRAGMENT_PASSES

enum { BLOCK_CHUNK = 64 };

typedef struct {
  uint64_t blocks;
  unsigned capacity;
  uint8_t *counts; // by block: its objects of the class
  uint32_t *listed;
  sbl_u64 *destinations;
  uint32_t targets, sources, last_taken;
  uint64_t moved;
} merge_plan;

static sbl_status count_objects(sbl_pool *pool, const sbl_heap_runner *run, unsigned class_id,
                                merge_plan *plan) {
  const sbl_u64 *masks = run->view.masks;
  const sbl_u64 *owned = sbl_soa_allocated(&run->view, class_id);
  if (run->device != SBL_CPU) {
    SBL_TRY(sbl_clone(pool, SBL_CPU, masks, run->device, 8 * plan->blocks, &masks));
    SBL_TRY(
        sbl_clone(pool, SBL_CPU, owned, run->device, 8 * sbl_divide_up(plan->blocks, 64), &owned));
  }
  SBL_TRY(SBL_NEW(pool, plan->counts, plan->blocks));
  for (uint64_t b = 0; b < plan->blocks; b++)
    plan->counts[b] = owned[b / 64] >> b % 64 & 1 ? plan->capacity - sbl_count_bits(masks[b]) : 0;
  return SBL_OK;
}

// Sets quotas[n] to the number of blocks with n objects that are to be emptied, and gives their
// sum.
static uint32_t choose_sources(const merge_plan *plan, double least_share, uint64_t *quotas) {
  uint64_t objects = 0;
  for (uint64_t b = 0; b < plan->blocks; b++) {
    quotas[plan->counts[b]]++;
    objects += plan->counts[b];
  }
  uint64_t held = plan->blocks - quotas[0];
  uint64_t spare = held - sbl_divide_up(objects, plan->capacity);
  quotas[0] = 0;
  for (uint64_t count = 1, left = spare; count <= plan->capacity; count++) {
    quotas[count] = sbl_min(quotas[count], left);
    left -= quotas[count];
  }
  return (double)spare > least_share * (double)held ? (uint32_t)spare : 0;
}

// The sources, in order, fill the targets, in order. So neighbours stay neighbours.
static void pair_blocks(merge_plan *plan, uint64_t *quotas) {
  for (uint64_t b = 0; b < plan->blocks; b++) {
    plan->destinations[b] = quotas[plan->counts[b]] > 0;
    quotas[plan->counts[b]] -= plan->destinations[b];
  }
  uint64_t next = 0;
  unsigned room = 0; // in the last target
  for (uint64_t b = 0; b < plan->blocks; b++) {
    if (!plan->destinations[b]) continue;
    plan->destinations[b] = room ? sbl_destination(plan->targets - 1, plan->last_taken)
                                 : sbl_destination(plan->targets, 0);
    plan->moved += plan->counts[b];
    for (unsigned left = plan->counts[b]; left;) {
      for (; !room; next++) {
        if (plan->destinations[next] || !plan->counts[next]) continue;
        room = plan->capacity - plan->counts[next];
        plan->last_taken = 0;
        if (room) plan->listed[plan->targets++] = (uint32_t)next;
      }
      unsigned taken = (unsigned)sbl_min(left, room);
      left -= taken;
      room -= taken;
      plan->last_taken += taken;
    }
  }
  for (uint64_t b = 0, entry = plan->targets; b < plan->blocks; b++)
    if (plan->destinations[b]) plan->listed[entry++] = (uint32_t)b;
}

static sbl_status make_plan(sbl_pool *pool, sbl_heap_runner *run, unsigned class_id,
                            double least_share, merge_plan *plan) {
  const sbl_heap_view *view = &run->view;
  uint64_t quotas[65] = {0};
  SBL_TRY(count_objects(pool, run, class_id, plan));
  plan->sources = choose_sources(plan, least_share, quotas);
  if (!plan->sources) return SBL_OK;
  SBL_TRY(SBL_NEW(pool, plan->listed, plan->blocks));
  SBL_TRY(SBL_NEW(pool, plan->destinations, plan->blocks));
  pair_blocks(plan, quotas);
  SBL_TRY(sbl_copy(view->listed, run->device, plan->listed, SBL_CPU,
                   4 * ((size_t)plan->targets + plan->sources)));
  return sbl_copy(view->listed_masks, run->device, plan->destinations, SBL_CPU, 8 * plan->blocks);
}

// References are rewritten first, so that an object takes its new ones along.
static sbl_status merge(sbl_heap_runner *run, unsigned class_id, const merge_plan *plan,
                        const sbl_holders *holders) {
  sbl_merge_args args = {.class_id = class_id,
                         .targets = plan->targets,
                         .last_taken = plan->last_taken,
                         .owners = holders->owners,
                         .owner_field = holders->owner_field};
  const sbl_field_type *fields = run->heap->classes[class_id].fields;
  for (int f = 0; f < SBL_MAX_CLASS_FIELDS && !fields[f].is_padding; f++)
    args.field_bytes[f] = fields[f].bytes;
  SBL_TRY(sbl_forward_references(run, class_id, holders));
  SBL_TRY(sbl_for_each(run, &heap_move_pass, &args.pass, sbl_word_items(run, plan->sources),
                       BLOCK_CHUNK));
  return sbl_for_each(run, &heap_settle_pass, &args.pass, (uint64_t)plan->targets + plan->sources,
                      BLOCK_CHUNK);
}

sbl_status sbl_check_defragmentable(const sbl_heap *heap) {
  if (heap->view.allocator == SBL_SOA) return SBL_OK;
  return sbl_fail(SBL_UNSUPPORTED, "only soa can defragment, and this heap is %s",
                  sbl_allocator_names[heap->view.allocator]);
}

sbl_status sbl_defragment(sbl_heap_runner *run, unsigned class_id, double least_share,
                          const sbl_holders *holders, uint64_t *moved) {
  merge_plan plan = {run->view.containers, run->view.classes[class_id].capacity};
  if (!plan.blocks) return SBL_OK;
  SBL_TRY(sbl_stopwatch_lap(&run->watch, NULL));
  double *account = run->account;
  sbl_pool pool = {0};
  run->account = NULL;     // one lap covers the planning too
  run->is_clean_up = true; // stopping half way would leave references to empty slots
  sbl_status status = make_plan(&pool, run, class_id, least_share, &plan);
  if (status == SBL_OK && plan.sources) status = merge(run, class_id, &plan, holders);
  run->is_clean_up = false;
  run->account = account;
  sbl_pool_free(&pool);
  SBL_TRY(status);
  *moved += plan.moved;
  SBL_TRY(sbl_stopwatch_lap(&run->watch, account));
  return sbl_cancel_status();
}

sbl_status sbl_heap_defragment(sbl_heap *heap, unsigned classes, const sbl_holders *holders,
                               uint64_t *moved, double *seconds) {
  SBL_TRY(sbl_check_defragmentable(heap));
  sbl_heap_runner run = sbl_runner_on(heap);
  run.account = seconds;
  for (unsigned c = 0; c < run.view.class_count; c++)
    if (classes >> c & 1) SBL_TRY(sbl_defragment(&run, c, 0, holders, moved));
  return sbl_stopwatch_settle(&run.watch);
}
