// The emulator's own test: it must catch each planted fault, and pass the same code without the
// fault, under every seed tried. A fault poisons the context, so each run is a process of its own.
#include "faults_test.h"
#include "core/integers.h"
#include "cuda/cusparse.h"
#include "tests/support/gpu_test.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SEEDS = 20 };

static sbl_pool pool;

static sbl_status make_args(int faulty, fault_args *args) {
  *args = (fault_args){.count = FAULT_THREADS, .faulty = faulty};
  SBL_TRY(sbl_cuda_open(-1));
  return sbl_allocate_zeroed(&pool, SBL_CUDA, args->count, sizeof *args->data, &args->data);
}

static sbl_status run(const char *kernel, unsigned block, unsigned shared_bytes, fault_args *args) {
  SBL_TRY(launch_test_kernel(kernel, FAULT_GRID, block, shared_bytes, NULL, args));
  return sbl_synchronize();
}

static sbl_status in_kernel(const char *kernel, fault_args args) {
  return run(kernel, FAULT_BLOCK, 0, &args);
}

static sbl_status host_pointer(const char *kernel, fault_args args) {
  static unsigned on_host[FAULT_THREADS];
  if (args.faulty) args.data = on_host;
  return in_kernel(kernel, args);
}

static sbl_status freed_memory(const char *kernel, fault_args args) {
  if (args.faulty) sbl_pool_free(&pool);
  return in_kernel(kernel, args);
}

static sbl_status unwritten_memory(const char *kernel, fault_args args) {
  if (args.faulty) SBL_TRY(SBL_NEW_ON(&pool, SBL_CUDA, args.data, args.count));
  return in_kernel(kernel, args);
}

static sbl_status device_pointer_on_host(const char *kernel, fault_args args) {
  SBL_TRY(in_kernel(kernel, args));
  unsigned first = 0;
  if (args.faulty) first = args.data[0];
  if (!args.faulty) SBL_TRY(sbl_copy(&first, SBL_CPU, args.data, SBL_CUDA, sizeof first));
  return first == 1 ? SBL_OK : SBL_VERIFY;
}

static sbl_status little_shared(const char *kernel, fault_args args) {
  return run(kernel, FAULT_BLOCK, (FAULT_BLOCK - args.faulty) * sizeof(unsigned), &args);
}

static sbl_status oversized_block(const char *kernel, fault_args args) {
  return run(kernel, 1024 + args.faulty, 0, &args);
}

static sbl_status expect_one(unsigned value) {
  return value == 1 ? SBL_OK : sbl_fail(SBL_VERIFY, "a stale result");
}

static sbl_status missing_sync(const char *kernel, fault_args args) {
  static unsigned first;
  SBL_TRY(launch_test_kernel(kernel, FAULT_GRID, FAULT_BLOCK, 0, NULL, &args));
  SBL_TRY(SBL_DRIVER(cuMemcpyDtoHAsync, &first, (uintptr_t)args.data, sizeof first, NULL));
  if (!args.faulty) SBL_TRY(SBL_DRIVER(cuStreamSynchronize, NULL));
  return expect_one(first);
}

static sbl_status missing_event_wait(const char *kernel, fault_args args) {
  static unsigned first;
  CUstream producer = NULL;
  CUstream consumer = NULL;
  CUevent produced = NULL;
  SBL_TRY(sbl_synchronize());
  SBL_TRY(SBL_DRIVER(cuStreamCreate, &producer, CU_STREAM_NON_BLOCKING));
  SBL_TRY(SBL_DRIVER(cuStreamCreate, &consumer, CU_STREAM_NON_BLOCKING));
  SBL_TRY(SBL_DRIVER(cuEventCreate, &produced, 0));
  SBL_TRY(launch_test_kernel(kernel, FAULT_GRID, FAULT_BLOCK, 0, producer, &args));
  SBL_TRY(SBL_DRIVER(cuEventRecord, produced, producer));
  if (!args.faulty) SBL_TRY(SBL_DRIVER(cuStreamWaitEvent, consumer, produced, 0));
  SBL_TRY(SBL_DRIVER(cuMemcpyDtoHAsync, &first, (uintptr_t)args.data, sizeof first, consumer));
  SBL_TRY(SBL_DRIVER(cuStreamDestroy, consumer));
  SBL_TRY(sbl_synchronize());
  return expect_one(first);
}

static sbl_status early_timing(const char *kernel, fault_args args) {
  CUevent event = NULL;
  float milliseconds = 0;
  SBL_TRY(launch_test_kernel(kernel, FAULT_GRID, FAULT_BLOCK, 0, NULL, &args));
  SBL_TRY(SBL_DRIVER(cuEventCreate, &event, 0));
  SBL_TRY(SBL_DRIVER(cuEventRecord, event, NULL));
  if (!args.faulty) SBL_TRY(SBL_DRIVER(cuEventSynchronize, event));
  return SBL_DRIVER(cuEventElapsedTime, &milliseconds, event, event);
}

