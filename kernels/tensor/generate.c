// Places are drawn in parallel, each a function of the seed and its own number, and the first
// `count` distinct ones are kept.
#include "core/cancel.h"
#include "core/integers.h"
#include "core/random.h"
#include "core/threads.h"
#include "parallel/atomics.h"
#include "tensor/tensor.h"

enum { BATCH = 1 << 16, GROUP = 256, SKEWED_DRAWS_AN_ENTRY = 64 };

typedef struct {
  uint32_t indices[SBL_MAX_ORDER];
} place;

typedef struct {
  const sbl_tensor *tensor;
  uint64_t seed, count;
  double skew;
  double span[SBL_MAX_ORDER]; // of the power law's integral over a mode
  uint64_t stride[SBL_MAX_ORDER];
  uint64_t *seen, seen_mask; // a hash set of fingerprints
  place *drawn;              // by draw of a batch, as are the next two
  uint64_t *fingerprints;    // not 0
  bool *is_repeat;
  uint32_t *kept;
} generator;

// By inverting the integral of x^-skew from 1 to the mode's length plus 1.
static uint64_t draw_rank(const generator *job, int mode, double unit) {
  double rise = 1 - job->skew;
  double x = exp(rise == 0 ? unit * job->span[mode] : log1p(unit * job->span[mode]) / rise);
  return sbl_clamp((uint64_t)x, 1, job->tensor->dims[mode]) - 1;
}

// Where the common places are used up, later draws are uniform, so that the search ends.
static uint64_t draw_place(const generator *job, uint64_t number, place *drawn) {
  bool is_skewed = job->skew > 0 && number < SKEWED_DRAWS_AN_ENTRY * job->count + BATCH;
  uint64_t fingerprint = 0;
  for (int mode = 0; mode < job->tensor->blco.order; mode++) {
    uint64_t length = job->tensor->dims[mode];
    sbl_random_bits bits = sbl_random(job->seed, SBL_STREAM_ROWS, number, (uint32_t)mode);
    uint64_t rank = is_skewed ? draw_rank(job, mode, sbl_random_unit(bits, 53))
                              : sbl_random_below(bits, length);
    drawn->indices[mode] = (uint32_t)((rank + 1) * job->stride[mode] % length);
    fingerprint = sbl_mix(fingerprint + drawn->indices[mode] + 1);
  }
  return fingerprint | 1;
}

static bool is_new(const generator *job, uint64_t fingerprint) {
  for (uint64_t slot = fingerprint >> 1;; slot++) {
    uint64_t *held = &job->seen[slot & job->seen_mask];
    uint64_t found = sbl_load(held);
    if (found == fingerprint) return false;
    if (!found && sbl_replace(held, 0, fingerprint)) return true;
  }
}

// Equal places have one owner, which meets them in order, so the threads do not change which is
// first.
static void mark_repeats(const generator *job, size_t draws, uint64_t owner, uint64_t owners) {
  for (size_t first = 0; first < draws; first += GROUP) {
    size_t own[GROUP];
    size_t count = 0;
    for (size_t i = first; i < sbl_min(first + GROUP, draws); i++) {
      own[count] = i;
      count += (job->fingerprints[i] >> 32) * owners >> 32 == owner;
    }
    for (size_t k = 0; k < count; k++)
      __builtin_prefetch(&job->seen[job->fingerprints[own[k]] >> 1 & job->seen_mask], 1);
    for (size_t k = 0; k < count; k++)
      if (!is_new(job, job->fingerprints[own[k]])) job->is_repeat[own[k]] = true;
  }
}

static sbl_status add_batch(const generator *job, uint64_t first, size_t draws,
                            sbl_coordinates *list) {
  int owners = sbl_threads();
#pragma omp parallel
  {
#pragma omp for schedule(static)
    for (size_t i = 0; i < draws; i++) {
      job->fingerprints[i] = draw_place(job, first + i, &job->drawn[i]);
      job->is_repeat[i] = false;
    }
#pragma omp for schedule(static) nowait
    for (int owner = 0; owner < owners; owner++)
      mark_repeats(job, draws, owner, owners);
  }
  size_t kept = 0;
  for (size_t i = 0; i < draws; i++) {
    job->kept[kept] = (uint32_t)i;
    kept += !job->is_repeat[i];
  }
  kept = sbl_min(kept, job->count - list->count);
  sbl_entry_block block;
  SBL_TRY(sbl_coordinates_extend(list, kept, false, &block));
#pragma omp parallel for schedule(static)
  for (size_t i = 0; i < kept; i++) {
    for (int mode = 0; mode < list->index_count; mode++)
      ((uint32_t *)block.indices[mode])[i] = job->drawn[job->kept[i]].indices[mode];
    sbl_random_bits bits = sbl_random(job->seed, SBL_STREAM_VALUES, list->count - kept + i, 0);
    block.values[0][i] = 1 - sbl_random_unit(bits, 24); // which either type holds
  }
  return sbl_cancel_status();
}

static sbl_status draw_entries(generator *job, sbl_pool *pool, sbl_coordinates *list) {
  double places = 1;
  for (int mode = 0; mode < list->index_count; mode++) {
    double logarithm = log((double)job->tensor->dims[mode] + 1);
    job->span[mode] = job->skew == 1 ? logarithm : expm1((1 - job->skew) * logarithm);
    job->stride[mode] = sbl_spreading_stride(job->tensor->dims[mode]);
    places *= (double)job->tensor->dims[mode];
  }
  if ((double)job->count > places)
    return sbl_fail(SBL_ARGUMENT, "nnz is %lu, but the tensor has %.0f places", job->count, places);
  SBL_TRY(sbl_memory_check(SBL_CPU, sbl_min(job->count, 1ULL << 56) * 32));
  size_t draws = sbl_clamp(job->count, 64, BATCH);
  job->seen_mask = sbl_low_bits(sbl_bit_width(job->count + job->count / 2 + draws));
  SBL_TRY(SBL_NEW(pool, job->seen, job->seen_mask + 1));
  SBL_TRY(SBL_NEW(pool, job->drawn, draws));
  SBL_TRY(SBL_NEW(pool, job->fingerprints, draws));
  SBL_TRY(SBL_NEW(pool, job->is_repeat, draws));
  SBL_TRY(SBL_NEW(pool, job->kept, draws));
  for (uint64_t first = 0; list->count < job->count; first += draws)
    SBL_TRY(add_batch(job, first, draws, list));
  return SBL_OK;
}

sbl_status sbl_tensor_generate(sbl_tensor *tensor, uint64_t count, double skew, uint64_t seed) {
  generator job = {.tensor = tensor, .seed = seed, .count = count, .skew = skew};
  sbl_coordinates list = {.index_count = tensor->blco.order, .value_count = 1};
  sbl_pool pool = {0};
  sbl_status status = draw_entries(&job, &pool, &list);
  sbl_pool_free(&pool);
  if (status == SBL_OK) status = sbl_tensor_build(tensor, &list);
  sbl_coordinates_free(&list);
  return status;
}
