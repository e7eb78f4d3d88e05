// What the stand-ins for cuSPARSE and cuBLAS share.
#pragma once

#include "emulator/hooks.h"

constexpr char UNUSABLE[] = "an operand is freed, too short, not on the device or never written";

// Queues `work`, which gives null or a fault. False if the context refuses it.
template <typename Work> bool queue_library_call(const char *name, Work work) {
  return !emulator_queue_library_call(
      name, [](void *own) -> const char * { return (*static_cast<Work *>(own))(); }, new Work(work),
      [](void *own) { delete static_cast<Work *>(own); });
}