static sbl_status multiply(uint32_t last_column) {
  static sbl_cusparse_product product;
  const uint32_t offsets[] = {0, 1, 3};
  const uint32_t columns[] = {1, 0, last_column};
  const float values[] = {1, 2, 3};
  SBL_TRY(sbl_cusparse_open());
  sbl_cusparse_matrix matrix = {2, 2, 3};
  float *x = NULL;
  SBL_TRY(sbl_clone(&pool, SBL_CUDA, offsets, SBL_CPU, sizeof offsets, &matrix.offsets));
  SBL_TRY(sbl_clone(&pool, SBL_CUDA, columns, SBL_CPU, sizeof columns, &matrix.indices));
  SBL_TRY(sbl_clone(&pool, SBL_CUDA, values, SBL_CPU, sizeof values, &matrix.values));
  SBL_TRY(sbl_allocate_zeroed(&pool, SBL_CUDA, 4, sizeof *x, &x));
  SBL_TRY(
      sbl_cusparse_product_prepare(&product, CUSPARSE_SPMV_CSR_ALG1, &matrix, 1, x, x + 2, &pool));
  SBL_TRY(sbl_cusparse_multiply(&product, x, x + 2));
  return sbl_synchronize();
}

static sbl_status column_out_of_range(const char *kernel, fault_args args) {
  (void)kernel;
  return multiply(1 + args.faulty);
}

static sbl_status repeated_column(const char *kernel, fault_args args) {
  (void)kernel;
  return multiply(1 - args.faulty);
}

typedef struct {
  const char *name;
  sbl_status (*scenario)(const char *kernel, fault_args args);
  const char *kernel;
  const char *report;
  bool is_placed; // the report gives the kernel, block, thread and seed
  int seeds;      // under which the fault must be caught; 0 for all
} planted;

static const planted faults[] = {
    {"a missing barrier", in_kernel, "missing_barrier", "shared memory race", true},
    {"a missing barrier after reads", in_kernel, "missing_second_barrier", "shared memory race",
     true},
    {"a barrier that some threads skip", in_kernel, "divergent_barrier", "divergent barrier", true},
    {"a barrier in each branch", in_kernel, "two_barriers", "a different __syncthreads", true},
    {"warp code without __syncwarp", in_kernel, "missing_syncwarp", "no __syncwarp()", true},
    {"a check-then-act race", in_kernel, "check_then_act", "__trap", true},
    {"a plain |= race", in_kernel, "plain_or", "__trap", true},
    {"a race that needs a long stall", in_kernel, "stale_read", "__trap", true},
    {"a read one past the end", in_kernel, "read_past_end", "out of bounds", true},
    {"a write one past the end", in_kernel, "write_past_end", "out of bounds", true},
    {"a misaligned write", in_kernel, "misaligned", "misaligned write", true},
    {"a host pointer in a kernel", host_pointer, "increment", "a host pointer", true},
    {"freed memory in a kernel", freed_memory, "increment", "freed memory", true},
    {"a read of unwritten memory", unwritten_memory, "increment", "never written", true},
    {"a read of unwritten shared memory", in_kernel, "unwritten_shared", "never written", true},
    {"too little dynamic shared memory", little_shared, "use_dynamic_shared", "only 252 bytes",
     true},
    {"a deadlock in a warp call", in_kernel, "warp_deadlock", "deadlock", true},
    {"a spin that never ends", in_kernel, "spin_deadlock", "deadlock", true, 1},
    {"a lane outside its own mask", in_kernel, "wrong_mask", "leaves out the lane", true},
    {"trust in __activemask", in_kernel, "trusts_convergence", "__trap", true},
    {"a device pointer on the host", device_pointer_on_host, "increment",
     "touched a device pointer"},
    {"an oversized block", oversized_block, "read_past_end", "from 1 to 1024 threads"},
    {"a missing synchronisation", missing_sync, "increment", "a stale result"},
    {"a missing wait between streams", missing_event_wait, "increment", "a stale result"},
    {"a time read too early", early_timing, "increment", "CUDA_ERROR_NOT_READY"},
    {"a cuSPARSE column out of range", column_out_of_range, NULL, "out of range"},
    {"a repeated cuSPARSE column", repeated_column, NULL, "the same column twice"},
};

