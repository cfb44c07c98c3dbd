/* Timers and immediates. A program holds them as numbers, which carry the bits of the core's handles.
 * The core refuses a stale handle, and Node does nothing with one either, so statuses are ignored. */
#include "adapter.h"

typedef union {
  double number;
  procstate_handle handle;
} Bits;

static procstate_handle handle_of(double number) { return (Bits){.number = number}.handle; }

static void run(void *closure) {
  adapter_call(closure);
  adapter_leave_turn();
}

static double start_timer(ScrClosure *closure, double delay, bool repeat) {
  Bits bits = {0};
  procstate_set_timer(delay, 0, repeat, run, scr_closure_release_v, closure, &bits.handle);
  return bits.number;
}

void scr_set_timeout(ScrClosure *closure, double delay) { start_timer(closure, delay, false); }
double scr_set_timeout_handle(ScrClosure *closure, double delay) { return start_timer(closure, delay, false); }
double scr_set_interval(ScrClosure *closure, double delay) { return start_timer(closure, delay, true); }
void scr_clear_interval(double timer) { procstate_clear(handle_of(timer)); }
void scr_timer_ref(double timer) { procstate_set_ref(handle_of(timer), true); }
void scr_timer_unref(double timer) { procstate_set_ref(handle_of(timer), false); }
void scr_timer_refresh(double timer) { procstate_refresh(handle_of(timer)); }

bool scr_timer_has_ref(double timer) {
  bool has_ref = false;
  procstate_has_ref(handle_of(timer), &has_ref);
  return has_ref;
}

double scr_set_immediate(ScrClosure *closure) {
  Bits bits = {0};
  procstate_set_immediate(run, scr_closure_release_v, closure, &bits.handle);
  return bits.number;
}

void scr_clear_immediate(double immediate) { scr_clear_interval(immediate); }
void scr_immediate_ref(double immediate) { scr_timer_ref(immediate); }
void scr_immediate_unref(double immediate) { scr_timer_unref(immediate); }
bool scr_immediate_has_ref(double immediate) { return scr_timer_has_ref(immediate); }

ScrArr *scr_active_resources(void) {
  scriptc_core_resources active = scriptc_core_active_resources();
  ScrArr *names = scr_arr_new(SCR_ELEM_STR, active.timers + active.immediates);
  while (active.timers-- > 0) scr_arr_push_ref(names, scr_str_new("Timeout", 7));
  while (active.immediates-- > 0) scr_arr_push_ref(names, scr_str_new("Immediate", 9));
  return names;
}
