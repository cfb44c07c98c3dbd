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
  /* While a fiber waits, the island's async context that it must be resumed in. */
  const void *async_context;
  /* True also while a fiber that it has entered runs. */
  bool running;
};

/* The fiber that was entered last. Code may still be on the main stack: JavaScript that a fiber calls
 * runs there, and so does the compiled code that it calls back. */
extern Context *adapter_fiber;

/* A recursive function throws a RangeError when it finds its frame below the limit of its stack. */
extern uintptr_t adapter_main_limit, adapter_fiber_limit;

/* Runs `fiber` until it leaves. */
void adapter_enter_fiber(Context *fiber);

/* Goes back to what entered `fiber`. Unless it is done, this returns when it is next entered. */
void adapter_leave_fiber(Context *fiber, bool done);

#endif
