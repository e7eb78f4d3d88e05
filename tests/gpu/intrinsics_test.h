#pragma once

typedef enum {
  SHUFFLE,
  SHUFFLE_IN_EIGHTS,
  SHUFFLE_UP,
  SHUFFLE_UP_IN_EIGHTS,
  SHUFFLE_DOWN,
  SHUFFLE_DOWN_IN_EIGHTS,
  SHUFFLE_XOR,
  SHUFFLE_XOR_IN_EIGHTS,
  SHUFFLE_DOUBLE,
  SHUFFLE_AMONG_ODD_LANES,
  BALLOT,
  BALLOT_IN_HALVES,
  BALLOT_AFTER_EXITS,
  ANY,
  ALL,
  MATCH_ANY,
  REDUCE_OR,
  SYNCWARP,
  ACTIVE_MASK,
  BARRIER_COUNT,
  BARRIER_OR,
  BARRIER_AND,
  BIT_COUNTS,
  ATOMICS,
  WARP_SUM,
  BLOCK_SUM,
  DYNAMIC_SHARED,
  INTRINSICS,
} intrinsic;

typedef struct {
  intrinsic which;
  unsigned long long *results; // one for each thread
  unsigned *words;             // ATOMIC_WORDS zeros
} intrinsic_args;

enum { TEST_BLOCK = 64, RAGGED_BLOCK = 77, ATOMIC_WORDS = 9 };
