/* The `rejectionHandled` event. */
#include "adapter.h"

void __real_scr_process_on_rejection_handled(ScrDyn *listener, bool once);
void __real_scr_process_off_rejection_handled(ScrDyn *listener);

/* The runtime's own hook, which calls the program's `rejectionHandled` listeners. */
static void (*announce_handled)(ScrPromise *promise);

static void note_handled(ScrPromise *promise);

static void take_back_hook(void) {
  if (scr_rjh_notify_fn != note_handled) announce_handled = scr_rjh_notify_fn;
  scr_rjh_notify_fn = note_handled;
}

void __wrap_scr_process_on_rejection_handled(ScrDyn *listener, bool once) {
  __real_scr_process_on_rejection_handled(listener, once);
  take_back_hook();
}

void __wrap_scr_process_off_rejection_handled(ScrDyn *listener) {
  __real_scr_process_off_rejection_handled(listener);
  take_back_hook();
}

static void run_announcement(void *promise) {
  if (announce_handled) announce_handled(promise);
  take_back_hook();
  scr_promise_release(promise);
  adapter_leave();
}

static void note_handled(ScrPromise *promise) {
  if (scriptc_core_rejection_handled(promise) && announce_handled) {
    procstate_next_tick(run_announcement, scr_promise_retain(promise));
  }
}

void adapter_start_rejections(void) { take_back_hook(); }
