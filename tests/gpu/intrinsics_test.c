// Each intrinsic against what the CUDA programming guide says of it. The emulator and real hardware
// both run this, so hardware checks the emulator too.
#include "intrinsics_test.h"
#include "tests/support/gpu_test.h"

static const char *const names[INTRINSICS] = {"__shfl_sync",
                                              "__shfl_sync with a width",
                                              "__shfl_up_sync",
                                              "__shfl_up_sync with a width",
                                              "__shfl_down_sync",
                                              "__shfl_down_sync with a width",
                                              "__shfl_xor_sync",
                                              "__shfl_xor_sync with a width",
                                              "a shuffle of a double",
                                              "a shuffle among some lanes",
                                              "__ballot_sync",
                                              "two ballots at once",
                                              "a ballot after lanes have ended",
                                              "__any_sync",
                                              "__all_sync",
                                              "__match_any_sync",
                                              "__reduce_or_sync",
                                              "__syncwarp",
                                              "__activemask",
                                              "__syncthreads_count",
                                              "__syncthreads_or",
                                              "__syncthreads_and",
                                              "__popc, __ffs and __clz",
                                              "atomics",
                                              "warp_sum",
                                              "block_sum",
                                              "dynamic shared memory"};

static uint64_t bit_counts(unsigned thread) {
  unsigned ones = 0;
  unsigned lowest = 0;
  unsigned width = 0;
  for (unsigned bit = 0; bit < 6; bit++)
    if (thread >> bit & 1) {
      ones++;
      width = bit + 1;
      if (!lowest) lowest = bit + 1;
    }
  return ones + 100 * lowest + 10000 * (32 - width) + 1000000ULL * (64 - thread + 64);
}

static uint64_t expected(intrinsic which, unsigned thread) {
  static const unsigned words[ATOMIC_WORDS] = {192, -64U, 0xff, 64, 63, -63U, 5, 2, 0x0f};
  unsigned lane = thread % 32;
  unsigned warp = thread - lane;
  switch (which) {
    case SHUFFLE: return warp + (lane * 7 + 33) % 32;
    case SHUFFLE_IN_EIGHTS: return thread / 8 * 8 + 3;
    case SHUFFLE_UP: return lane < 3 ? thread : thread - 3;
    case SHUFFLE_UP_IN_EIGHTS: return lane % 8 < 3 ? thread : thread - 3;
    case SHUFFLE_DOWN: return lane > 26 ? thread : thread + 5;
    case SHUFFLE_DOWN_IN_EIGHTS: return lane % 8 > 2 ? thread : thread + 5;
    case SHUFFLE_XOR: return thread ^ 21;
    case SHUFFLE_XOR_IN_EIGHTS:
      return lane & 8 ? thread ^ 9 : thread; // only earlier parts are in reach
    case SHUFFLE_DOUBLE: return (1ULL << 50) + (thread ^ 1);
    case SHUFFLE_AMONG_ODD_LANES: return lane % 2 ? warp + 31 : 0;
    case BALLOT: return warp == 0 ? 0x49249249 : 0x92492492;
    case BALLOT_IN_HALVES: return lane < 16 ? 0xaaaa : 0xaaaa0000;
    case BALLOT_AFTER_EXITS: return lane < 20 ? 0xfffff : 0;
    case ANY: return warp == 32;
    case ALL: return warp == 0;
    case MATCH_ANY: return 0xfULL << lane / 4 * 4;
    case REDUCE_OR: return lane < 16 ? 0xffff : 0xffff0000;
    case SYNCWARP: return warp + 31 - lane;
    case ACTIVE_MASK:
    case BARRIER_OR: return 1;
    case BARRIER_COUNT: return 22;
    case BARRIER_AND: return 0;
    case BIT_COUNTS: return bit_counts(thread);
    case ATOMICS:
      return words[thread % ATOMIC_WORDS == 8 && thread != 8 ? 0 : thread % ATOMIC_WORDS];
    case WARP_SUM: return lane == 0 ? 13 * warp + 78 : 0;
    case BLOCK_SUM: return thread == 0 ? 76 * 77 / 2 + 77000 : 0;
    default: return TEST_BLOCK - 1 - thread;
  }
}

static void behaves_as_documented(void **state) {
  intrinsic_args args = {.which = (intrinsic)((const char *const *)*state - names)};
  unsigned threads = args.which == BLOCK_SUM ? RAGGED_BLOCK : TEST_BLOCK;
  unsigned long long results[RAGGED_BLOCK];
  sbl_pool pool = {0};
  assert_ok(sbl_cuda_open(-1));
  assert_ok(sbl_allocate_zeroed(&pool, SBL_CUDA, threads, sizeof *results, &args.results));
  assert_ok(sbl_allocate_zeroed(&pool, SBL_CUDA, ATOMIC_WORDS, sizeof *args.words, &args.words));
  assert_ok(
      launch_test_kernel("try_intrinsic", 1, threads, TEST_BLOCK * sizeof(unsigned), NULL, &args));
  assert_ok(sbl_copy(results, SBL_CPU, args.results, SBL_CUDA, threads * sizeof *results));
  sbl_pool_free(&pool);
  for (unsigned thread = 0; thread < threads; thread++)
    if (results[thread] != expected(args.which, thread))
      fail_msg("thread %u got 0x%llx, not 0x%lx", thread, results[thread],
               expected(args.which, thread));
}

int main(void) {
  struct CMUnitTest tests[INTRINSICS];
  for (int i = 0; i < INTRINSICS; i++)
    tests[i] = (struct CMUnitTest){
        .name = names[i], .test_func = behaves_as_documented, .initial_state = (void *)&names[i]};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