// Gives whether the run succeeded, and all that it printed. This process never starts OpenMP's
// threads or the driver, so it may fork.
static bool run_apart(const planted *fault, int faulty, int seed, char *output, size_t capacity) {
  int ends[2];
  char seed_text[16];
  snprintf(seed_text, sizeof seed_text, "%d", seed);
  assert_int_equal(pipe(ends), 0);
  fflush(NULL);
  pid_t child = fork();
  if (child == 0) {
    dup2(ends[1], STDERR_FILENO);
    signal(SIGSEGV, SIG_DFL); // cmocka's handler would go on with the next test
    setenv("SBL_EMULATOR_SEED", seed_text, 1);
    fault_args args;
    sbl_status status = make_args(faulty, &args);
    if (status == SBL_OK) status = fault->scenario(fault->kernel, args);
    if (status != SBL_OK) fprintf(stderr, "%s\n", sbl_message());
    _exit(status != SBL_OK);
  }
  close(ends[1]);
  FILE *from_child = fdopen(ends[0], "r");
  output[fread(output, 1, capacity - 1, from_child)] = '\0';
  fclose(from_child);
  int status = 0;
  assert_int_equal(waitpid(child, &status, 0), child);
  return status == 0;
}

static void assert_contains(const char *text, const char *wanted) {
  if (!strstr(text, wanted)) fail_msg("expected '%s' in: %s", wanted, text);
}

static void catches_only_the_fault(void **state) {
  const planted *fault = *state;
  char output[4096];
  char place[128];
  for (int seed = 1; seed <= SEEDS; seed++) {
    if (!run_apart(fault, false, seed, output, sizeof output) || output[0])
      fail_msg("a false alarm with seed %d: %s", seed, output);
    if (fault->seeds && seed > fault->seeds) continue;
    if (run_apart(fault, true, seed, output, sizeof output)) fail_msg("missed with seed %d", seed);
    assert_contains(output, fault->report);
    if (!fault->is_placed) continue;
    snprintf(place, sizeof place, "in kernel %s, block (", fault->kernel);
    assert_contains(output, place);
    snprintf(place, sizeof place, ", 0, 0); replay with SBL_EMULATOR_SEED=%d\n", seed);
    assert_contains(output, place);
    assert_contains(output, "poisoned");
  }
}

static sbl_status print_data(const char *kernel, fault_args args) {
  unsigned data[FAULT_THREADS];
  SBL_TRY(in_kernel(kernel, args));
  SBL_TRY(sbl_copy(data, SBL_CPU, args.data, SBL_CUDA, sizeof data));
  for (int i = 0; i < FAULT_THREADS; i++)
    fprintf(stderr, "%08x ", data[i]);
  return SBL_OK;
}

static void a_seed_replays_its_schedule(void **state) {
  (void)state;
  const planted order = {.scenario = print_data, .kernel = "record_order"};
  char outputs[3][4096];
  for (int i = 0; i < 3; i++)
    assert_true(run_apart(&order, false, i < 2 ? 7 : 8, outputs[i], sizeof outputs[i]));
  assert_string_equal(outputs[0], outputs[1]);
  assert_string_not_equal(outputs[0], outputs[2]);
}

static void active_mask_has_three_modes(void **state) {
  (void)state;
  const char *const modes[] = {"whole", "subset", "single"};
  const planted masks = {.scenario = print_data, .kernel = "record_active_mask"};
  const planted spin = {.scenario = in_kernel, .kernel = "spin_beside_active_mask"};
  char output[4096];
  for (int mode = 0; mode < 3; mode++) {
    setenv("SBL_EMULATOR_ACTIVEMASK", modes[mode], 1);
    assert_true(run_apart(&spin, false, 1, output, sizeof output));
    assert_true(run_apart(&masks, false, 1, output, sizeof output));
    int lanes = 0;
    for (size_t thread = 0; thread < FAULT_THREADS; thread++)
      lanes += __builtin_popcountl(strtoul(output + 9 * thread, NULL, 16));
    if (mode == 0) assert_int_equal(lanes, 32 * FAULT_THREADS);
    if (mode == 1) assert_in_range(lanes, 2 * FAULT_THREADS, 24 * FAULT_THREADS);
    if (mode == 2) assert_int_equal(lanes, FAULT_THREADS);
  }
  unsetenv("SBL_EMULATOR_ACTIVEMASK");
}

int main(void) {
  struct CMUnitTest tests[2 + SBL_COUNT(faults)] = {cmocka_unit_test(a_seed_replays_its_schedule),
                                                    cmocka_unit_test(active_mask_has_three_modes)};
  for (size_t i = 0; i < SBL_COUNT(faults); i++)
    tests[2 + i] = (struct CMUnitTest){.name = faults[i].name,
                                       .test_func = catches_only_the_fault,
                                       .initial_state = (void *)&faults[i]};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
