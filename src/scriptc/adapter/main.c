/* The start of the program, the end of its main module, and its exit code. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "adapter.h"
#include "holders.h"

int __real_main(int argc, char **argv);
void __real_scr_process_set_exit_code(double code);

bool adapter_is_cluster_worker;
static bool loop_started;

static _Noreturn void fail(void) {
  fprintf(stderr, "procstate: %s\n", procstate_last_error()->message);
  _Exit(1);
}

static _Noreturn void run_loop(void) {
  loop_started = true;
  adapter_flush();
  procstate_run_from(adapter_program.is_commonjs ? PROCSTATE_PHASE_MAIN : PROCSTATE_PHASE_MODULE);
  fail();
}

/* The generated main reaches the loop, its report of a throw or its exit listeners, unless the
 * program has none of them. From each of these places the core's loop takes over, for good. */
int __wrap_main(int argc, char **argv) {
  adapter_guard_stacks();
  if (scriptc_core_start() != PROCSTATE_OK) fail();
  adapter_is_cluster_worker = getenv("NODE_UNIQUE_ID") && getenv("NODE_CHANNEL_FD");
  holders_start();
  adapter_start_output();
  adapter_start_rejections();
  if (adapter_program.start_children) adapter_program.start_children();
  if (adapter_program.start_file_threads) adapter_program.start_file_threads();
  if (adapter_program.start_island) adapter_program.start_island();
  if (adapter_program.start_seam) adapter_program.start_seam();
  __real_main(argc, argv);
  run_loop();
}

void __wrap_scr_run_exit_listeners(double code) {
  (void)code;
  if (!loop_started) run_loop();
}

/* Node's loader passes the main module's failure through a chain of promises before it reports it,
 * so other promise jobs get some rounds first. For a module with a top-level await that takes one
 * more, but the runtime's own promises have used two by the time that a waiting module fails. */
enum { ROUNDS = 4, ROUNDS_BEFORE_AWAIT = ROUNDS + 1, ROUNDS_AFTER_AWAIT = ROUNDS + 1 - 2 };
static ScrCaught *module_failure;

static void report_module_failure(void *rounds) {
  if ((uintptr_t)rounds > 1) {
    procstate_queue_microtask(report_module_failure, (void *)((uintptr_t)rounds - 1));
    return;
  }
  scr_rethrow(module_failure);
  adapter_report_uncaught(true);
}

static void module_failed(uintptr_t rounds) {
  module_failure = scr_exc_take();
  adapter_flush();
  procstate_queue_microtask(report_module_failure, (void *)rounds);
}

void __wrap_scr_exc_print_uncaught(void) {
  if (adapter_program.is_commonjs) adapter_report_uncaught(false);
  else module_failed(ROUNDS);
  run_loop();
}

static void await_module(ScrFiber *self, void *evaluation) {
  (void)self;
  scriptc_core_module_pending(true);
  scr_module_await(evaluation);
  scriptc_core_module_pending(false);
  if (scr_exc_pending()) module_failed(loop_started ? ROUNDS_AFTER_AWAIT : ROUNDS_BEFORE_AWAIT);
}

bool scr_loop_run(ScrPromise *evaluation) {
  if (evaluation) {
    scr_promise_mark_handled(evaluation);
    scr_promise_release(scr_async_spawn(await_module, evaluation));
  }
  run_loop();
}

/* The runtime checks a code and cuts it to 32 bits. False if it threw. */
static bool checked_code(double number, int32_t *code) {
  __real_scr_process_set_exit_code(number);
  *code = scr_exit_code_hint_get();
  return !scr_exc_pending();
}

void __wrap_scr_process_set_exit_code(double number) {
  int32_t code;
  if (checked_code(number, &code)) procstate_set_exit_code(&code);
}

/* `process.exit()` compiles to an exit with this function's result, which nothing else reads. */
static bool exit_keeps_code;

double __wrap_scr_process_exit_code_or_zero(void) {
  exit_keeps_code = true;
  return 0;
}

/* Compiled code checks for no exception after this call, so one that it throws cannot be caught. */
void __wrap_scr_process_exit(double number) {
  bool keep = exit_keeps_code;
  exit_keeps_code = false;
  int32_t code;
  if (checked_code(number, &code)) {
    adapter_flush();
    if (procstate_exit(keep ? NULL : &code) == PROCSTATE_OK) return;
    adapter_raise(procstate_last_error());
  }
  adapter_report_uncaught(false);
}
