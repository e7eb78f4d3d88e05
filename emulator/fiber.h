// Switching between stacks. On x86-64 it is a few instructions; ucontext, which makes a system call
// at each switch, serves elsewhere.
#pragma once

#include <cstddef>

#ifndef __x86_64__
#include <ucontext.h>
#endif

struct Context {
#ifdef __x86_64__
  void *stack_pointer;
#else
  ucontext_t state;
#endif
};

// `entry` must not return.
void prepare_context(Context &context, char *stack, size_t bytes, void (*entry)());
extern "C" void switch_context(Context *from, Context *to);
