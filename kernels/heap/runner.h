// Running and timing passes over a heap, from the host.
#pragma once

#include "heap/heap.h"
#include "heap/upkeep_steps.h"
#include "measure/stopwatch.h"

typedef struct {
  sbl_heap *heap; // NULL for passes over plain arrays
  sbl_device device;
  sbl_pool pool; // for the workload's own buffers
  sbl_heap_view view;
  sbl_stopwatch watch;
  double *account; // that the passes are charged to; NULL leaves them out of the timing
  double enumerate_seconds;
  bool is_clean_up; // see sbl_pass; such passes ignore Ctrl-C too
} sbl_heap_runner;

// Formats the heap for the classes. sbl_runner_finish must follow, whatever this returns.
sbl_status sbl_runner_start(sbl_heap_runner *run, sbl_heap *heap, const sbl_class_type *classes,
                            unsigned count);
sbl_status sbl_runner_start_without_heap(sbl_heap_runner *run, sbl_device device);

// For a heap that keeps its layout and its objects. The caller frees the pool.
sbl_heap_runner sbl_runner_on(sbl_heap *heap);

// Deletes all listed objects and frees the pool. Gives `status`, unless that is SBL_OK and this
// fails.
sbl_status sbl_runner_finish(sbl_heap_runner *run, sbl_status status);

// `pass` is the first member of the step's arguments. On the CPU, a thread takes `chunk` items at
// once.
sbl_status sbl_for_each(sbl_heap_runner *run, const sbl_pass_code *code, sbl_pass *pass,
                        uint64_t count, uint64_t chunk);

// A do-all is these two. A list serves again for as long as no object of its class is made or
// deleted.
sbl_status sbl_list_class(sbl_heap_runner *run, unsigned class_id);
sbl_status sbl_do_listed(sbl_heap_runner *run, const sbl_pass_code *code, sbl_pass *pass,
                         unsigned class_id, uint64_t chunk);

// Adds to `census`, which is on the heap's device.
sbl_status sbl_count_class(sbl_heap_runner *run, unsigned class_id, sbl_census *census);

// Waits for the passes so far, brings the times up to date, and gives SBL_OOM if the heap ran out.
sbl_status sbl_runner_wait(sbl_heap_runner *run);

// The share of the slots set aside that hold no object.
static inline double sbl_fragmentation(sbl_census census) {
  return census.slots ? 1 - (double)census.objects / (double)census.slots : 0;
}

// The census of each class, as the heap is now.
sbl_status sbl_heap_census(sbl_heap *heap, sbl_census *by_class);

// A field of every object of a class, in the order of their slots, on the heap's device. Field -1
// is the object's own whole reference. Rows of twice its size widen each unsigned 32-bit number.
sbl_status sbl_heap_column(sbl_pool *pool, sbl_heap *heap, unsigned class_id, int field,
                           uint32_t row_bytes, void **values, uint64_t *objects);
