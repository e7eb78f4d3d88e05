// A pass calls one step for each number below a count, or for each object of a class (a do-all).
//
// A step is `void NAME(sbl_heap_user *user, const ARGS *args, sbl_u64 item)`, where ARGS starts
// with an sbl_pass. SBL_DEFINE_PASS(NAME, ARGS) makes the loop around it: a kernel in a .cu file,
// and a function for one chunk of the items elsewhere.
#pragma once

#include "core/portable.h"

#ifdef SBL_DEVICE_CODE
#include "heap/gpu_user.cuh"
#else
#include "heap/cpu_user.h"
#endif

enum { SBL_PASS_BLOCK = 256 };

typedef struct {
  sbl_heap_view heap;
  sbl_u64 count;
  sbl_u32 class_id;
  sbl_u32 is_do_all;
  sbl_u32 is_clean_up; // it runs even after the heap has run out
} sbl_pass;

// A step calls this when it cannot do without an object.
SBL_HOT_CODE void sbl_pass_run_out(const sbl_pass *pass) {
  sbl_store(&pass->heap.flags->ran_out, 1);
}

SBL_HOT_CODE int sbl_pass_is_over(const sbl_pass *pass) {
  return !pass->is_clean_up && sbl_load(&pass->heap.flags->ran_out);
}

// A do-all goes by the masks as they were when it began, so it meets no newborn object.
SBL_HOT_CODE sbl_u64 sbl_pass_objects(const sbl_pass *pass, sbl_u64 entry) {
  sbl_u64 objects = pass->heap.listed_masks[entry];
  if (!SBL_GUARD(newborn))
    sbl_heap_slots(&pass->heap, pass->class_id, pass->heap.listed[entry], &objects);
  return objects;
}

#ifdef SBL_DEVICE_CODE

template <typename Step> __device__ __forceinline__ void run_pass(const sbl_pass &pass, Step step) {
  const sbl_heap_view *heap = &pass.heap;
  if (sbl_pass_is_over(&pass)) return;
  sbl_heap_user user = {heap, {sbl_mix(grid_thread() / WARP + 1), blockIdx.x}, 0, 0};
  // Neighbouring threads take neighbouring slots, whose fields are neighbours in `soa`.
  sbl_u64 count = pass.is_do_all ? *heap->listed_words * 64 : pass.count;
  for (sbl_u64 i = grid_thread(); i < count; i += grid_threads()) {
    if (pass.is_do_all && !(sbl_pass_objects(&pass, i / 64) >> i % 64 & 1)) continue;
    step(&user,
         pass.is_do_all ? sbl_heap_object(heap, pass.class_id, heap->listed[i / 64], i % 64) : i);
  }
}

#ifdef SBL_SYSTEM_MODULE
#define SBL_PASS_KERNEL(name) name##_system
#else
#define SBL_PASS_KERNEL(name) name##_own
#endif

#define SBL_DEFINE_PASS(name, Args)                                                           \
  SBL_BOUNDED_KERNEL(SBL_PASS_KERNEL(name), Args, SBL_PASS_BLOCK) {                           \
    run_pass(args.pass, [&](sbl_heap_user *user, sbl_u64 item) { name(user, &args, item); }); \
  }

#else

typedef struct {
  const char *name;
  void (*run_chunk)(sbl_heap_user *user, const void *args, sbl_u64 first, sbl_u64 end);
  void *kernel;             // a script's; the others are found by name
  unsigned helpers_an_item; // on a GPU, for a kernel whose threads share an item
} sbl_pass_code;

// Runs the statement for each `item` of a chunk.
#define SBL_FOR_ITEMS(pass, first, end, statement)                                                \
  for (sbl_u64 item = (first); item < (end) && !(pass)->is_do_all; item++)                        \
    statement;                                                                                    \
  for (sbl_u64 entry = (first); entry < (end) && (pass)->is_do_all; entry++)                      \
    for (sbl_u64 left = sbl_pass_objects(pass, entry); left; left &= left - 1) {                  \
      sbl_ref item = sbl_heap_object(&(pass)->heap, (pass)->class_id, (pass)->heap.listed[entry], \
                                     sbl_lowest_bit(left));                                       \
      statement;                                                                                  \
    }

// The step works on a copy of the arguments, which its own stores cannot be taken to change.
#define SBL_DEFINE_PASS(name, Args)                                                               \
  static void name##_chunk(sbl_heap_user *user, const void *shared, sbl_u64 first, sbl_u64 end) { \
    const Args args = *(const Args *)shared;                                                      \
    SBL_FOR_ITEMS(&args.pass, first, end, name(user, &args, item))                                \
  }                                                                                               \
  static const sbl_pass_code name##_pass = {#name, name##_chunk};

#endif
