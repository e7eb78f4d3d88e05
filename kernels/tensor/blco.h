// The BLCO form of a tensor, as both devices read it.
//
// The entries are sorted by a key that interleaves the bits of their indices, which keeps near
// entries together in every mode. An entry stores the low 64 bits of that key, repacked so that
// each mode is one field. Entries that share the higher bits form a block.
#pragma once

#include "core/portable.h"

enum { SBL_MIN_ORDER = 2, SBL_MAX_ORDER = 8 };

typedef struct {
  sbl_u64 first;               // its entries run up to the next block's first
  sbl_u32 base[SBL_MAX_ORDER]; // the bits of each index that the keys lack
} sbl_blco_block;

typedef struct {
  int order;
  sbl_u32 shift[SBL_MAX_ORDER], mask[SBL_MAX_ORDER];
  sbl_u64 first, count; // of the entries here; keys[0] is that of `first`
  sbl_u64 block_count;
  sbl_blco_block *blocks;
  sbl_u64 *keys;
  void *values;
} sbl_blco;

SBL_SHARED_CODE sbl_u32 sbl_blco_index(const sbl_blco *x, const sbl_blco_block *block, sbl_u64 key,
                                       int mode) {
  return block->base[mode] | ((sbl_u32)(key >> x->shift[mode]) & x->mask[mode]);
}

SBL_SHARED_CODE const sbl_blco_block *sbl_blco_block_of(const sbl_blco *x, sbl_u64 entry) {
  const sbl_blco_block *block = x->blocks;
  for (sbl_u64 span = x->block_count; span > 1; span -= span / 2)
    if (block[span / 2].first <= entry) block += span / 2;
  return block;
}

SBL_SHARED_CODE sbl_u64 sbl_blco_block_end(const sbl_blco *x, const sbl_blco_block *block) {
  return block + 1 < x->blocks + x->block_count ? block[1].first : x->first + x->count;
}
