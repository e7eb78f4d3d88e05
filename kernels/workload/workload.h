// Programs that run on any heap. One that does not fit gives SBL_OOM. Either way it leaves the heap
// empty and usable. docs/heaps.md has their rules.
#pragma once

#include "heap/runner.h"

// The time spent listing objects for do-alls is part of `seconds`.
typedef struct {
  double seconds, enumerate_seconds, setup_seconds;
} sbl_workload_times;

// The one class of the scalability workload, for which a new heap is laid out.
extern const sbl_class_type sbl_scalability_class;

// Each object's first word is always checked. With `verify`, so is every other, outside the timing.
typedef struct {
  uint64_t threads, per_thread;
  bool verify;
} sbl_scalability_options;

sbl_status sbl_scalability(sbl_heap *heap, const sbl_scalability_options *options,
                           double *alloc_seconds, double *free_seconds);

typedef struct {
  uint32_t bodies;
  uint64_t steps, seed;
  bool verify;
  // With no heap, the bodies are in plain arrays on this device.
  sbl_device device;
  bool as_structures;
} sbl_nbody_options;

typedef struct {
  sbl_workload_times times;
  double checksum, error;
  sbl_counts counts;
} sbl_nbody_result;

sbl_status sbl_nbody(sbl_heap *heap, const sbl_nbody_options *options, sbl_nbody_result *result);

typedef struct {
  uint32_t width, height;
  uint64_t steps, seed;
  bool verify, defragment;
} sbl_wator_options;

// `series` is on the host, with room for the fish's and the sharks' census at each step from 0.
sbl_status sbl_wator(sbl_heap *heap, const sbl_wator_options *options, sbl_census *series,
                     sbl_workload_times *times, uint64_t *moved);

// SBL_VERIFY unless a serial run without a heap has the same populations at every step.
sbl_status sbl_wator_verify(const sbl_wator_options *options, const sbl_census *series);

typedef struct {
  uint64_t threads, per_thread, rounds, seed;
} sbl_churn_options;

typedef struct {
  sbl_workload_times times;
  uint64_t allocations, refusals;
} sbl_churn_result;

// A stress test of the allocator, at and past exhaustion. SBL_VERIFY if the allocator misbehaves.
sbl_status sbl_churn(sbl_heap *heap, const sbl_churn_options *options, sbl_churn_result *result);
