#include "emulator/fiber.h"

#include <cstdint>

#ifdef __x86_64__

// Only the registers that a callee must keep are saved, on the stack being left.
asm(R"(
  .pushsection .text
  .globl switch_context
  .hidden switch_context
  .type switch_context, @function
switch_context:
  .irp register, rbp, rbx, r12, r13, r14, r15
  pushq %\register
  .endr
  movq %rsp, (%rdi)
  movq (%rsi), %rsp
  .irp register, r15, r14, r13, r12, rbx, rbp
  popq %\register
  .endr
  ret
  .popsection
)");

void prepare_context(Context &context, char *stack, size_t bytes, void (*entry)()) {
  constexpr int SAVED_REGISTERS = 6;
  auto **top = reinterpret_cast<void **>(reinterpret_cast<uintptr_t>(stack + bytes) & ~15UL);
  *--top = nullptr; // where a call would have left its return address, for the alignment
  *--top = reinterpret_cast<void *>(entry);
  context.stack_pointer = top - SAVED_REGISTERS;
}

#else

void prepare_context(Context &context, char *stack, size_t bytes, void (*entry)()) {
  getcontext(&context.state);
  context.state.uc_stack = {stack, 0, bytes};
  context.state.uc_link = nullptr;
  makecontext(&context.state, entry, 0);
}

void switch_context(Context *from, Context *to) {
  swapcontext(&from->state, &to->state);
}

#endif
