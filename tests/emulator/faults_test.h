#pragma once

// Each kernel is correct, or with `faulty` has one planted fault.
typedef struct {
  unsigned *data;
  unsigned count;
  int faulty;
} fault_args;

enum { FAULT_GRID = 4, FAULT_BLOCK = 64, FAULT_THREADS = FAULT_GRID * FAULT_BLOCK, SLOTS = 8 };
