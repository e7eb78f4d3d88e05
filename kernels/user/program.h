// A script's compiled kernel or method: loading it and running it. It stays loaded until the
// process ends.
#pragma once

#include "array/operators.h"
#include "heap/heap.h"
#include "user/arguments.h"

typedef struct {
  sbl_device device;
  void *entry; // a C function, or a CUfunction
  int registers, local_bytes, static_shared_bytes, most_threads;
  double item_seconds; // on the CPU: a thread's time for an item in the last call, or 0
} sbl_program;

sbl_status sbl_program_open_library(const char *path, sbl_program *program);
sbl_status sbl_program_load_image(const void *image, sbl_program *program);

typedef struct {
  sbl_operator join; // SBL_ADD, SBL_MINIMUM or SBL_MAXIMUM
  bool is_integer;
} sbl_user_reduction;

typedef struct {
  sbl_user_args args;
  int sum_count;
  const sbl_user_reduction *reductions;
  sbl_argument *host_sums; // args.sums, or the room for their copy
  // What the call leaves.
  sbl_argument sums[SBL_MAX_PARAMETERS];
  double seconds, enumerate_seconds;
  sbl_counts counts;
} sbl_user_call;

// Gives call->args `rows` rows of reductions on the device, and afterwards joins them into
// call->sums. The second allocates nothing: `oom` there would have the kernel run again.
sbl_status sbl_begin_reductions(sbl_pool *pool, sbl_device device, uint64_t rows,
                                sbl_user_call *call);
sbl_status sbl_end_reductions(sbl_device device, uint64_t rows, sbl_user_call *call);

// A 0 in `chunk`, grid[0] or block[0] leaves that to sbl.
typedef struct {
  bool is_each;
  bool is_queued; // on a GPU: neither timed nor waited for
  uint64_t chunk;
  uint32_t grid[3], block[3], shared_bytes;
} sbl_user_launch;

sbl_status sbl_program_run(sbl_pool *pool, sbl_program *program, sbl_user_launch launch,
                           sbl_user_call *call);

typedef struct {
  unsigned visited_classes; // a bit for each that a do-all visits
  bool is_do_all;           // or else it runs for each number below args.over
  unsigned looped_classes;  // a bit for each that the method loops over
} sbl_method_launch;

// After SBL_OOM the heap is usable, and holds what the pass had done by then.
sbl_status sbl_method_run(sbl_heap *heap, const sbl_program *program, sbl_method_launch launch,
                          sbl_user_call *call);
