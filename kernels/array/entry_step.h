// A step (see parallel/step.h) over the entries of `args->from`. Its body sees `args`, and the
// entries `first` up to `end` of one `line`. On a GPU that is one entry, and a warp takes 32
// neighbours.
#pragma once

#include "array/storage.h"
#include "parallel/step.h"

#define SBL_ENTRY_BODY(name, Arguments) \
  SBL_HOT_CODE void name##_entries(const Arguments *args, sbl_u64 line, sbl_u64 first, sbl_u64 end)

#ifdef SBL_DEVICE_CODE

#define SBL_ENTRY_STEP(image, name, Arguments)                                    \
  SBL_ENTRY_BODY(name, Arguments);                                                \
  SBL_BOUNDED_KERNEL(name, Arguments, 256) {                                      \
    for (sbl_u64 p = grid_thread() / WARP; p * args.work.grain < args.work.items; \
         p += grid_threads() / WARP) {                                            \
      sbl_piece piece = sbl_piece_at(args.work, p);                               \
      for (sbl_u64 at = piece.first, line = 0; at < piece.end; at += WARP) {      \
        sbl_u64 e = at + threadIdx.x % WARP;                                      \
        if (e < piece.end) line = sbl_entry_line(&args.from, line, e);            \
        __syncwarp(); /* the searches differ in length */                         \
        if (e < piece.end) name##_entries(&args, line, e, e + 1);                 \
        line = __shfl_sync(ALL_LANES, line, WARP - 1);                            \
      }                                                                           \
    }                                                                             \
  }                                                                               \
  SBL_ENTRY_BODY(name, Arguments)

#else

#define SBL_ENTRY_STEP(image, name, Arguments)                     \
  SBL_ENTRY_BODY(name, Arguments);                                 \
  SBL_HOST_STEP(image, name, Arguments, 32) {                      \
    sbl_u64 line = sbl_entry_line(&args->from, 0, piece.first);    \
    for (sbl_u64 first = piece.first; first < piece.end; line++) { \
      sbl_u64 end = sbl_offset(&args->from, line + 1);             \
      if (end > piece.end) end = piece.end;                        \
      if (first < end) name##_entries(args, line, first, end);     \
      first = end;                                                 \
    }                                                              \
  }                                                                \
  SBL_ENTRY_BODY(name, Arguments)

static inline sbl_work sbl_entry_work(const sbl_storage *a) {
  return (sbl_work){a->entries, a->device == SBL_CPU ? 8192 : 512};
}

#endif
