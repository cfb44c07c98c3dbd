/* Stack overflow. Recursive functions check a limit and throw; see stack_checks.mjs. Recursion inside
 * the runtime, such as reading deeply nested data, meets a guard instead, and that ends the program. */
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

#include "fibers.h"

/* Stands for a main stack that has no limit. */
enum { LARGEST_MAIN_STACK = 256 << 20 };

extern const char __executable_start[], etext[];

static uintptr_t main_top, main_size;

#define MESSAGE "Maximum call stack size exceeded"

static _Noreturn void end_by_overflow(void) {
  scr_throw_error_msg(SCR_ERR_RANGE, MESSAGE, sizeof MESSAGE - 1);
  adapter_report_uncaught(false);
  /* A listener has handled it, but there is nothing to go back to. */
  procstate_exit(&(int32_t){1});
  scr_trap("procstate: the stack overflowed inside scriptc's runtime\n");
}

/* With no listeners, and only calls that are safe in a signal handler. */
static _Noreturn void end_at_once(void) {
  static const char report[] = "RangeError: " MESSAGE "\n";
  ssize_t written = write(STDERR_FILENO, report, sizeof report - 1);
  (void)written;
  _exit(1);
}

/* Runs in the SIGSEGV handler. The deepest quarter of the frames is given up, to have room to end in. */
static bool leave_guard(void *address, void *context) {
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  uintptr_t here = (uintptr_t)registers[REG_RSP];
  bool on_main_stack = main_top - here < main_size + STACK_GUARD;
  if (!on_main_stack && !adapter_fiber) return false;
  uintptr_t size = on_main_stack ? main_size : FIBER_STACK;
  uintptr_t bottom = (on_main_stack ? main_top : (uintptr_t)adapter_fiber->stack->top) - size;
  if (bottom - (uintptr_t)address > STACK_GUARD || bottom + STACK_GUARD - here > 2 * STACK_GUARD) return false;

  /* A function of the C library that is left half way may hold a lock, or have broken the heap. */
  const char *instruction = (const char *)registers[REG_RIP];
  if (instruction < __executable_start || instruction >= etext) end_at_once();
  registers[REG_RSP] = (greg_t)((bottom + size / 4) & ~(uintptr_t)15) - 8;
  registers[REG_RIP] = (greg_t)end_by_overflow;
  return true;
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
  scriptc_core_on_fault(leave_guard);
}
