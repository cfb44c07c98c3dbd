/* Stands in for <ucontext.h> under scriptc's fibers.
 *
 * glibc's switch sets the signal mask with a system call each time, which is most of the cost of an
 * `await`. This one saves three registers and lets the compiler spill the rest. It also tells the
 * core where the main stack was left, because V8 runs below that point when a fiber calls it.
 */
#ifndef PROCSTATE_CONTEXT_SWITCH_H
#define PROCSTATE_CONTEXT_SWITCH_H

#include <signal.h>
#include <stdint.h>
#include <ucontext.h>

#include "adapter.h"

#ifndef __x86_64__
#error "the scriptc adapter is made for x86-64"
#endif

typedef struct Context {
  void *stack_pointer, *frame_pointer, *resume_at;
  stack_t uc_stack;
  struct Context *uc_link;
  /* While a fiber waits, the island's async context that it must be resumed in. */
  const void *async_context;
} Context;

/* The stack of the fiber that was entered last. Code may still be on the main stack: JavaScript that
 * a fiber calls runs there, and so does the compiled code that it calls back. */
static stack_t fiber_stack;

static inline void make_context(Context *context, void (*entry)(void)) {
  /* As after a call: the stack is 8 bytes off alignment, and a null return address ends backtraces. */
  void **top = (void **)((char *)context->uc_stack.ss_sp + context->uc_stack.ss_size) - 1;
  *top = NULL;
  context->stack_pointer = top;
  context->frame_pointer = NULL;
  context->resume_at = (void *)entry;
}

static inline void swap_context(Context *from, Context *to) {
  uintptr_t here;
  __asm__("mov %%rsp, %0" : "=r"(here));
  uintptr_t outer = adapter_main_stack;
  bool on_main_stack = here - (uintptr_t)fiber_stack.ss_sp >= fiber_stack.ss_size;
  if (on_main_stack) adapter_main_stack = here;
  from->uc_stack = fiber_stack;
  fiber_stack = to->uc_stack;

  __asm__ volatile(
      "lea 1f(%%rip), %%rax\n\t"
      "mov %%rsp, 0(%0)\n\t"
      "mov %%rbp, 8(%0)\n\t"
      "mov %%rax, 16(%0)\n\t"
      "mov 0(%1), %%rsp\n\t"
      "mov 8(%1), %%rbp\n\t"
      "jmp *16(%1)\n"
      "1:"
      : "+D"(from), "+S"(to)
      :
      : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0",
        "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11",
        "xmm12", "xmm13", "xmm14", "xmm15", "cc", "memory");

  if (on_main_stack) adapter_main_stack = outer;
}

#define ucontext_t Context
#define getcontext(context) 0
#define makecontext(context, entry, count) make_context(context, entry)

#endif
