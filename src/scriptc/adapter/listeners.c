/* Listeners for signals and `exit`. A closure is the identity of its listener. */
#include <signal.h>

#include "adapter.h"

static void call_plain(void *closure, const procstate_event *event) {
  (void)event;
  adapter_call(closure);
  adapter_leave_turn();
}

static void call_at_exit(void *closure, const procstate_event *event) {
  scr_process_in_exit = true;
  call_plain(closure, event);
}

static void call_with_code(void *closure, const procstate_event *event) {
  scr_process_in_exit = true;
  scr_exit_thunk_code(closure, event->code);
  adapter_leave();
}

/* Island code can hear of a change to a list, so jobs are flushed first. */
static void add(const char *event, procstate_listener call, ScrClosure *closure, bool once) {
  adapter_flush();
  scriptc_core_on(event, once ? PROCSTATE_ONCE : 0, call, scr_closure_release_v, closure, closure->fn);
}

static void drop(const char *event, procstate_listener call, ScrClosure *closure) {
  adapter_flush();
  procstate_off(event, call, closure);
}

/* scriptc compiles listeners for no other signal. */
static const char *signal_name(double number) { return number == SIGINT ? "SIGINT" : "SIGTERM"; }

void __wrap_scr_signal_on(double number, ScrClosure *closure, bool once) {
  add(signal_name(number), call_plain, closure, once);
}

void __wrap_scr_signal_off(double number, ScrClosure *closure) {
  drop(signal_name(number), call_plain, closure);
}

void __wrap_scr_process_on_exit(ScrClosure *closure, void (*call)(ScrClosure *, double), bool once) {
  add("exit", call == scr_exit_thunk0 ? call_at_exit : call_with_code, closure, once);
}

void __wrap_scr_process_off_exit(ScrClosure *closure) {
  /* A closure's type decides how it is called, so at most one of these matches. */
  drop("exit", call_at_exit, closure);
  drop("exit", call_with_code, closure);
}
