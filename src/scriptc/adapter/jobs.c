/* Ticks, and the way back from compiled code to the core. */
#include "adapter.h"

const ScrCaught *adapter_uncaught;

void adapter_report_uncaught(bool from_promise) {
  ScrCaught *caught = scr_exc_take();
  AdapterThrown described = adapter_describe(caught);
  adapter_flush();
  const ScrCaught *outer = adapter_uncaught;
  adapter_uncaught = caught;
  scriptc_core_uncaught(&described.thrown, from_promise);
  adapter_uncaught = outer;
  scr_str_release(described.json);
  scr_caught_release(caught);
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
