/* Stack overflow. Recursive functions check a limit and throw; see stack_checks.cjs. Recursion inside
 * the runtime, such as freeing a very long list, meets a guard instead, and that ends the program. */
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>

#include "fibers.h"

/* Stands for a main stack that has no limit. */
enum { LARGEST_MAIN_STACK = 256 << 20 };

extern const char __executable_start[], etext[];

uintptr_t adapter_main_limit;
static uintptr_t main_top, main_size;

/* The check as a call, for a program that scriptc compiles through C. */
bool adapter_stack_is_full(void) {
  uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  return here < adapter_fiber_limit || adapter_main_limit - here < OVERFLOW_ZONE;
}

void adapter_guard_stacks(void) {
  static char handler_stack[64 << 10];
  sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);

  struct rlimit stack;
  getrlimit(RLIMIT_STACK, &stack);
  main_size = stack.rlim_cur < LARGEST_MAIN_STACK ? stack.rlim_cur : LARGEST_MAIN_STACK;
  /* The kernel puts the program's name at the very top. */
  const char *name = (const char *)getauxval(AT_EXECFN);
  main_top = ((uintptr_t)name + __builtin_strlen(name)) | 4095;
  adapter_main_limit = main_top - main_size + (main_size / 4 < STACK_RESERVE ? main_size / 4 : STACK_RESERVE);
}
