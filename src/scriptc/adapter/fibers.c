/* The stacks that fibers share, and the switch between them. */
#include "fibers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
  /* With fewer stacks than this, a new one is made rather than a waiting fiber copied. */
  SPREAD = 4,
  /* What a fiber inside a fiber counts as, which bounds the number of stacks. */
  NESTING_COST = 384,
  /* Holds the frames that the core adds to a fiber's after it has asked where the main stack was left. */
  CROSSING_FRAMES = 4096,
};

Context *adapter_fiber;
uintptr_t adapter_main_limit, adapter_fiber_limit;

/* The check as a call, for a program that scriptc compiles through C. */
bool adapter_stack_is_full(void) { return stack_is_full(); }

static SharedStack **stacks;
static size_t stack_count, running_count;
/* The stack pointer at which the running fiber was entered from the main stack. */
static uintptr_t main_stack_left_at;

/* As after a call: the stack is 8 bytes off alignment, and a null return address ends backtraces. */
static char *first_frame(char *top) {
  void **frame = (void **)top - 1;
  *frame = NULL;
  return (char *)frame;
}

/* The core asks this on a fiber that calls JavaScript, which runs on the rest of the main stack. */
static size_t cross_to_main_stack(void) {
  if (adapter_fiber) adapter_fiber->own.stack_pointer = stack_pointer() - CROSSING_FRAMES;
  return main_stack_left_at;
}

static SharedStack *add_stack(void) {
  if (stack_count == 0) scriptc_core_follow_fibers(cross_to_main_stack);
  char *guard = mmap(NULL, STACK_GUARD + FIBER_STACK, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  SharedStack *stack = malloc(sizeof *stack);
  stacks = realloc(stacks, (stack_count + 1) * sizeof *stacks);
  if (guard == MAP_FAILED || !stack || !stacks || mprotect(guard + STACK_GUARD, FIBER_STACK, PROT_READ | PROT_WRITE)) {
    scr_trap("procstate: out of memory\n");
  }
  madvise(guard + STACK_GUARD, FIBER_STACK, MADV_NOHUGEPAGE);
  *stack = (SharedStack){.top = guard + STACK_GUARD + FIBER_STACK};
  return stacks[stack_count++] = stack;
}

/* One on which no fiber is running, as a new fiber reads its arguments from its caller's frames. */
static SharedStack *choose_stack(void) {
  static size_t last;
  if (stack_count > 0 && !stacks[last]->occupant) return stacks[last];
  if (stack_count < SPREAD || stack_count <= running_count) {
    last = stack_count;
    return add_stack();
  }
  do last = last + 1 < stack_count ? last + 1 : 0;
  while (stacks[last]->occupant && stacks[last]->occupant->running);
  return stacks[last];
}

static size_t frames_size(const Context *fiber) { return (size_t)(fiber->stack->top - fiber->own.stack_pointer); }

/* Puts a fiber's frames in place. It must not be called on that stack. */
static void occupy(Context *fiber) {
  Context *occupant = fiber->stack->occupant;
  if (occupant) {
    if (frames_size(occupant) > occupant->copy_room) {
      occupant->copy_room = frames_size(occupant);
      occupant->copy = adapter_reallocate(occupant->copy, occupant->copy_room);
    }
    memcpy(occupant->copy, occupant->own.stack_pointer, frames_size(occupant));
  }
  if (fiber->copy) memcpy(fiber->own.stack_pointer, fiber->copy, frames_size(fiber));
  else fiber->own.stack_pointer = first_frame(fiber->stack->top);
  fiber->stack->occupant = fiber;
}

/* A generator can be resumed by a fiber on its own stack. Their frames are then swapped from a third. */
static struct {
  Context *arriving;
  const Registers *destination;
  Registers registers;
  _Alignas(16) char stack[32 << 10];
} swap;

static void swap_frames(void) {
  occupy(swap.arriving);
  jump(&swap.registers, swap.destination);
}

static const Registers *after_swap(Context *arriving, const Registers *destination) {
  swap.arriving = arriving;
  swap.destination = destination;
  swap.registers = (Registers){first_frame(swap.stack + sizeof swap.stack), NULL, (void *)swap_frames};
  return &swap.registers;
}

/* A fiber gets the room that its caller had left, so recursion through fibers has a limit too. */
static uintptr_t limit_of(const Context *fiber, intptr_t callers_room) {
  uintptr_t inherited = (uintptr_t)fiber->own.stack_pointer - (uintptr_t)(callers_room - NESTING_COST);
  uintptr_t lowest = (uintptr_t)fiber->stack->top - FIBER_STACK + STACK_RESERVE;
  return inherited > lowest ? inherited : lowest;
}

void adapter_enter_fiber(Context *fiber) {
  char *here = stack_pointer();
  Context *outer = adapter_fiber;
  uintptr_t outer_limit = adapter_fiber_limit, outer_left_at = main_stack_left_at;
  bool on_fiber = outer && (uintptr_t)outer->stack->top - (uintptr_t)here < FIBER_STACK;
  if (on_fiber) outer->own.stack_pointer = here;
  else main_stack_left_at = (uintptr_t)here;

  if (!fiber->stack) fiber->stack = choose_stack();
  Context *occupant = fiber->stack->occupant;
  const Registers *destination = &fiber->own;
  fiber->displaced = occupant && occupant->running ? occupant : NULL;
  if (fiber->displaced) destination = after_swap(fiber, destination);
  else if (occupant != fiber) occupy(fiber);

  adapter_fiber_limit = limit_of(fiber, (intptr_t)((uintptr_t)here - (on_fiber ? outer_limit : adapter_main_limit)));
  adapter_fiber = fiber;
  fiber->running = true;
  running_count++;
  jump(&fiber->caller, destination);
  running_count--;
  adapter_fiber = outer;
  adapter_fiber_limit = outer_limit;
  main_stack_left_at = outer_left_at;
}

const Registers *adapter_give_stack_back(const Context *fiber) { return after_swap(fiber->displaced, &fiber->caller); }
