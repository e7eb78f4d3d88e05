// The CUDA driver, opened at run time, and the one GPU that a process uses.
#pragma once

#include "core/status.h"
#include "cuda/driver_api.h"
#include "measure/counts.h"

#include <stdbool.h>

typedef struct {
#define SBL_DRIVER_FIELD(name, symbol, parameters) CUresult(*name) parameters;
  SBL_DRIVER_CALLS(SBL_DRIVER_FIELD)
  // Only the emulator has these two.
  void (*emulator_choose)(void);
  void (*emulator_add_counts)(sbl_counts *sum, CUevent start, CUevent stop);
} sbl_driver_calls;

extern sbl_driver_calls sbl_driver;

typedef struct {
  int ordinal, driver_version, multiprocessors;
  int generation;        // 90 for sm_90
  int most_shared_bytes; // for a block
  size_t cache_bytes;
  double peak_bandwidth; // bytes a second
  bool is_emulated;
  char name[128], bus_id[32];
  char label[160]; // "cuda:0 NAME"
} sbl_gpu;

enum { SBL_ANY_GPU = -1, SBL_EMULATOR = -2 };

// Opens a GPU and installs it in the device table. For SBL_ANY_GPU, the one already open will do,
// or else the first. SBL_UNSUPPORTED means that there is none, SBL_DEVICE that it is broken.
sbl_status sbl_cuda_open(int ordinal);

// NULL until one is open.
const sbl_gpu *sbl_cuda_gpu(void);

// The gate holds queued work back until the host has queued all that it means to time, so that the
// cost of launching is left out. Any call that waits for the GPU opens it first.
sbl_status sbl_cuda_next_gate(const volatile uint64_t **opened, uint64_t *number);
void sbl_cuda_open_gates(void);

// Fails once a fault has poisoned the context.
sbl_status sbl_cuda_usable(void);
sbl_status sbl_cuda_check(CUresult result, const char *call);

// SBL_DRIVER(cuMemFree, address) makes the call and gives its status.
#define SBL_DRIVER(name, ...) \
  (sbl_cuda_usable() == SBL_OK ? sbl_cuda_check(sbl_driver.name(__VA_ARGS__), #name) : SBL_DEVICE)
