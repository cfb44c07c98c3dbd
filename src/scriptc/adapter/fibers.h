/* Stands in for <ucontext.h> under scriptc's fibers, which run async functions and generators.
 *
 * Fibers share a few large stacks with guards. A waiting fiber has only a few hundred bytes of frames,
 * so when another needs its stack they are copied to the heap, and later back to the same addresses.
 * Nothing may therefore point into a waiting fiber's frames.
 *
 * glibc's switch sets the signal mask with a system call each time, which is most of the cost of an
 * `await`. This one saves three registers and lets the compiler spill the rest.
 */
#ifndef PROCSTATE_FIBERS_H
#define PROCSTATE_FIBERS_H

#include <signal.h>
#include <stdint.h>
#include <ucontext.h>

#include "adapter.h"

#ifndef __x86_64__
#error "the scriptc adapter is made for x86-64"
#endif

enum {
  FIBER_STACK = 8 << 20,
  /* Larger than any frame of the runtime's, so that none can reach past it. */
  STACK_GUARD = 256 << 10,
  /* Left below a limit, for the runtime and the core. */
  STACK_RESERVE = 256 << 10,
  /* How far below its limit the main stack counts as overflowed. stack_checks.cjs has the same number. */
  OVERFLOW_ZONE = 1 << 20,
};

typedef struct {
  char *stack_pointer;
  void *frame_pointer, *resume_at;
} Registers;

typedef struct Context Context;

typedef struct {
  char *top;
  /* The fiber whose frames are on it now. */
  Context *occupant;
} SharedStack;

struct Context {
  Registers own;
  union {
    struct {
      Registers caller;
      /* A running fiber whose stack this one has taken. It gets it back when this one leaves. */
      Context *displaced;
    };
    /* The runtime sets these before the first run, and nothing reads them. */
    struct {
      stack_t uc_stack;
      Context *uc_link;
    };
  };
  /* Chosen at the first run. */
  SharedStack *stack;
  char *copy;
  size_t copy_room;
  /* While a fiber waits, the island's async context that it must be resumed in. */
  const void *async_context;
  /* True also while a fiber that it has entered runs. */
  bool running;
  /* Whether it waits where an exception would only free its frames, and whether one is doing that. */
  bool can_be_abandoned, is_abandoned;
};

/* The fiber that was entered last. Code may still be on the main stack: JavaScript that a fiber calls
 * runs there, and so does the compiled code that it calls back. */
extern Context *adapter_fiber;

/* A recursive function throws a RangeError when it finds its frame below the limit of its stack. */
extern uintptr_t adapter_main_limit, adapter_fiber_limit;

/* Runs `fiber` until it leaves. */
void adapter_enter_fiber(Context *fiber);

static inline __attribute__((always_inline)) char *stack_pointer(void) {
  char *here;
  __asm__ volatile("mov %%rsp, %0" : "=r"(here));
  return here;
}

static inline __attribute__((always_inline)) void jump(Registers *from, const Registers *to) {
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
}

static inline bool stack_is_full(void) {
  uintptr_t here = (uintptr_t)stack_pointer();
  return here < adapter_fiber_limit || adapter_main_limit - here < OVERFLOW_ZONE;
}

/* The way back for a fiber that has displaced another. */
const Registers *adapter_give_stack_back(const Context *fiber);

/* Goes back to what entered `fiber`. Unless it is done, this returns when it is next entered.
 * After a switch, the processor guesses wrongly where each open function returns to, so this is inlined. */
static inline __attribute__((always_inline)) void leave_fiber(Context *fiber, bool done) {
  fiber->running = false;
  if (done) {
    free(fiber->copy);
    fiber->stack->occupant = NULL;
  }
  jump(&fiber->own, fiber->displaced ? adapter_give_stack_back(fiber) : &fiber->caller);
}

#endif
