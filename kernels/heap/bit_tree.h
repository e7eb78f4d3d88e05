// A bitmap with a 64-way tree above it, in which a bit means that the word below is not zero.
// The leaves are the truth. The levels above may lag for a moment, and serve to find a bit quickly.
#pragma once

#include "heap/view.h"

#define SBL_NOT_FOUND (~0UL)

SBL_HOT_CODE sbl_u64 *sbl_tree(const sbl_heap_view *heap, unsigned number) {
  return heap->trees + number * heap->tree_words;
}

// Makes the levels above agree with a word. A thread may set a bit just as another clears it, so
// each reads the word again after writing: the last to write then leaves the truth. All change the
// word above by an atomic, which puts them in an order, so a release and an acquire suffice.
SBL_HOT_CODE void sbl_tree_mend(const sbl_heap_view *heap, sbl_u64 *tree, unsigned level,
                                sbl_u64 word) {
  for (int changed = 1; changed && level + 1 < heap->tree_levels; level++, word /= 64) {
    sbl_u64 *below = &tree[heap->level_start[level] + word];
    sbl_u64 *above = &tree[heap->level_start[level + 1] + word / 64];
    sbl_u64 bit = 1UL << word % 64;
    int has_bits = 0;
    changed = 0;
    do {
      has_bits = sbl_load(below) != 0;
      sbl_release_fence(); // the word is written before its parent
      sbl_u64 old = has_bits ? sbl_fetch_or(above, bit) : sbl_fetch_and(above, ~bit);
      changed |= old == (has_bits ? 0 : bit);
      sbl_acquire_fence(); // the word is read again as the bit's last writer left it
    } while (has_bits != (sbl_load(below) != 0));
  }
}

SBL_HOT_CODE void sbl_tree_set(const sbl_heap_view *heap, sbl_u64 *tree, sbl_u64 word,
                               sbl_u64 bits) {
  if (sbl_fetch_or(&tree[word], bits) == 0) sbl_tree_mend(heap, tree, 0, word);
}

// Gives those of `bits` that this call cleared.
SBL_HOT_CODE sbl_u64 sbl_tree_clear(const sbl_heap_view *heap, sbl_u64 *tree, sbl_u64 word,
                                    sbl_u64 bits) {
  sbl_u64 old = sbl_fetch_and(&tree[word], ~bits);
  if (old && !(old & ~bits)) sbl_tree_mend(heap, tree, 0, word);
  return old & bits;
}

// A leaf word that was not zero a moment ago. Threads with different hashes go different ways.
SBL_HOT_CODE sbl_u64 sbl_tree_find(const sbl_heap_view *heap, sbl_u64 *tree, sbl_u64 hash) {
  sbl_u64 word = 0;
  for (unsigned level = heap->tree_levels - 1;;) {
    sbl_u64 bits = sbl_load(&tree[heap->level_start[level] + word]);
    if (bits && level == 0) return word;
    if (bits) {
      word = word * 64 + sbl_next_set_bit(bits, (unsigned)(hash >> 6 * level--));
    } else if (level == heap->tree_levels - 1) {
      return SBL_NOT_FOUND;
    } else {
      sbl_tree_mend(heap, tree, level, word);
      level = heap->tree_levels - 1;
      word = 0;
    }
  }
}

// As sbl_tree_find, but it reads every leaf.
SBL_HOT_CODE sbl_u64 sbl_tree_search(const sbl_u64 *tree, sbl_u64 leaves) {
  for (sbl_u64 word = 0; word < leaves; word++)
    if (sbl_load(&tree[word])) return word;
  return SBL_NOT_FOUND;
}
