/* Ticks, and the way back from compiled code to the core. */
#include "adapter.h"

ScrCaught *adapter_last_thrown;

void adapter_leave(void) {
  adapter_flush();
  if (!scr_exc_pending()) return;
  ScrCaught *caught = scr_exc_take();
  AdapterThrown described = adapter_describe(caught);
  procstate_throw(&described.thrown);
  scr_str_release(described.json);
  scr_caught_release(adapter_last_thrown);
  adapter_last_thrown = caught;
}

void adapter_leave_turn(void) {
  adapter_leave();
  scr_cyc_collect_scheduled();
}

bool adapter_checkpoint(void) {
  if (scr_exc_pending()) return false;
  adapter_flush();
  procstate_checkpoint();
  return true;
}

static void run_closure(void *closure) {
  adapter_call(closure);
  scr_closure_release(closure);
  adapter_leave();
}

void scr_next_tick(ScrClosure *closure) { procstate_next_tick(run_closure, closure); }

static void run_function(void *function) {
  ((void (*)(void))function)();
  adapter_leave();
}

void scr_next_tick_raw(void (*function)(void)) { procstate_next_tick(run_function, (void *)function); }
