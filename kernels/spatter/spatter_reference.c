// The oracle. Each value names the place that it came from, so a target can be checked whatever the
// order of the moves.
#include "core/cancel.h"
#include "core/integers.h"
#include "spatter/spatter.h"

static uint64_t place(const sbl_spatter_config *config, const sbl_pattern *side, uint64_t i,
                      uint64_t j) {
  if (!side->offsets) return j + config->length * (i % config->wrap);
  return side->offsets[side->inner ? side->inner[j] : j] + side->delta * i;
}

static sbl_status wrong_element(uint64_t k, double value) {
  if (value == SBL_POISON)
    return sbl_fail(SBL_VERIFY, "element %lu of the target was never written", k);
  return sbl_fail(SBL_VERIFY, "element %lu of the target holds %.17g, which no move puts there", k,
                  value);
}

static bool was_gathered(const sbl_spatter_config *config, uint64_t k, double value) {
  uint64_t first = place(config, &config->from, 0, k % config->length);
  if (!(value > (double)first && value <= 0x1p53) || value != (double)(uint64_t)value) return false;
  uint64_t distance = (uint64_t)value - 1 - first;
  if (config->from.delta == 0) return distance == 0;
  uint64_t i = distance / config->from.delta;
  return distance % config->from.delta == 0 && i < config->count &&
         i % config->wrap == k / config->length;
}

// Some copy must have each element.
static sbl_status check_dense(const sbl_spatter_config *config, sbl_spatter_sizes sizes,
                              const double *target, uint64_t *written) {
  *written = config->length * sbl_min(config->wrap, config->count);
  for (uint64_t k = 0; k < *written && !sbl_cancelled(); k++) {
    bool is_written = false;
    for (uint64_t copy = 0; copy < sizes.to_copies; copy++) {
      double value = target[copy * sizes.to_stride + k];
      if (value != SBL_POISON && !was_gathered(config, k, value)) return wrong_element(k, value);
      is_written |= value != SBL_POISON;
    }
    if (!is_written) return wrong_element(k, SBL_POISON);
  }
  return SBL_OK;
}

enum { IS_TARGET = 1, IS_RIGHT = 2 };

static void note_move(const double *target, uint8_t *marks, uint64_t from, uint64_t to) {
  marks[to] |= IS_TARGET | (target[to] == (double)(from + 1) ? IS_RIGHT : 0);
}

static void note_passes(const sbl_spatter_config *config, const double *target, uint8_t *marks) {
  uint64_t s = config->sparsity;
  uint64_t pass_length = sbl_divide_up(config->length, config->passes);
  for (uint64_t pass = 0, e = 0; e < config->length; pass++)
    for (uint64_t i = 0; i < pass_length && e < config->length; i++, e++) {
      uint64_t index = s * i + (config->passes == 1 ? 0 : s - 1 - pass * (s / config->passes));
      if (!sbl_cancelled())
        note_move(target, marks, config->scatters ? e : index, config->scatters ? index : e);
    }
}

static sbl_status check_sparse(sbl_pool *pool, const sbl_spatter_config *config, uint64_t elements,
                               const double *target, uint64_t *written) {
  uint8_t *marks = NULL;
  SBL_TRY(SBL_NEW(pool, marks, elements));
  if (config->sparsity) note_passes(config, target, marks);
  for (uint64_t i = 0; !config->sparsity && i < config->count && !sbl_cancelled(); i++)
    for (uint64_t j = 0; j < config->length; j++)
      note_move(target, marks, place(config, &config->from, i, j),
                place(config, &config->to, i, j));
  for (uint64_t k = 0; k < elements && !sbl_cancelled(); k++) {
    if (marks[k] ? !(marks[k] & IS_RIGHT) : target[k] != SBL_POISON)
      return wrong_element(k, target[k]);
    *written += marks[k] != 0;
  }
  return SBL_OK;
}

sbl_status sbl_spatter_verify(sbl_pool *pool, const sbl_spatter_config *config,
                              sbl_spatter_sizes sizes, const double *target,
                              uint64_t *bytes_written) {
  uint64_t written = 0;
  SBL_TRY(config->sparsity || config->to.offsets
              ? check_sparse(pool, config, sizes.to_stride, target, &written)
              : check_dense(config, sizes, target, &written));
  *bytes_written = 8 * written;
  return sbl_cancel_status();
}
