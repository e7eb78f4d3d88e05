// How a method and its helpers reach the heap, and how they leave early. lib/sbl/user/ defines
// SBL_AMBIENT if code outside the method's own body needs the heap.
#pragma once

#if defined(__CUDACC__) || defined(SBL_EMULATED)
#include "user/method_arguments.h"
#else
#include <sched.h>
extern "C" {
#include "user/method_arguments.h"
}
#endif
#include "user/prelude.h"

#ifdef SBL_DEVICE_CODE
#define SBL_MEMBER __device__ __forceinline__
#else
#define SBL_MEMBER __attribute__((always_inline)) inline
#endif

struct sbl_context {
  sbl_heap_user *user;
  const sbl_method_args *args;
};

struct sbl_thread_state {
  sbl_context context;
  void **escape;
};

SBL_HOT_CODE sbl_thread_state &sbl_this_thread() {
#ifdef SBL_DEVICE_CODE
  __shared__ sbl_thread_state states[SBL_PASS_BLOCK];
  return states[threadIdx.x];
#else
  static __thread sbl_thread_state state;
  return state;
#endif
}

SBL_HOT_CODE sbl_context sbl_enter(sbl_heap_user *user, const sbl_method_args *args) {
#ifdef SBL_AMBIENT
  sbl_this_thread().context = {user, args};
#endif
  return {user, args};
}

// A method's body has a parameter of this name, which costs nothing. A helper finds this constant.
enum sbl_elsewhere { sbl_here };
#define SBL_CONTEXT sbl_context_of(sbl_here)

SBL_HOT_CODE sbl_context sbl_context_of(sbl_context here) {
  return here;
}

SBL_HOT_CODE sbl_context sbl_context_of(sbl_elsewhere) {
  return sbl_this_thread().context;
}

// sbl_escape ends the thread's share of a pass that has failed, from any depth.
#ifdef __CUDACC__

SBL_HOT_CODE void sbl_escape() {
  asm volatile("exit;" ::: "memory");
}

template <typename Work> SBL_HOT_CODE void sbl_until_escape(Work work) {
  work();
}

#else

__attribute__((noinline, noreturn, unused)) static void sbl_escape() {
  __builtin_longjmp(sbl_this_thread().escape, 1);
}

// It is a function of its own because one that calls setjmp is hardly optimised.
template <typename Work> __attribute__((noinline)) static void sbl_work_apart(Work work) {
  work();
}

template <typename Work> __attribute__((noinline)) static void sbl_until_escape(Work work) {
  void *escape[5];
  sbl_this_thread().escape = escape;
  if (!__builtin_setjmp(escape)) sbl_work_apart(work);
}

#endif
