/* Rejected promises that have no handler, and the listeners that hear of them. */
#include <stdlib.h>

#include "adapter.h"

void __real_scr_process_on_rejection_handled(ScrDyn *listener, bool once);
void __real_scr_process_off_rejection_handled(ScrDyn *listener);
void __real_scr_process_on_unhandled_rejection(ScrDyn *listener, bool once);

/* The runtime's own hook, which calls the program's `rejectionHandled` listeners. */
static void (*announce_handled)(ScrPromise *promise);

static void take_back_hook(void) {
  if (scr_rjh_notify_fn != adapter_rejection_handled) announce_handled = scr_rjh_notify_fn;
  scr_rjh_notify_fn = adapter_rejection_handled;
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

/* Whether only the core's reference is left, so that no handler can come any more. */
static bool is_abandoned(void *promise) { return *(size_t *)promise == 1; }

void adapter_track_rejection(ScrPromise *promise, ScrCaught *reason) {
  AdapterThrown described = adapter_describe(reason);
  scriptc_core_track_rejection(&described.thrown, is_abandoned, scr_promise_release_v, promise);
  scr_str_release(described.json);
}

void adapter_rejection_handled(ScrPromise *promise) {
  if (scriptc_core_rejection_handled(promise) && announce_handled) {
    procstate_next_tick(run_announcement, scr_promise_retain(promise));
  }
}

/* A function is boxed anew each time it is passed, so all its registrations share the first box. */
typedef struct Listener {
  ScrDyn *function;
  size_t registrations;
  struct Listener *next;
} Listener;

static Listener *listeners;

static Listener **find(const ScrDyn *function) {
  Listener **link = &listeners;
  while (*link && (*link)->function->v.fn.clo != function->v.fn.clo) link = &(*link)->next;
  return link;
}

static void release(void *data) {
  Listener *listener = data;
  if (--listener->registrations > 0) return;
  *find(listener->function) = listener->next;
  scr_dyn_release(listener->function);
  free(listener);
}

/* The program's own promise, or a stand-in for the island's. */
static ScrPromise *rejected_promise(const procstate_event *event) {
  ScrPromise *promise = scriptc_core_reported_promise(event);
  if (promise) return scr_promise_retain(promise);
  promise = scr_promise_new();
  scr_promise_mark_handled(promise);
  adapter_raise(event->thrown);
  scr_promise_reject_pending(promise);
  return promise;
}

static void call(void *data, const procstate_event *event) {
  ScrPromise *promise = rejected_promise(event);
  ScrDyn *arguments[] = {scr_promise_reason_dyn(promise), scr_dyn_new_promise(promise)};
  scr_dyn_release(scr_dyn_call(((Listener *)data)->function, arguments, 2, "listener"));
  scr_dyn_release(arguments[0]);
  scr_dyn_release(arguments[1]);
  scr_promise_release(promise);
  adapter_leave();
}

void __wrap_scr_process_on_unhandled_rejection(ScrDyn *function, bool once) {
  if (function->kind != SCR_DYN_FUNC) {
    /* The runtime throws the error for this. */
    __real_scr_process_on_unhandled_rejection(function, once);
    return;
  }
  Listener **link = find(function);
  if (!*link) {
    *link = calloc(1, sizeof **link);
    if (!*link) scr_trap("procstate: out of memory\n");
    (*link)->function = scr_dyn_retain(function);
  }
  Listener *listener = *link;
  listener->registrations++;
  adapter_flush();
  scriptc_core_on("unhandledRejection", once ? PROCSTATE_ONCE : 0, call, release, listener, function->v.fn.clo->fn);
}

void __wrap_scr_process_off_unhandled_rejection(ScrDyn *function) {
  Listener *listener = function->kind == SCR_DYN_FUNC ? *find(function) : NULL;
  adapter_flush();
  if (listener) procstate_off("unhandledRejection", call, listener);
}
